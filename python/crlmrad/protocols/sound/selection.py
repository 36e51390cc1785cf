"""Choosing one model from many noisy estimates, and correcting its AUC for the choice."""

from dataclasses import dataclass

import numpy as np

from crlmrad.evaluation.metrics import resampled_auc, resamples
from crlmrad.models.samples import Array
from crlmrad.protocols.plan import BOOTSTRAPS


def simplest_within_one_error(auc: Array, error: Array, step: Array) -> Array:
    """For each row of AUCs, the simplest column within one standard error of the row's best.

    `error[i, j]` is the standard error of the difference between columns i and j.
    """
    close = auc >= auc.max(axis=1, keepdims=True) - error[auc.argmax(axis=1)]
    # An AUC is at most 1, so a step of 2 always outweighs it.
    return np.where(close, auc - 2 * step, -np.inf).argmax(axis=1)


@dataclass(frozen=True)
class Contest:
    """Candidates' out-of-fold AUCs: as observed, and inside and outside each bootstrap resample."""

    auc: Array
    in_bag: Array
    out_of_bag: Array

    @classmethod
    def of(cls, outcome: Array, risks: Array, seed: int) -> "Contest":
        """Score the columns of `risks`, of shape (patients, candidates)."""
        drawn = resamples(len(outcome), BOOTSTRAPS, seed)
        weights = np.vstack([np.ones(len(outcome)), drawn, drawn == 0])
        auc = np.column_stack([resampled_auc(outcome, risk, weights) for risk in risks.T])
        inside, outside = np.split(auc[1:], 2)
        usable = ~np.isnan(inside + outside).any(axis=1)
        return cls(auc[0], inside[usable], outside[usable])

    @property
    def standard_error(self) -> Array:
        """Of each candidate's AUC."""
        return self.in_bag.std(axis=0, ddof=1)

    def luck(self, step: Array, eligible: Array) -> Array:
        """For each candidate, how far the highest AUC on its step owes to being the best of many.

        That AUC is set against what the step's best in each resample scores outside the resample.
        """
        luck = np.zeros(len(step))
        for level in np.unique(step[eligible]):
            rivals = eligible & (step == level)
            picks = np.where(rivals, self.in_bag, -1).argmax(axis=1)
            luck[rivals] = max(self.auc[rivals].max() - self._outside(picks).mean(), 0)
        return luck

    def winner(self, step: Array, eligible: Array) -> int:
        """The candidate that the one-standard-error rule picks."""
        return int(self._choices(self.auc[None], step, eligible)[0])

    def corrected_auc(self, step: Array, eligible: Array) -> tuple[float, float, float]:
        """The AUC to expect of the rule's pick on new patients, with a 95% interval.

        The rule picks again in each resample, and its pick is scored on the patients left out of
        that resample (Tsamardinos et al. 2018, doi:10.1007/s10994-018-5714-4).
        """
        scores = self._outside(self._choices(self.in_bag, step, eligible))
        lower, upper = np.quantile(scores, [0.025, 0.975])
        return float(scores.mean()), float(lower), float(upper)

    def _choices(self, auc: Array, step: Array, eligible: Array) -> Array:
        covariance = np.atleast_2d(np.cov(self.in_bag, rowvar=False))
        variance = np.diag(covariance)
        error = np.sqrt(np.maximum(variance[:, None] + variance - 2 * covariance, 0))
        discounted = np.where(eligible, auc - self.luck(step, eligible), -np.inf)
        return simplest_within_one_error(discounted, error, step)

    def _outside(self, picks: Array) -> Array:
        return self.out_of_bag[np.arange(len(picks)), picks]
