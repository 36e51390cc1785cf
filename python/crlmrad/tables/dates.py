"""Dates in a clinical table. Whether the day or the month comes first is never guessed."""

import re
from datetime import datetime, timedelta
from typing import Literal

import pandas as pd
from dateutil import parser

from crlmrad.messages import listed, quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.numbers import is_gap

DateOrder = Literal["day_first", "month_first"]
_YEAR_LAST = re.compile(r"(\d{1,2})[./ -]+(\d{1,2})[./ -]+(\d{4}|\d{2})(?:[ T].*)?")
_CONVERTED = re.compile(r"\d{4}-\d\d-\d\d([ T].*)?|\d{5}([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def read_dates(cells: pd.DataFrame, order: DateOrder | None, log: ProblemLog) -> pd.DataFrame:
    """All of a table's date columns, NaT for gaps. They are taken to share one order."""
    order = order or evident_order(cells, log)
    _check_half_converted(cells, log)
    dates = {}
    for name, column in cells.items():
        given = column[~is_gap(column)]
        parsed = pd.to_datetime(given.map(lambda cell: parse_date(cell, order or "day_first")))
        if order and (unread := parsed.isna()).any():
            log.error(
                f"Column {name!r} should hold whole dates, but holds {quoted(given[unread])}.",
                "Write them as YYYY-MM-DD, or list the text under `missing:`.",
                given.index[unread],
            )
        dates[name] = (parsed if order else parsed.iloc[:0]).reindex(cells.index)
    return pd.DataFrame(dates, index=cells.index)


def evident_order(cells: pd.DataFrame, log: ProblemLog) -> DateOrder | None:
    """The order that the dates themselves show; or None, and an error."""
    parts = [
        (int(found[1]), int(found[2]))
        for cell in cells.to_numpy().ravel()
        if (found := _YEAR_LAST.fullmatch(cell))
    ]
    day_first = any(first > 12 for first, _ in parts)
    month_first = any(second > 12 for _, second in parts)
    if day_first != month_first or all(first == second for first, second in parts):
        return "month_first" if month_first else "day_first"
    columns = listed(map(repr, cells.columns))
    if day_first:
        log.error(
            f"Some dates in {columns} have the day first and others the month.",
            "Write them all as YYYY-MM-DD.",
        )
    else:
        log.error(
            f"The dates in {columns} could have the day or the month first.",
            f"To say which, {log.how('date_order', 'day_first')}, or `month_first` likewise.",
        )
    return None


def _check_half_converted(cells: pd.DataFrame, log: ProblemLog) -> None:
    """A spreadsheet set to the other order makes 3 April 4 March, and leaves 25/04/2016 as text."""
    given = set(cells.to_numpy().ravel())
    typed = [found for cell in given if (found := _YEAR_LAST.fullmatch(cell))]
    if not typed or any(max(int(found[1]), int(found[2])) <= 12 for found in typed):
        return
    converted = {
        cell: date
        for cell in given
        if _CONVERTED.fullmatch(cell) and (date := parse_date(cell, "day_first"))
    }
    doubtful = sorted(cell for cell, date in converted.items() if date.day != date.month)
    if doubtful and all(date.day <= 12 for date in converted.values()):
        log.error(
            f"In {listed(map(repr, cells.columns))}, dates with a day over 12 are text "
            f"({min(found[0] for found in typed)!r}) and the others are not ({doubtful[0]!r}): "
            "a spreadsheet has probably swapped their day and month.",
            "Check them against the source, and write all dates as YYYY-MM-DD.",
        )


def parse_date(cell: str, order: DateOrder) -> datetime | None:
    """The day that `cell` names, or None if it names none or leaves a part out."""
    if serial := re.fullmatch(r"([2-6]\d{4})([.,]\d+)?", cell):
        return _SPREADSHEET_EPOCH + timedelta(days=int(serial[1]))
    if found := _YEAR_LAST.fullmatch(cell):
        # Rewritten with the month's name, since dateutil swaps day and month if that helps it.
        day, month = found.group(1, 2) if order == "day_first" else found.group(2, 1)
        if not 1 <= int(month) <= 12 or int(day) > 31:
            return None
        cell = f"{day} {parser.parserinfo.MONTHS[int(month) - 1][0]} {found[3]}"
    elif not re.search(r"^\d{4}|[A-Za-z]{3}", cell):
        return None
    try:
        readings = {
            parser.parse(cell, default=default, ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
    except ValueError, OverflowError:
        return None
    date = readings.pop()
    whole = not readings and 1900 < date.year < 2200
    return datetime(date.year, date.month, date.day) if whole else None
