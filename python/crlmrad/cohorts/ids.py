"""Patient ids: text that must join across files which have passed through spreadsheets."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

import pandas as pd

from crlmrad.errors import InputError
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.files import read_sheets
from crlmrad.tables.reading import HEADER_WITHIN_ROWS, MAX_ROWS, name_key, read_table
from crlmrad.tables.text import folded

_ID_HEADINGS = ("patient", "patient id", "id")
_SUMMARY = r"(?i)((grand |sub)?totals?|totale|sum|mean|average|median):?"


def clean_id(text: str) -> str:
    """An id without stray spaces, or the `.0` that a column of floats gave it."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(text.split()))


def id_key(text: str) -> str:
    """Equal for two spellings of one id."""
    return folded(clean_id(text))


def _without_zeros(text: str) -> str:
    return re.sub(r"^0+(?=\d+$)", "", id_key(text))


def match_ids(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """For each of `ours` that has one, its counterpart among `theirs`.

    `007` joins `7` only if neither has a closer match and no other id could be meant.
    """
    left, right = list(dict.fromkeys(ours)), list(dict.fromkeys(theirs))
    pairs: dict[str, str] = {}
    keys: tuple[Callable[[str], str], ...] = (str, id_key, _without_zeros)
    for key in keys:
        counts = Counter(map(key, left)) | Counter(map(key, right))
        partners = {key(other): other for other in right}
        for one in left:
            if one not in pairs and counts[key(one)] == 1 and key(one) in partners:
                pairs[one] = partners[key(one)]
    return pairs


def in_natural_order(ids: Iterable[str]) -> pd.Index:
    """P2 before P10. Cohorts are sorted so that folds do not depend on the order of a file."""

    def padded(text: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits.group().zfill(30), text.casefold()), text

    return pd.Index(sorted(ids, key=padded), name="patient", dtype="str")


def by_patient(cells: pd.DataFrame, id_column: str, log: ProblemLog) -> pd.DataFrame:
    """`cells` indexed by patient. A repeated id is an error, and keeps its first row meanwhile."""
    ids = cells[id_column].map(clean_id).astype("str")
    if (blank := ids == "").any():
        log.warn(
            f"Rows with no patient id were skipped: {listed(ids.index[blank])}.",
            "Fill in the id if they are patients.",
        )
    if (summary := ids.str.fullmatch(_SUMMARY)).any():
        log.warn(f"Rows that sum up the table were skipped: {listed(ids[summary])}.")
    keys = ids[~blank & ~summary].map(id_key)
    for _, same in keys[keys.duplicated(keep=False)].groupby(keys, sort=False):
        log.error(
            f"This id is repeated, in rows {listed(same.index)}.",
            "Keep one row for each patient.",
            [ids[same.index[0]]],
        )
    rows = keys.index[~keys.duplicated()]
    kept = cells if len(rows) == len(cells) else cells.loc[rows]
    return kept.set_axis(pd.Index(ids[rows], name="patient"))


def read_id_list(path: Path, *id_columns: str) -> list[str]:
    """Ids, one a line or all on one, or a table's column of ids. `#` starts a line of comment."""
    lines = ([cell for cell in row if cell] for _, row in next(read_sheets(path))[1])
    rows = list(islice((row for row in lines if row and row[0][0] != "#"), MAX_ROWS + 1))
    if max(len(rows), *map(len, rows), 0) > MAX_ROWS:
        raise InputError(f"{path.name} lists over {MAX_ROWS:,} ids. Is it the right file?")
    top = {name_key(cell) for row in rows[:HEADER_WITHIN_ROWS] for cell in row}
    heading = next((h for h in (*id_columns, *_ID_HEADINGS) if name_key(h) in top), None)
    if heading and len(rows) > 1:
        cells = list(read_table(path, id_column=heading)[heading])
    elif len(rows) > 1 and any(len(row) > 1 for row in rows):
        # Row numbers or a scanner's number would pass for the ids of other patients.
        raise InputError(
            f"{path.name} has more than one column. "
            f"Write one id a line, or head the column of ids {id_columns[0]!r}."
        )
    else:
        cells = [cell for row in rows for cell in row if name_key(cell) != name_key(heading or "")]
    if not (ids := [clean_id(cell) for cell in cells if cell and cell[0] != "#"]):
        raise InputError(f"{path.name} lists no patient. Write one id a line.")
    return ids
