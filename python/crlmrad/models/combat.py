"""ComBat: take each scanner's shift and spread out of the features, blind to outcomes.

This is the parametric empirical Bayes method of Johnson, Li and Rabinovic (Biostatistics, 2007)
without covariates. Gaps are left out of every estimate, and stay gaps.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crlmrad.errors import InputError
from crlmrad.models.predictor import check_finite
from crlmrad.models.samples import Array

MIN_PATIENTS = 20
"""The fewest patients from whom a new scanner or hospital is aligned."""

# Lower than MIN_PATIENTS, because an inner training fold holds two thirds of a scanner's patients.
MIN_IN_TRAINING = 10
_MAX_ITERATIONS = 1000
_UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Harmonisation:
    """The reference `mean` and `sd` of each feature, and each batch's departure from them.

    `shift` and `spread` are (batches, features), in units of `sd`. A feature of `sd` 0 is left
    as it is.
    """

    mean: Array
    sd: Array
    batches: Array
    shift: Array
    spread: Array

    def __post_init__(self) -> None:
        shape = (len(self.batches), len(self.mean))
        if not self.shift.shape == self.spread.shape == shape or self.sd.shape != shape[1:]:
            raise ValueError("ComBat's arrays differ in size")
        for name in ("mean", "sd", "shift", "spread"):
            check_finite(f"ComBat's {name}", getattr(self, name))
        if (self.spread <= 0).any():
            raise ValueError("a batch has no spread")

    @classmethod
    def fit(cls, x: Array, batch: pd.Series) -> Self:
        """Estimate the reference and the batch effects. Too small a batch is left unadjusted."""
        labels = _labels(batch, len(x))
        batches = np.unique(labels)
        members = [labels == name for name in batches]
        large = [i for i, rows in enumerate(members) if rows.sum() >= MIN_IN_TRAINING]
        groups = [x[members[i]] for i in large] or [x]

        count, mean, _ = _moments(np.vstack(groups))
        sd = np.sqrt(sum(_moments(group)[2] for group in groups) / np.maximum(count, 1))
        # A flag, such as a mutation, is no scanner's doing.
        flag = ((x == 0) | (x == 1) | np.isnan(x)).all(axis=0)
        sd[flag | (sd <= 1e-12 * np.abs(mean))] = 0
        varies = sd > 0
        shift, spread = np.zeros((len(batches), len(sd))), np.ones((len(batches), len(sd)))
        for i in large:
            z = (x[members[i]] - mean)[:, varies] / sd[varies]
            shift[i, varies], spread[i, varies] = _batch_effect(z)
        return cls(mean, sd, batches, shift, spread)

    def apply(self, x: Array, batch: pd.Series | None) -> Array:
        """Align rows to the reference. A batch not met in fitting is estimated from its rows.

        Too few rows are refused, unless `batch` is categorical: then they are left unadjusted,
        which lets a rare scanner fall wholly into a test fold.
        """
        if batch is None:
            raise InputError(
                "These features are harmonised with ComBat, so each patient needs a scanner or "
                "hospital label."
            )
        labels = _labels(batch, len(x))
        varies = self.sd > 0
        z = (x - self.mean)[:, varies] / self.sd[varies]
        for name in np.unique(labels):
            rows, known = labels == name, np.flatnonzero(self.batches == name)
            if known.size:
                shift, spread = self.shift[known[0], varies], self.spread[known[0], varies]
            elif rows.sum() >= MIN_PATIENTS:
                shift, spread = _batch_effect(z[rows])
            elif batch.dtype == "category":
                continue
            else:
                raise InputError(
                    f"ComBat was not fitted on '{name}', and aligning a new scanner or hospital "
                    f"takes at least {MIN_PATIENTS} of its patients; there are {rows.sum()}. "
                    "Give more of its patients together, or use a model fitted without ComBat."
                )
            z[rows] = (z[rows] - shift) / spread
        aligned = x.copy()
        aligned[:, varies] = z * self.sd[varies] + self.mean[varies]
        return aligned


def _labels(batch: pd.Series, rows: int) -> Array:
    if len(batch) != rows:
        raise InputError(f"There are {len(batch)} scanner labels for {rows} patients.")
    return np.array([_UNKNOWN if pd.isna(label) else str(label) for label in batch], dtype=str)


def _moments(x: Array) -> tuple[Array, Array, Array]:
    """Each column's count, mean and sum of squared deviations, without its gaps."""
    count = (~np.isnan(x)).sum(axis=0)
    mean = np.nansum(x, axis=0) / np.maximum(count, 1)
    return count, mean, np.nansum((x - mean) ** 2, axis=0)


def _batch_effect(z: Array) -> tuple[Array, Array]:
    """One batch's mean and SD of standardised features, each shrunk towards that of the rest."""
    count, mean, squares = _moments(z)
    variance = squares / np.maximum(count - 1, 1)
    informative = (count > 1) & (variance > 0)
    if informative.sum() < 2:
        # There are no other features to borrow a prior from.
        return mean, np.sqrt(np.where(informative, variance, 1))

    shift_mean, shift_variance = mean[informative].mean(), mean[informative].var(ddof=1)
    m, s2 = variance[informative].mean(), variance[informative].var(ddof=1)
    estimate = np.full(len(mean), m)
    for _ in range(_MAX_ITERATIONS):
        weight = count * shift_variance
        shift = (weight * mean + estimate * shift_mean) / (weight + estimate)
        residual = squares + count * (mean - shift) ** 2
        # The inverse gamma posterior mean, multiplied through by s2, which is 0 for a lone batch.
        previous, estimate = (
            estimate,
            (s2 * (residual / 2 + m) + m**3) / (s2 * (count / 2 + 1) + m**2),
        )
        if np.allclose(estimate, previous, rtol=1e-8, atol=0):
            break
    return shift, np.sqrt(estimate)


NEW_HOSPITAL = "this hospital"
