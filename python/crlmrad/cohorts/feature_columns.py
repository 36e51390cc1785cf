"""The one test of which columns of a table are features.

An outcome taken for a feature gives an excellent and worthless model, and no list of words finds
every outcome. So a column that the clinical table has too needs a reason to count as a feature.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from crlmrad.cohorts.feature_names import RADIOMIC, TOOL_SETTINGS, match_names, matches
from crlmrad.cohorts.ids import by_patient, match_ids
from crlmrad.errors import InputError
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.reading import ID_LIKE, find_table, name_key, read_header

MOST_NAMED = 30
_SERIES_LENGTH = 10
_CENTRED_SHARE = 0.8
_VALUES_TO_IDENTIFY = 5

_SETTING = "These are a tool's dates, settings or checks, and not features"
_NOT_MEASURED = "Columns of text, ids, dates or row numbers are not features"
_CLINICAL = "These are in the clinical table and may be outcomes, so they are not features"
DECLARE = (
    "Beside `file:`, list any feature among them under `include:`, and the rest under `ignore:`."
)


@dataclass(frozen=True)
class ClinicalColumns:
    """A cohort's whole clinical table. The study uses the `wanted` columns, the id first."""

    file: Path
    sheet: str | None
    wanted: tuple[str, ...]

    @cached_property
    def keys(self) -> set[str]:
        return set(map(name_key, read_header(self.file, self.wanted, sheet=self.sheet)))

    def copied_in(self, numbers: pd.DataFrame) -> list[str]:
        """The columns of `numbers` that repeat, patient by patient, one that is not `wanted`."""
        found = find_table(self.file, self.wanted, sheet=self.sheet, id_column=self.wanted[0])
        cells = by_patient(found.cells, self.wanted[0], ProblemLog())
        pairs = match_ids(numbers.index, cells.index)
        ours, copies = numbers.loc[list(pairs)].to_numpy(), np.zeros(numbers.shape[1], dtype=bool)
        for _, column in cells.loc[list(pairs.values()), ~cells.columns.isin(self.wanted)].items():
            theirs = pd.to_numeric(column.str.replace(",", "."), errors="coerce").to_numpy(float)
            known = ~np.isnan(theirs)
            # Two rare mutations can fall on the same few patients by chance.
            commonest = np.unique(theirs[known], return_counts=True)[1].max(initial=0)
            if known.sum() - commonest >= _VALUES_TO_IDENTIFY:
                copies |= np.isclose(ours[known], theirs[known, None], 1e-3, 0).mean(axis=0) > 0.98
        return list(numbers.columns[copies])


@dataclass(frozen=True)
class Context:
    """What a study knows before it opens a table of features.

    `reserved` columns, such as its outcomes, are never features. `known` are the features of the
    discovery cohort, for the tables that come after it.
    """

    id: str
    missing: Sequence[str]
    reserved: tuple[str, ...] = ()
    clinical: ClinicalColumns | None = None
    known: tuple[str, ...] = ()


@dataclass(frozen=True)
class Candidates:
    """One region's columns as `numbers`, each with its feature's name, which lacks the prefix.

    The `worded` ones hold mostly text.
    """

    numbers: pd.DataFrame
    names: Mapping[str, str]
    worded: Collection[str]

    def as_in_discovery(self, known: Collection[str]) -> list[str]:
        """Once discovery has settled what the features are, another table only has to hold them."""
        taken = set(match_names(known, self.names.values()).values())
        return [
            column
            for column, name in self.names.items()
            if name in taken or (RADIOMIC.search(name) and column not in self.worded)
        ]

    def features(
        self, include: list[str], clinical: ClinicalColumns | None, log: ProblemLog
    ) -> list[str]:
        """The columns that are features. The others are named in `log`, with the reason."""
        exact = {pattern.casefold() for pattern in include}
        stems = Counter(map(_stem, self.names))
        numbered = {column for column in self.names if stems[_stem(column)] >= _SERIES_LENGTH}
        refused: dict[str, str] = {}
        doubtful = []
        for column, name in self.names.items():
            if exact & {column.casefold(), name.casefold()}:
                continue
            if RADIOMIC.search(name):
                # LIFEx gives centres and rims as several numbers in a cell; PyRadiomics never does.
                if column in self.worded and "IBSI" in name:
                    refused[column] = _NOT_MEASURED
            elif TOOL_SETTINGS.search(name) and column not in numbered:
                refused[column] = _SETTING
            elif column in self.worded or ID_LIKE.search(name) or _counts(self.numbers[column]):
                refused[column] = _NOT_MEASURED
            elif not (matches(column, include) or matches(name, include)):
                doubtful.append(column)
        unvouched = self._clinical(doubtful, numbered, clinical) if clinical else []
        refused |= dict.fromkeys(unvouched, _CLINICAL)
        kept = [column for column in self.names if column not in refused]
        if unvouched and not include and (not kept or len(unvouched) > max(MOST_NAMED, len(kept))):
            raise InputError(
                f"{log.file}: nothing tells which of these are features and which are clinical "
                f"data, such as outcomes: {listed(unvouched, MOST_NAMED)}. Beside `file:`, list "
                "the features under `include:`; or write `include: ['*']`, and list the others "
                "under `ignore:`."
            )
        _report(refused, [column for column in doubtful if column not in refused], len(kept), log)
        return kept

    def _clinical(
        self, columns: list[str], numbered: Collection[str], clinical: ClinicalColumns
    ) -> list[str]:
        """Those that the clinical table has too, and that nothing marks as features."""
        shared = {column for column in columns if name_key(column) in clinical.keys}
        apart = [column for column in columns if column not in shared]
        found = {column for column in apart if name_key(self.names[column]) in clinical.keys}
        found.update(clinical.copied_in(self.numbers[apart]) if apart else ())
        if shared:
            # In a standardised table, a column about zero is no status, time or date.
            centred = (self.numbers.mean().abs() < self.numbers.std() / 2) & (
                self.numbers.min() < 0
            )
            standardised = centred[self.numbers.std() > 0].mean() >= _CENTRED_SHARE
            for column in shared:
                prefixed = len(self.names[column]) < len(column)
                marked = prefixed or column in numbered or (standardised and centred[column])
                if not marked or self.numbers[column].nunique() == 2:
                    found.add(column)
        return [column for column in columns if column in found]


def _stem(column: str) -> str:
    """Equal for columns that differ only by a number, as an embedding's do."""
    return re.sub(r"\d+", "0", column)


def _counts(column: pd.Series) -> bool:
    """Whether a column numbers the rows, or holds days written as 20160120."""
    values = column.dropna().to_numpy()
    if len(values) < _SERIES_LENGTH or not np.isfinite(values).all() or (values % 1).any():
        return False
    month, day = values // 100 % 100, values % 100
    days = (values > 1950e4) & (values < 2100e4) & (month >= 1) & (month <= 12) & (day <= 31)
    return bool(days.all() or (values[0] in (0, 1) and (np.diff(values) == 1).all()))


def _report(refused: Mapping[str, str], unlike: list[str], kept: int, log: ProblemLog) -> None:
    by_reason = defaultdict(list)
    for column, reason in refused.items():
        by_reason[reason].append(column)
    for reason, columns in by_reason.items():
        log.warn(f"{reason}: {listed(columns, MOST_NAMED)}.", DECLARE)
    if 0 < len(unlike) < kept / 2:
        log.warn(
            f"These are used as features, though not named like the rest: "
            f"{listed(unlike, MOST_NAMED)}.",
            DECLARE,
        )
