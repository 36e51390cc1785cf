"""What a clinical table's columns seem to hold. These are guesses, and the draft says so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from crlmrad.cohorts.ids import match_ids
from crlmrad.tables.codes import undeclared_codes
from crlmrad.tables.dates import parse_date
from crlmrad.tables.numbers import NumberFormat, is_gap, value_key
from crlmrad.tables.reading import ID_LIKE

_MAX_CATEGORIES = 6
_PREDICTOR_WORDS = r"fong|risk score|\bcrs\b|bilob|bilateral|neoadj|chemo before"


@dataclass(frozen=True)
class Column:
    """`values` lists categories only: the cells of other columns could identify a patient."""

    name: str
    kind: Literal["categories", "numbers", "dates", "text", "empty"]
    values: tuple[str, ...]
    gaps: int
    codes: tuple[str, ...]

    def named(self, pattern: str) -> bool:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", self.name)
        return bool(re.search(pattern, spaced.casefold()))


def describe_columns(cells: pd.DataFrame) -> list[Column]:
    numbers = NumberFormat.of(cells, ())
    return [_describe(column, numbers) for _, column in cells.items()]


def _describe(cells: pd.Series, numbers: NumberFormat) -> Column:
    given = cells[~is_gap(cells, ())]
    values, unread = numbers.parse(given)
    coded = undeclared_codes(values, clinical=True)
    codes = tuple(f"{code:.0f}" for code in np.unique(values[coded]))
    name, gaps = str(cells.name), len(cells) - len(given) + int(coded.sum())
    given, unread = given[~coded], unread[~coded]
    levels = tuple(sorted({value_key(cell) for cell in given}))
    if given.empty:
        return Column(name, "empty", (), gaps, codes)
    dated = (
        parse_date(cell, "day_first") or parse_date(cell, "month_first")
        for cell in given[unread][:20]
    )
    if unread.mean() > 0.5 and np.mean([date is not None for date in dated]) > 0.5:
        return Column(name, "dates", (), gaps, codes)
    if len(levels) <= min(_MAX_CATEGORIES, len(given) / 3):
        return Column(name, "categories", levels, gaps, codes)
    return Column(name, "text" if unread.mean() > 0.5 else "numbers", (), gaps, codes)


def guess_id(cells: pd.DataFrame, known_ids: Sequence[str] = ()) -> str | None:
    """The column that shares most values with `known_ids`, or else one named like an id."""

    def merit(name: str) -> tuple[bool, int, bool]:
        shared = len(match_ids(cells[name], known_ids))
        return shared > 0 and bool(ID_LIKE.search(name)), shared, bool(ID_LIKE.search(name))

    distinct = cells.columns.drop_duplicates(keep=False)
    candidates = [name for name in distinct if cells[name].nunique() >= len(cells) / 3]
    best = max(candidates, key=merit, default=None)
    return best if best and (merit(best)[2] or merit(best)[1] > cells[best].nunique() / 2) else None


def guess_predictors(columns: Sequence[Column]) -> list[str]:
    """The paper's three: Fong score, bilobar disease and chemotherapy before resection."""
    usable = (one for one in columns if one.kind == "numbers" or len(one.values) > 1)
    return [column.name for column in usable if column.named(_PREDICTOR_WORDS)]


def guess_size(columns: Sequence[Column]) -> str | None:
    """The size of the largest lesion, and not of the primary tumour or a margin."""
    sizes = [
        one
        for one in columns
        if one.kind == "numbers"
        and one.named(r"\bsize\b|diam|largest (lesion|met|tumou?r)")
        and not one.named("primary|margin|node|voxel|pixel|matrix")
    ]
    return max(sizes, key=lambda one: one.named("max|largest")).name if sizes else None


def columns_named(columns: Sequence[Column], pattern: str) -> list[str]:
    usable = (one for one in columns if one.kind in {"categories", "numbers"})
    return [one.name for one in usable if one.named(pattern)]
