"""The steps that learn a preparation. Each protocol puts them in its own order."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from crlmrad.errors import InputError
from crlmrad.messages import listed
from crlmrad.models.combat import Harmonisation
from crlmrad.models.preparation import (
    CLIP_QUANTILES,
    Preparation,
    Prepared,
    feature_matrix,
    prune,
)
from crlmrad.models.samples import Array

_SMOTE_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Training:
    """Training rows on their way: `x` is in raw units, with any SMOTE rows after the `real` ones.

    `fitted` holds what has been learnt so far, for all columns, and `kept` flags those that stay.
    """

    x: Array
    real: int
    fitted: Preparation
    kept: Array
    synthetic_outcome: Array
    pruning: pd.DataFrame | None = None

    @classmethod
    def imputed(
        cls, features: pd.DataFrame, batch: pd.Series | None = None, *, logged: bool = False
    ) -> Self:
        """Fill gaps with medians. ComBat comes first: clipping would flatten a distant scanner."""
        names = tuple(map(str, features.columns))
        x = feature_matrix(features, names)
        zero = np.where(x > 0, x, np.inf).min(axis=0) if logged else None
        x = x if zero is None else np.log(np.maximum(x, zero))
        harmonisation = None if batch is None else Harmonisation.fit(x, batch)
        if harmonisation is not None:
            x = harmonisation.apply(x, batch)
        median, ones = _medians(x), np.ones(len(names))
        lower, upper = _unbounded(len(names))
        fitted = Preparation(
            names, names, median, lower, upper, 0 * ones, ones, harmonisation, zero
        )
        return cls(np.where(np.isnan(x), median, x), len(x), fitted, ones > 0, np.empty(0))

    def clipped(self, *, sparing_flags: bool = False) -> Self:
        """Hold values within `CLIP_QUANTILES`. That erases a rare flag, unless it is spared."""
        lower, upper = column_quantiles(self.x, *CLIP_QUANTILES)
        if sparing_flags:
            least, most = self.x.min(axis=0), self.x.max(axis=0)
            flag = ((self.x == least) | (self.x == most)).all(axis=0)
            lower, upper = np.where(flag, least, lower), np.where(flag, most, upper)
        fitted = replace(self.fitted, lower=lower, upper=upper)
        return replace(self, x=np.clip(self.x, lower, upper), fitted=fitted)

    def standardised(self) -> Self:
        """Learn each column's mean and standard deviation."""
        sd = np.where(_varies(self.x), self.x.std(axis=0), 1)
        return replace(self, fitted=replace(self.fitted, mean=self.x.mean(axis=0), sd=sd))

    def varying(self) -> Self:
        """Drop the columns that are empty or constant."""
        if not (kept := _varies(self.x)).any():
            raise InputError(
                f"None of these features varies among the {self.real} training patients, once "
                f"extreme values are clipped: {listed(self.fitted.inputs, 5)}. "
                "Check that they hold measurements."
            )
        return replace(self, kept=kept)

    def pruned(self) -> Self:
        """Keep columns of which no two are closely correlated."""
        names = pd.Index(self.fitted.inputs, name="feature")
        pruning = prune(pd.DataFrame(self.x[:, self.kept], columns=names[self.kept], copy=False))
        pruning = pruning.set_index("feature").reindex(names)
        pruning = pruning.assign(kept=pruning["kept"].isin([True])).reset_index()
        return replace(self, kept=pruning["kept"].to_numpy(), pruning=pruning)

    def oversampled(self, outcome: Array, seed: int) -> Self:
        """Add SMOTE's rows. No other step reads `outcome`, which may hold NaN."""
        mean, sd = self.fitted.mean, self.fitted.sd
        z = (self.x - mean) / np.where(_varies(self.x), sd, np.inf)
        rows, added = _smote(z[:, self.kept], outcome, seed)
        synthetic = np.zeros((len(rows), len(mean)))
        synthetic[:, self.kept] = rows
        return replace(self, x=np.vstack([self.x, synthetic * sd + mean]), synthetic_outcome=added)

    def finished(self) -> Prepared:
        """The preparation of the columns that were kept."""
        preparation = self.fitted.only(self.kept)
        synthetic = (self.x[self.real :, self.kept] - preparation.mean) / preparation.sd
        return Prepared(preparation, synthetic, self.synthetic_outcome, self.pruning)


def _medians(x: Array) -> Array:
    """Column medians. An empty column gets 0, and is then dropped as constant."""
    return np.nan_to_num(column_quantiles(x, 0.5)[0])


def column_quantiles(x: Array, *shares: float) -> Array:
    """`np.nanquantile` of each column. One vectorised sort is far quicker than its selections."""
    ordered = np.sort(x.T)
    position = np.outer(shares, (~np.isnan(ordered)).sum(axis=1).clip(min=1) - 1)
    below, above = (
        np.take_along_axis(ordered, index(position).astype(int).T, axis=1).T
        for index in (np.floor, np.ceil)
    )
    return below + (above - below) * (position % 1)


def _unbounded(width: int) -> Array:
    """Limits that clip nothing, yet are finite, as all saved numbers are."""
    return np.outer([-1, 1], np.full(width, np.finfo(float).max))


def _varies(x: Array) -> Array:
    # Z-scoring would blow up differences in the last bits into a feature.
    return np.ptp(x, axis=0) > 1e-12 * np.abs(x).max(axis=0)


def _smote(z: Array, outcome: Array, seed: int) -> tuple[Array, Array]:
    """New rows of the rarer outcome, enough to make the two equally common."""
    from imblearn.over_sampling import SMOTE

    outcome = np.asarray(outcome, dtype=float)
    known = ~np.isnan(outcome)
    labels = outcome[known].astype(int)
    rarer = int(np.bincount(labels, minlength=2).min())
    if rarer < 2:
        raise InputError(
            f"SMOTE needs two patients of each outcome, but a training set has {rarer} of one. "
            "Add patients, or use the sound protocol without SMOTE."
        )
    sampler = SMOTE(k_neighbors=min(_SMOTE_NEIGHBOURS, rarer - 1), random_state=seed)
    rows, balanced = sampler.fit_resample(z[known], labels)
    return rows[len(labels) :], balanced[len(labels) :].astype(float)
