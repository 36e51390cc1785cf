"""The one test of which columns of a table are features.

An outcome taken for a feature gives an excellent and worthless model, and no list of words finds
every outcome. So a column that the clinical table has too needs a reason to count as a feature.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from crlmrad.cohorts.feature_context import ClinicalColumns
from crlmrad.cohorts.feature_names import RADIOMIC, TOOL_SETTINGS, match_names, matches
from crlmrad.errors import InputError
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.reading import ID_LIKE, name_key

MOST_NAMED = 30
_SERIES_LENGTH, _SHORTEST_SERIES = 10, 3
_FEWEST_TO_COUNT = 10
_CENTRED_SHARE = 0.8

_SETTING = "These are a tool's dates, settings or checks, and not features"
_NOT_MEASURED = "Columns of text, ids, dates or row numbers are not features"
_CLINICAL = "These are in the clinical table and may be outcomes, so they are not features"
DECLARE = (
    "Beside `file:`, list any feature among them under `include:`, and the rest under `ignore:`."
)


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
        numbered = self._numbered()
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
        if clinical and unvouched and not include and self._in_doubt(unvouched, kept, clinical):
            raise InputError(
                f"{log.file}: nothing tells which of these are features and which are clinical "
                f"data, such as outcomes: {listed(unvouched, MOST_NAMED)}. Beside `file:`, list "
                "the features under `include:`; or write `include: ['*']`, and list the others "
                "under `ignore:`."
            )
        _report(refused, [column for column in doubtful if column not in refused], len(kept), log)
        return kept

    def _numbered(self) -> set[str]:
        """The columns of long series; and of the longest, if it outnumbers a known tool's."""
        stems = Counter(map(_stem, self.names))
        known = sum(bool(RADIOMIC.search(name)) for name in self.names.values())
        enough = min(_SERIES_LENGTH, max(_SHORTEST_SERIES, known + 1, *stems.values()))
        return {column for column in self.names if stems[_stem(column)] >= enough}

    @cached_property
    def _standardised(self) -> bool:
        spread = self.numbers.std()
        centred = (self.numbers.mean().abs() < spread / 2) & (self.numbers.min() < 0)
        return bool(centred[spread > 0].mean() >= _CENTRED_SHARE)

    def _in_doubt(self, unvouched: list[str], kept: list[str], clinical: ClinicalColumns) -> bool:
        """Whether leaving these out could well be leaving out the features that matter."""
        if not kept or len(unvouched) > max(MOST_NAMED, len(kept)):
            return True
        if any(
            RADIOMIC.search(one) or self._prefixed(one) or name_key(one) not in clinical.keys
            for one in kept
        ):
            return False
        low, high = self.numbers[unvouched].min(), self.numbers[unvouched].max()
        # What standardising leaves of a feature that hardly varies is no loss.
        raw = (low >= 0) & (high >= 1) if self._standardised else True
        return bool(((high > low) & raw).any())

    def _prefixed(self, column: str) -> bool:
        return len(self.names[column]) < len(column)

    def _clinical(
        self, columns: list[str], numbered: Collection[str], clinical: ClinicalColumns
    ) -> list[str]:
        """Those that the clinical table has too, and that nothing marks as features."""
        shared = {column for column in columns if name_key(column) in clinical.keys}
        apart = [column for column in columns if column not in shared]
        found = {column for column in apart if name_key(self.names[column]) in clinical.keys}
        found.update(clinical.copied_in(self.numbers[apart]) if apart else ())
        for column in shared:
            values = self.numbers[column]
            # No status, time or date is negative, unless it was standardised with the features.
            signed = self._standardised and values.min() < 0
            if (
                not (self._prefixed(column) or column in numbered or signed)
                or values.nunique() == 2
            ):
                found.add(column)
        return [column for column in columns if column in found]


def _stem(column: str) -> str:
    """Equal for columns that differ only by a number, as an embedding's do."""
    return re.sub(r"\d+", "0", column)


def _counts(column: pd.Series) -> bool:
    """Whether a column numbers the rows, or holds days written as 20160120."""
    values = column.dropna().to_numpy()
    if len(values) < _FEWEST_TO_COUNT or not np.isfinite(values).all() or (values % 1).any():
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
