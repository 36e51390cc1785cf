"""One cohort as one endpoint sees it, and the folds that it is cut into."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from crlmrad.models.preparation import Prepared
from crlmrad.models.samples import Array, Sample


@dataclass(frozen=True)
class Patients:
    """Raw inputs and outcomes that share one index of patient ids.

    `inputs` holds a table for each source: `lmax`, `ratio`, `size`, `clinical`. `outcomes` has the
    columns `outcome` (NaN when censored before the horizon), `time` and `event`. `batch` names each
    patient's scanner or hospital, and is None unless features are harmonised.
    """

    cohort: str
    inputs: Mapping[str, pd.DataFrame]
    outcomes: pd.DataFrame
    horizon: float | None = None
    batch: pd.Series | None = None

    @property
    def outcome(self) -> Array:
        """The binary label of each patient."""
        return self.outcomes["outcome"].to_numpy(dtype=float)

    @property
    def has_times(self) -> bool:
        """Whether the endpoint has event times in this cohort."""
        return bool(self.outcomes["time"].notna().any())

    def rows(self, index: Array) -> Self:
        """The patients at the positions that `index` picks."""
        return replace(
            self,
            inputs={source: table.iloc[index] for source, table in self.inputs.items()},
            outcomes=self.outcomes.iloc[index],
            batch=None if self.batch is None else self.batch.iloc[index],
        )

    def only(self, source: str, *, harmonised: bool) -> Self:
        """The same patients with one source, so that a task depends on nothing else."""
        batch = self.batch if harmonised else None
        return replace(self, inputs={source: self.inputs[source]}, batch=batch)

    def shuffled(self, seed: int) -> Self:
        """The same patients, each with the outcome of another."""
        order = np.random.default_rng(seed).permutation(len(self.outcomes))
        return replace(self, outcomes=self.outcomes.iloc[order].set_axis(self.outcomes.index))

    def sample(self, source: str, prepared: Prepared, *, synthetic: bool = False) -> Sample:
        """The prepared rows, followed by the preparation's SMOTE rows if `synthetic` is set."""
        x = prepared.preparation.transform(self.inputs[source], self.batch)
        columns = self.outcomes[["outcome", "time", "event"]].to_numpy(dtype=float)
        if synthetic and len(prepared.synthetic_outcome):
            added = np.full((len(prepared.synthetic_outcome), 3), np.nan)
            added[:, 0] = prepared.synthetic_outcome
            x, columns = np.vstack([x, prepared.synthetic_x]), np.vstack([columns, added])
        outcome, time, event = columns.T.copy()
        return (
            Sample(x, outcome, time, event, self.horizon) if self.has_times else Sample(x, outcome)
        )


def assign_folds(outcome: Array, folds: int, seed: int) -> Array:
    """A fold number from 1 for each row, with events, non-events and unknowns dealt evenly."""
    order = np.random.default_rng(seed).permutation(len(outcome))
    order = order[np.argsort(outcome[order], kind="stable")]
    fold = np.empty(len(outcome), dtype=int)
    fold[order] = np.arange(len(outcome)) % folds + 1
    return fold
