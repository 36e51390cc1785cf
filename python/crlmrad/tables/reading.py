"""The one reader of users' tables. The header is the row that holds the columns asked for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from crlmrad.errors import InputError
from crlmrad.messages import suggestion
from crlmrad.tables.files import Rows, read_sheets
from crlmrad.tables.text import folded

MAX_ROWS = 100_000
MAX_COLUMNS = 50_000
MAX_CELLS = 80_000_000
HEADER_WITHIN_ROWS = 30
ID_LIKE = re.compile(r"(?i:patient|subject|^case|^pat\b|(^|[\W_])(p?id|mrn)($|[\W_]))|[a-z]I[Dd]$")
_DECIMAL = re.compile(r"-?\d+[.,]\d{3,}")  # Never a name, and most of a wide table's cells.
_UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+|X")


class NoIdsError(InputError):
    """The table lacks the column that should hold its ids."""


@dataclass(frozen=True)
class Table:
    """Text cells, indexed by row number in the file. `rival_sheets` hold the same columns."""

    cells: pd.DataFrame
    sheet: str
    rival_sheets: tuple[str, ...] = ()


def name_key(name: str) -> str:
    """What is left of a column's name whatever typists, R and spreadsheets do to it."""
    return re.sub(r"[\s_.\-]+", "", folded(name))


def read_table(
    path: Path,
    required_columns: Sequence[str] = (),
    *,
    optional_columns: Sequence[str] = (),
    sheet: str | None = None,
    id_column: str | None = None,
) -> pd.DataFrame:
    """A CSV file or workbook as stripped text ("" where blank), indexed by row number in the file.

    Columns that were asked for are spelled as asked. `id_column` is required too, but may be an
    unnamed first column. Empty rows and unnamed columns are dropped.
    """
    wanted = [*required_columns, *optional_columns]
    cells = find_table(path, wanted, sheet=sheet, id_column=id_column).cells
    if absent := [column for column in required_columns if column not in cells]:
        raise InputError(f"{path.name} has " + " It has ".join(no_column(c, cells) for c in absent))
    return cells


def no_column(name: str, present: Iterable[object]) -> str:
    return f"no column {name!r}. {suggestion(name, [str(column) for column in present])}"


def find_table(
    path: Path,
    wanted: Sequence[str],
    *,
    sheet: str | None = None,
    id_column: str | None = None,
    other_ids: Sequence[str] = (),
) -> Table:
    """Like `read_table`, but leaves absent columns other than the id for the caller to report.

    Of a workbook's sheets, the first that holds most of the `wanted` columns is read. If it lacks
    `id_column`, the first of `other_ids` that it has holds the ids.
    """
    wanted = list(dict.fromkeys([id_column, *other_ids, *wanted] if id_column else wanted))
    sheets, header, body = _find_header(path, wanted, sheet)
    if id_column and other_ids:
        keys = set(map(name_key, header))
        ids = (name for name in (id_column, *other_ids) if name_key(name) in keys)
        id_column = next(ids, id_column)
    return Table(_frame(path, header, body, wanted, id_column), sheets[0], tuple(sheets[1:]))


def read_header(path: Path, wanted: Sequence[str], *, sheet: str | None = None) -> list[str]:
    """The header that `find_table` would use, as written, without the cost of the rows."""
    return _find_header(path, wanted, sheet)[1]


def _find_header(
    path: Path, wanted: Sequence[str], sheet: str | None
) -> tuple[list[str], list[str], Rows]:
    """The sheets that hold most of `wanted`, and the header and rows of the first."""
    keys = {name_key(name) for name in wanted}
    candidates = []
    for name, rows in read_sheets(path, sheet):
        filled = ((number, row) for number, row in rows if any(row))
        if top := list(islice(filled, HEADER_WITHIN_ROWS)):
            matches, at = _header_position([row for _, row in top], keys)
            candidates.append((matches, name, top[at][1], chain(top[at + 1 :], filled)))
    if not candidates:
        raise InputError(f"{path.name} is empty. Export the table again.")
    most = max(matches for matches, *_ in candidates)
    (_, name, header, body), *rivals = (found for found in candidates if found[0] == most)
    return [name, *(rival[1] for rival in rivals if most)], header, body


def _header_position(rows: list[list[str]], keys: set[str]) -> tuple[int, int]:
    """How many `keys` the header holds, and where it is. A title is narrower than the table."""
    widths = [sum(map(bool, row)) for row in rows]
    narrowest = max(0.6 * max(widths), min(2, max(widths))) - (max(widths) == 2 and not rows[0][0])
    scores = [
        (len(keys & {name_key(c) for c in row if not _DECIMAL.fullmatch(c)}), width >= narrowest)
        for row, width in zip(rows, widths, strict=True)
    ]
    return max(scores)[0], scores.index(max(scores))


def _frame(
    path: Path, header: list[str], body: Rows, wanted: list[str], id_column: str | None
) -> pd.DataFrame:
    first = next(body, None)
    if first is None:
        raise InputError(f"{path.name} has no rows below its header. Export the table again.")
    names = _respell(path, header, wanted)
    if id_column and id_column not in names and len(first[1]) == len(header) + 1 and first[1][-1]:
        names = ["", *names]  # R's write.table gives row names no header cell.
    numbers, columns = _columns(path, header, chain([first], body), len(names))
    if id_column and id_column not in names:
        names[_unnamed_id_position(path, names, columns, id_column)] = id_column
    kept = [at for at, name in enumerate(names) if name in wanted or not _UNNAMED.fullmatch(name)]
    frame = pd.DataFrame({at: pd.array(columns[at], dtype="str") for at in kept})
    frame.columns = pd.Index([names[at] for at in kept])
    frame.index = pd.Index(numbers, name="row")
    return frame


def _respell(path: Path, header: list[str], wanted: list[str]) -> list[str]:
    names = list(header)
    keys = [name_key(name) for name in header]
    for name in wanted:
        places = [at for at, cell in enumerate(header) if cell == name] or [
            at for at, key in enumerate(keys) if key == name_key(name) and header[at] not in wanted
        ]
        if len(places) > 1:
            raise InputError(f"{path.name} has {len(places)} columns named {name!r}. Keep one.")
        if places:
            names[places[0]] = name
    return names


def _columns(
    path: Path, header: list[str], body: Rows, width: int
) -> tuple[list[int], list[pa.Array]]:
    """Row numbers and columns. Rows are packed as they come: Python strings take 4x the memory."""
    numbers: list[int] = []
    packed = []
    keys = [name_key(name) for name in header]
    named = set(keys) - {""}
    for number, row in _whole_rows(path, header, body, width):
        if width > MAX_COLUMNS or len(numbers) >= min(MAX_ROWS, MAX_CELLS // width):
            raise InputError(
                f"{path.name} is over the limit of {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or "
                f"{MAX_CELLS:,} cells. Remove what the study does not use."
            )
        if named.intersection(map(name_key, row[:2])):  # Joined exports repeat their header.
            theirs = [name_key(cell) for cell in row]
            if theirs == keys:
                continue
            if next(filter(None, keys)) in theirs and len(named & set(theirs)) > len(named) / 2:
                raise InputError(
                    f"{path.name}, row {number}: a second header, with other columns or another "
                    "order. Join the exports by their columns' names, under one header."
                )
        numbers.append(number)
        packed.append(pa.array(row[:width] + [""] * (width - len(row)), pa.large_string()))
    cells = pa.concat_arrays(packed or [pa.array([], pa.large_string())])
    packed.clear()
    return numbers, [cells.take(np.arange(at, len(cells), width)) for at in range(width)]


def _whole_rows(path: Path, header: list[str], body: Rows, width: int) -> Rows:
    """Some programs leave out blank last cells, but one short row among whole ones is damaged."""
    needed = width - next(at for at, name in enumerate(reversed(header)) if name)
    short, whole = [], 0
    for number, row in body:
        if any(row[width:]):
            raise InputError(
                f"{path.name}, row {number}: {len(row)} cells under a header of {width}. "
                "Put quotes around any value that holds the separator, such as a decimal comma."
            )
        if 1 < len(row) < needed and row != header:
            short.append((number, len(row)))
        whole += len(row) >= needed
        yield number, row
    if len(short) == 1 and whole > 2:
        raise InputError(
            f"{path.name}, row {short[0][0]}: {short[0][1]} cells, where other rows have {needed}. "
            "If the file was cut short, copy it again. Otherwise fill up the row, or remove it."
        )


def _unnamed_id_position(
    path: Path, names: list[str], columns: list[pa.Array], id_column: str
) -> int:
    first = next((at for at, column in enumerate(columns) if any(column.to_pylist())), 0)
    ids = columns[first].to_pylist()
    # R and pandas number their rows in an unnamed column; joining on those would mix up patients.
    counts = any(ids == [str(start + at) for at in range(len(ids))] for start in (0, 1))
    likely = [name for name in names if ID_LIKE.search(name)]
    if not _UNNAMED.fullmatch(names[first]) or (counts and likely):
        raise NoIdsError(
            f"{path.name} has {no_column(id_column, likely or filter(None, names))} "
            "It should hold the patient ids."
        )
    return first
