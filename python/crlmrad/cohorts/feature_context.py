"""What a study knows before it opens a table of features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from crlmrad.cohorts.ids import by_patient, match_ids
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.reading import find_table, name_key, read_header

_VALUES_TO_IDENTIFY = 5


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
    """`reserved` columns, such as the study's outcomes, are never features.

    `known` are the features of the discovery cohort, for the tables that come after it.
    """

    id: str
    missing: Sequence[str]
    reserved: tuple[str, ...] = ()
    clinical: ClinicalColumns | None = None
    known: tuple[str, ...] = ()
