"""Text cells as numbers: gaps, decimal commas, and codes that must not pass for measurements."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from crlmrad.messages import quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.codes import report_clinical_codes, undeclared_codes
from crlmrad.tables.text import folded

GAPS = frozenset({
    "", "na", "n/a", "n.a.", "n.a", "#n/a", "nan", "-nan", "null", "<na>", "unknown", "missing",
    "not available", "not known", "nd", "n.d.", ".", "-", "--", "?", "\N{EN DASH}", "\N{EM DASH}",
})  # fmt: skip
_PLAIN = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?)", re.IGNORECASE | re.ASCII)
_SIMPLE = r"-?\d+([.,]\d+)?([eE][+-]?\d+)?"
_COMPLEX = re.compile(r"^\((.*)[+-]0j\)$")  # PyRadiomics writes some values so.
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}(?P<mark>[.,\s'\u2019])\d{3}((?P=mark)\d{3})*(?P<rest>(?!(?P=mark))[.,]\d+)?"
)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
# A mark that can only be the decimal one: 0,123 and 1,5 and 1234,567 and 1.234,567 but not 1,234.
_DECIMAL = r"^[+-]?((0?|\d{4,}|\d[\d.,]*GROUP\d{3})MARK\d+|\d+MARK(\d{1,2}|\d{4,}))([eE][+-]?\d+)?$"
_DASHES = frozenset({"-", "\N{EN DASH}"})


def is_gap(cells: pd.Series, missing: Sequence[str] = (), *, signs: bool = False) -> pd.Series:
    """Where cells are blank, say so in a usual way, or hold one of the study's `missing` codes.

    Beside `+`, or in a column known to hold such `signs`, `-` is the opposite and no gap.
    """
    keys = {cell: value_key(cell) for cell in cells.unique()}
    gaps = _gap_keys(missing)
    if signs or any(re.fullmatch(r"\++", key) for key in keys.values()):
        gaps -= _DASHES
    return cells.isin([cell for cell, key in keys.items() if key in gaps])


def _gap_keys(missing: Sequence[str]) -> frozenset[str]:
    return GAPS | {value_key(code) for code in missing}


def value_key(cell: str) -> str:
    """Equal for two spellings of one category or code: `Dead` and `dead`, `1` and `1.0`."""
    text = folded(cell).replace("\N{MINUS SIGN}", "-")
    return re.sub(r"^\+?(-?\d+)[.,]0+$", r"\1", text)


@dataclass(frozen=True)
class NumberFormat:
    """How one table writes numbers: the decimal `marks` it shows, and its codes for a gap.

    The user vouches for the values of the `confirmed` columns.
    """

    marks: frozenset[str]
    missing: tuple[str, ...]
    confirmed: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, cells: pd.DataFrame, missing: Sequence[str] = (), confirmed: Sequence[str] = ()
    ) -> NumberFormat:
        def shows(column: pa.Array, mark: str, group: str) -> bool:
            pattern = _DECIMAL.replace("MARK", f"[{mark}]").replace("GROUP", f"[{group}]")
            return bool(
                pc.any(pc.match_substring(column, mark)).as_py()
                and pc.any(pc.match_substring_regex(column, pattern)).as_py()
            )

        columns = [pa.array(column.array) for _, column in cells.items()]
        marks = {
            mark for mark, group in (".,", ",.") if any(shows(c, mark, group) for c in columns)
        }
        if not marks and not any(map(_may_group_by_points, columns)):
            marks = {"."}
        return cls(frozenset(marks), tuple(missing), tuple(confirmed))

    def parse(self, cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """The numbers, NaN for gaps; and where a cell is neither a gap nor surely one number."""
        column = pa.array(cells.array)
        unread = np.zeros(len(cells), dtype=bool)
        values = self._parse_plain(column)
        if values is None:
            evident = pc.and_not(_matching(column, _SIMPLE), _matching(column, _EITHER.pattern))
            pointed = pc.replace_substring(pc.if_else(evident, column, None), ",", ".")
            values = np.array(pc.cast(pointed, pa.float64()))
            others = np.isnan(values)
            values[others], unread[others] = self._parse_each(column.filter(others).to_pylist())
        codes = [float(code) for code in self.missing if _PLAIN.fullmatch(code)]
        return np.where(np.isin(values, codes), np.nan, values), unread

    def _parse_plain(self, column: pa.Array) -> np.ndarray | None:
        """A whole column at once, as nearly all of a feature table allows; otherwise None."""
        if self.marks != {"."}:
            if self.marks != {","} or pc.any(pc.match_substring(column, ".")).as_py():
                return None
            column = pc.replace_substring(column, ",", ".")
        blank = pc.is_in(column, pa.array(["", "NA"], column.type))
        try:
            return np.asarray(pc.cast(pc.if_else(blank, None, column), pa.float64()))
        except pa.ArrowInvalid:
            return None

    def _parse_each(self, cells: list[str]) -> tuple[list[float], list[bool]]:
        distinct = set(cells)
        grouping = {
            found["mark"]
            for cell in distinct
            if (found := _GROUPED.fullmatch(cell)) and not _EITHER.fullmatch(cell)
        }
        read = {cell: self._parse_cell(cell, grouping) for cell in distinct}
        gaps = _gap_keys(self.missing)
        unread = {cell for cell in distinct if np.isnan(read[cell]) and value_key(cell) not in gaps}
        return [read[cell] for cell in cells], [cell in unread for cell in cells]

    def _parse_cell(self, cell: str, grouping: set[str]) -> float:
        text = folded(cell).replace("\N{MINUS SIGN}", "-")
        text = _COMPLEX.sub(r"\1", text)
        either, grouped = _EITHER.fullmatch(text), _GROUPED.fullmatch(text)
        if either and either[1] not in grouping:
            if either[1] not in self.marks or (either[1] == "," and "." in self.marks):
                return np.nan
        elif grouped:
            text = text.replace(grouped["mark"], "")
        text = text.replace(",", ".")
        return float(text) if _PLAIN.fullmatch(text) else np.nan

    def read(self, cells: pd.Series, log: ProblemLog, hint: str = "") -> pd.Series:
        """A clinical column as numbers. Whatever is not a measurement is reported, and NaN.

        `hint` is a further remedy for text among the numbers.
        """
        values, unread = self.parse(cells)
        unread |= np.isinf(values)
        if unread.any():
            report_unread(str(cells.name), cells[unread], log, hint)
        values[unread] = np.nan
        coded = undeclared_codes(values, clinical=True)
        if cells.name in self.confirmed:
            coded &= values <= -99  # Vouching for a unit or a rare value does not cover these.
        if coded.any():
            report_clinical_codes(str(cells.name), values[coded], cells.index[coded], log)
        return pd.Series(np.where(coded, np.nan, values), index=cells.index, name=cells.name)


def _matching(column: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(column, f"^(?:{pattern})$")


def _may_group_by_points(column: pa.Array) -> bool:
    """Beside 850 and 975, 1.234 is as likely to be 1234 as to have three decimals."""
    return all(pc.any(_matching(column, kind)).as_py() for kind in (r"\d{1,3}\.\d{3}", r"\d{3}"))


def report_unread(column: str, cells: pd.Series, log: ProblemLog, hint: str = "") -> None:
    doubtful = cells.str.fullmatch(_EITHER.pattern)
    if doubtful.any():
        log.error(
            f"Column {column!r} holds {quoted(cells[doubtful])}, where the mark could be a decimal "
            "or a thousands separator.",
            "Write numbers with one decimal mark and no thousands separator.",
            cells.index[doubtful],
        )
    if not doubtful.all():
        log.error(
            f"Column {column!r} should hold numbers, but holds {quoted(cells[~doubtful])}.",
            f"Write a plain number, or list the text under `missing:` if it means unknown.{hint}",
            cells.index[~doubtful],
        )
