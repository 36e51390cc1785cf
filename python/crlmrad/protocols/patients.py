"""One cohort as one endpoint sees it, and the folds that it is cut into."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from crlmrad.models.likelihoods import FollowUp, Likelihood, Status
from crlmrad.models.preparation import Prepared
from crlmrad.models.samples import Array, Sample


@dataclass(frozen=True)
class Patients:
    """Raw inputs and outcomes that share one index of patient ids.

    `inputs` holds a table for each feature set, and for `size`, `clinical` and `extent`. `outcomes`
    has the columns `outcome` (NaN when censored before the horizon), `time`, `event` and
    `competing`. `batch` names each patient's scanner or hospital, and is None unless features are
    harmonised. `groups` has a column of text for the scanner, the hospital and each subgroup.
    """

    cohort: str
    inputs: Mapping[str, pd.DataFrame]
    outcomes: pd.DataFrame
    horizon: float | None = None
    batch: pd.Series | None = None
    groups: pd.DataFrame | None = None

    @property
    def outcome(self) -> Array:
        """The binary label of each patient."""
        return self.outcomes["outcome"].to_numpy(dtype=float)

    @property
    def has_times(self) -> bool:
        """Whether the endpoint has event times in this cohort."""
        return bool(self.outcomes["time"].notna().any())

    @property
    def hospital(self) -> pd.Series | None:
        """Each patient's hospital, if there are several."""
        return several_hospitals(self.groups)

    @cached_property
    def likelihood(self) -> Likelihood:
        """The outcomes, as a regression reads them."""
        if not self.has_times:
            return Status(self.outcome)
        assert self.horizon is not None
        event, competing = (self.outcomes[name].to_numpy() == 1 for name in ("event", "competing"))
        return FollowUp(self.outcomes["time"].to_numpy(), event, competing, self.horizon)

    def untimed(self) -> Self:
        """The same patients, for models that are to see the binary outcome alone."""
        return replace(self, outcomes=self.outcomes.assign(time=np.nan))

    def rows(self, index: Array) -> Self:
        """The patients at the positions that `index` picks."""
        return replace(
            self,
            inputs={source: table.iloc[index] for source, table in self.inputs.items()},
            outcomes=self.outcomes.iloc[index],
            batch=None if self.batch is None else self.batch.iloc[index],
            groups=None if self.groups is None else self.groups.iloc[index],
        )

    def only(self, source: str, *, harmonised: bool) -> Self:
        """The same patients with one source, so that a task depends on nothing else."""
        batch = self.batch if harmonised else None
        return replace(self, inputs={source: self.inputs[source]}, batch=batch, groups=None)

    def shuffled(self, seed: int) -> Self:
        """The same patients, each with the outcome of another."""
        order = np.random.default_rng(seed).permutation(len(self.outcomes))
        return replace(self, outcomes=self.outcomes.iloc[order].set_axis(self.outcomes.index))

    def outcome_sample(self) -> Sample:
        """The outcomes as the tuned models read them, with no features."""
        x = np.empty((len(self.outcomes), 0))
        if not self.has_times:
            return Sample(x, self.outcome)
        time = self.outcomes["time"]
        time = time.mask(self.outcomes["competing"] == 1, time.max() + 1)
        event = self.outcomes["event"].to_numpy(dtype=float)
        return Sample(x, self.outcome, time.to_numpy(dtype=float), event, self.horizon)

    def sample(self, source: str, prepared: Prepared, *, synthetic: bool = False) -> Sample:
        """The prepared rows, followed by the preparation's SMOTE rows if `synthetic` is set."""
        x = prepared.preparation.transform(self.inputs[source], self.batch)
        real, added = self.outcome_sample(), prepared.synthetic_outcome
        if not synthetic or not len(added):
            return replace(real, x=x)
        time, event = (
            None if part is None else np.r_[part, np.full(len(added), np.nan)]
            for part in (real.time, real.event)
        )
        x = np.vstack([x, prepared.synthetic_x])
        return Sample(x, np.r_[real.outcome, added], time, event, real.horizon)


def several_hospitals(groups: pd.DataFrame | None) -> pd.Series | None:
    """The `hospital` column, with its gaps as one more hospital; None if there is only one."""
    if groups is None or "hospital" not in groups:
        return None
    hospital = groups["hospital"].fillna("unknown")
    return hospital if hospital.nunique() > 1 else None


def assign_folds(outcome: Array, folds: int, seed: int) -> Array:
    """A fold number from 1 for each row, with events, non-events and unknowns dealt evenly."""
    order = np.random.default_rng(seed).permutation(len(outcome))
    order = order[np.argsort(outcome[order], kind="stable")]
    fold = np.empty(len(outcome), dtype=int)
    fold[order] = np.arange(len(outcome)) % folds + 1
    return fold
