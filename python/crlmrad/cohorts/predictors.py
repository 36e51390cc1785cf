"""A clinical column as numbers or as categories."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from crlmrad.cohorts.events import YES_NO
from crlmrad.messages import flow_yaml, quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.numbers import NumberFormat, is_gap, value_key

MAX_LEVELS = 12
_TO = r" ?(?:-|\N{EN DASH}|to) ?"
_BAND = re.compile(rf"\d+{_TO}\d+|[<>≤≥]=? ?\d+|\d+ ?\+|\d[a-d]")


def read_column(
    cells: pd.Series, levels: Sequence[str] | None, numbers: NumberFormat, log: ProblemLog
) -> pd.Series:
    """Categories if it is known to have `levels`, even none yet; otherwise as the cells show.

    Yes and no become 1 and 0. A column is numbers if at least half of its cells are.
    """
    if levels is not None:
        return read_categories(cells, levels)
    given = cells[~is_gap(cells)]
    keys = given.map(value_key).astype("str")
    answers = keys.map(YES_NO).astype(float)
    hint = _categories_hint(cells, log)
    if answers.notna().all():
        return answers.reindex(cells.index)
    if keys.str.match(r"[-+<>]?[.,]?\d").mean() >= 0.5 and not _are_categories(keys, numbers):
        return numbers.read(cells, log, hint)
    if answers.notna().mean() >= 0.8 and answers.nunique() == 2:
        log.error(
            f"Column {cells.name!r} holds yes and no, but also {quoted(given[answers.isna()])}.",
            f"Correct it, or list it under `missing:` if it means unknown.{hint}",
            given.index[answers.isna()],
        )
        return answers.reindex(cells.index)
    return read_categories(cells)


def _categories_hint(cells: pd.Series, log: ProblemLog) -> str:
    """A frozen model's columns are of a fixed kind, so only a study is told this."""
    line = f"categories: {flow_yaml([cells.name])}"
    return "" if log.flag else f" If these are categories, add `{line}` to the study."


def _are_categories(keys: pd.Series, numbers: NumberFormat) -> bool:
    """Bands such as `0-2` and `3+` that no plain number falls in, or a 0 for none among names."""
    distinct = pd.Series(keys.unique(), dtype="str")
    values, unread = numbers.parse(distinct)
    plain, others = values[~unread], list(distinct[unread])
    if not others or len(distinct) > MAX_LEVELS:
        return False
    if list(plain) == [0] and len(others) > 1 and not any(re.search(r"\d$", key) for key in others):
        return True
    if not len(plain) and all(re.search(f"^[<>≤≥]|\\d{_TO}\\d|\\+$", key) for key in others):
        return True
    return not (plain % 1).any() and all(
        _BAND.fullmatch(key) and not _covers(key, plain) for key in others
    )


def _covers(band: str, values: np.ndarray) -> bool:
    limits = [float(number) for number in re.findall(r"\d+", band)]
    low, high = limits[0], limits[-1]
    strict = 0.5 * bool(re.match(r"[<>](?!=)", band))
    if band[0] in "<≤":
        low, high = -np.inf, high - strict
    elif band[0] in ">≥" or band[-1] == "+":
        low, high = low + strict, np.inf
    return bool(((values >= low) & (values <= high)).any())


def read_categories(cells: pd.Series, levels: Sequence[str] = ()) -> pd.Series:
    """Text, NaN for gaps. Spellings of one category take that in `levels`, or their commonest."""
    known = {value_key(level): level for level in levels}
    given = cells[~is_gap(cells, signs="+" in known) | cells.map(value_key).isin(list(known))]
    keys = given.map(value_key).astype("str")
    spelled = given.groupby(keys).transform(lambda same: same.mode().iloc[0])
    spelled = spelled.mask(keys.str.fullmatch(r"-?\d+|-"), keys)
    spelled = spelled.mask(keys.isin(list(known)), keys.map(known))
    return spelled.astype("str").reindex(cells.index)


def levels_of(column: pd.Series | None) -> list[str] | None:
    """The categories of a column that was read as such; None for numbers."""
    if column is None or pd.api.types.is_numeric_dtype(column):
        return None
    return list(column.dropna().unique())


def as_numbers(
    column: pd.Series, cells: pd.Series, numbers: NumberFormat, log: ProblemLog
) -> pd.Series:
    """`column`, where discovery has numbers. Text is reported, and becomes gaps."""
    if levels_of(column) is None:
        return column
    text = cells[numbers.parse(cells)[1] & column.notna()]
    recode = {cells.name: {next(iter(text), "TEXT"): "NUMBER"}}
    log.error(
        f"Column {cells.name!r} holds text here ({quoted(text)}), but numbers in the discovery "
        "cohort.",
        f"Code it in the same way in every cohort, or {log.how('recode', recode)}."
        + _categories_hint(cells, log),
    )
    return pd.Series(np.nan, index=column.index, name=column.name)


def check_gaps(measured: pd.DataFrame, log: ProblemLog) -> None:
    """Imputation can stand in for a few unknown values of a column, and not for all."""
    for column, share in measured.isna().mean().items():
        if share == 1:
            remedy = "take it out of the study"
            if log.flag:
                remedy = f"{log.how('confirmed', [column])} to have it imputed for all"
            log.error(f"{column!r} has no values.", f"Fill it in, or {remedy}.")
        elif share > 0.3:
            log.caveat(f"{column!r} is unknown for {share:.0%} of patients, and is imputed.")
