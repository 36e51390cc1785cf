"""Predictors whose risk is a fixed function of a sum."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array

RISK_OF_SCORE = {
    "logit": expit,
    # The score is the log of a cumulative hazard. Past 10 the risk is 1 to the last bit.
    "cloglog": lambda score: -np.expm1(-np.exp(np.minimum(score, 10))),
    "identity": lambda score: np.clip(score, 0, 1),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Scored(Predictor):
    """The score is `intercept + slope * total(x)`, and `link` names the scale that it is on."""

    intercept: float = 0.0
    slope: float = 1.0
    link: str = "logit"

    def __post_init__(self) -> None:
        if self.link not in RISK_OF_SCORE:
            raise ValueError(f"{self.link!r} is not a known link")

    @abstractmethod
    def total(self, x: Array) -> Array:
        """The sum of the model's terms for each row."""

    def risk_of_total(self, total: Array) -> Array:
        """The risk that belongs to a sum of terms."""
        return RISK_OF_SCORE[self.link](self.intercept + self.slope * total)

    def risk(self, x: Array) -> Array:
        return self.risk_of_total(self.total(x))

    def recalibrated(self, slope: float, intercept: float, x: Array) -> Self:
        """The same ranking of patients, with a score that averages `intercept` over `x`."""
        return replace(self, slope=slope, intercept=intercept - slope * float(self.total(x).mean()))
