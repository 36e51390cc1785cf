"""Put a classifier's risks right for censoring and competing events, keeping their order."""

from dataclasses import dataclass
from typing import Self

from crlmrad.models.combine import log_odds
from crlmrad.models.likelihoods import FollowUp
from crlmrad.models.linked_sum import RISK_OF_SCORE
from crlmrad.models.regression import rising_slope
from crlmrad.models.samples import Array


@dataclass(frozen=True)
class Recalibration:
    """A Cox or Fine-Gray model whose one term is the classifier's log odds.

    A classifier never sees the patients who were censored early, so its own risks run high.
    """

    slope: float
    intercept: float

    @classmethod
    def fit(cls, held_out_risk: Array, outcomes: FollowUp) -> Self:
        """From risks that were given to these patients by fits that never saw them."""
        odds = log_odds(held_out_risk)
        slope = rising_slope(odds, outcomes)
        return cls(slope, outcomes.intercept(slope * (odds - odds.mean())) - slope * odds.mean())

    def __call__(self, risk: Array) -> Array:
        return RISK_OF_SCORE[FollowUp.link](self.intercept + self.slope * log_odds(risk))
