"""What a regression maximises: the logistic likelihood, or Cox's and Fine and Gray's partial one.

A `score` is a linear predictor without its intercept, one number for each patient.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from crlmrad.models.samples import Array

_MIN_HAZARD = 1e-6


@dataclass(frozen=True)
class Status:
    """Whether each patient had the event, for an endpoint without times."""

    outcome: Array
    link: ClassVar[str] = "logit"

    def rows(self, index: Array) -> Self:
        """The patients that `index` picks."""
        return type(self)(self.outcome[index])

    def intercept(self, score: Array) -> float:
        """The log odds at a score of 0, at which the mean risk is the event rate."""
        rate = float(np.clip(self.outcome.mean(), 1e-6, 1 - 1e-6))
        low, high = logit(rate) - score.max() - 1, logit(rate) - score.min() + 1
        return float(brentq(lambda shift: expit(shift + score).mean() - rate, low, high))

    def residuals(self, score: Array) -> Array:
        """Observed less expected events."""
        return self.outcome - expit(score + self.intercept(score))

    def log_likelihood(self, score: Array) -> float:
        """At the best intercept."""
        odds = score + self.intercept(score)
        return float(self.outcome @ odds - np.logaddexp(0, odds).sum())

    def information(self, x: Array, score: Array) -> Array:
        """Minus the second derivative by the coefficients of `x`."""
        risk = expit(score + self.intercept(score))
        weight = risk * (1 - risk)
        centred = x - weight @ x / weight.sum()
        return (centred.T * weight) @ centred


@dataclass(frozen=True)
class FollowUp:
    """Times, with flags for the `event` and for a `competing` one. Risks are those by `horizon`.

    Ties are Breslow's. After a competing event a patient stays at risk, weighted by the chance of
    being still uncensored (Fine and Gray 1999); without any, this is Cox's model.
    """

    time: Array
    event: Array
    competing: Array
    horizon: float
    link: ClassVar[str] = "cloglog"

    def rows(self, index: Array) -> Self:
        """The patients that `index` picks."""
        return type(self)(self.time[index], self.event[index], self.competing[index], self.horizon)

    def cumulative_hazard(self, score: Array, times: Array) -> Array:
        """Breslow's estimate at each of `times`, for a score of 0."""
        steps = np.r_[0, np.cumsum(1 / self._at_risk(np.exp(score)[:, None])[:, 0])]
        return steps[np.searchsorted(self._event_times, times, side="right")]

    def intercept(self, score: Array) -> float:
        """The log of the cumulative hazard by the horizon, for a score of 0."""
        (hazard,) = self.cumulative_hazard(score, np.array([self.horizon]))
        return float(np.log(max(hazard, _MIN_HAZARD)))

    def residuals(self, score: Array) -> Array:
        """Martingale residuals: observed less expected events."""
        return self.event - self._expected(score)

    def log_likelihood(self, score: Array) -> float:
        """The log of the partial likelihood."""
        score = score - score.max()
        at_risk = self._at_risk(np.exp(score)[:, None])
        return float(score[self.event].sum() - np.log(np.maximum(at_risk, 1e-300)).sum())

    def information(self, x: Array, score: Array) -> Array:
        """Minus the second derivative by the coefficients of `x`."""
        hazard = np.exp(score)[:, None]
        means = self._at_risk(x * hazard) / self._at_risk(hazard)
        return (x.T * self._expected(score)) @ x - means.T @ means

    @cached_property
    def _order(self) -> Array:
        return np.argsort(self.time, kind="stable")

    @cached_property
    def _event_times(self) -> Array:
        return np.sort(self.time[self.event])

    @cached_property
    def _uncensored(self) -> tuple[Array, Array]:
        """Kaplan-Meier's chance of that just before each event; and a competing event's weight."""
        times, censored = self.time[self._order], ~(self.event | self.competing)
        leaving, count = np.unique(self.time[censored], return_counts=True)
        chance = np.r_[1, np.cumprod(1 - count / (len(times) - np.searchsorted(times, leaving)))]
        return (
            chance[np.searchsorted(leaving, self._event_times)],
            self.competing / chance[np.searchsorted(leaving, self.time)],
        )

    def _at_risk(self, values: Array) -> Array:
        """For each event in order of time, the weighted sum of the rows of those at risk."""
        first = np.searchsorted(self.time[self._order], self._event_times)
        followed = np.cumsum(values[self._order][::-1], axis=0)[::-1][first]
        if not self.competing.any():
            return followed
        uncensored, weight = self._uncensored
        gone = np.cumsum((values * weight[:, None])[self._order], axis=0)
        return followed + (uncensored * (first > 0))[:, None] * gone[first - 1]

    def _expected(self, score: Array) -> Array:
        hazard = np.exp(score)
        step = 1 / self._at_risk(hazard[:, None])[:, 0]
        passed = np.searchsorted(self._event_times, self.time, side="right")
        uncensored, weight = self._uncensored
        later = np.r_[np.cumsum((step * uncensored)[::-1])[::-1], 0]
        return hazard * (np.r_[0, np.cumsum(step)][passed] + weight * later[passed])


Likelihood = Status | FollowUp
