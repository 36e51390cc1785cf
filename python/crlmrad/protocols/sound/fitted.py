"""What any model's fit in one training part comes to."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from crlmrad.evaluation.metrics import youden_threshold
from crlmrad.models.risk_model import RiskModel
from crlmrad.models.samples import Array


@dataclass(frozen=True)
class Fitted:
    """`inner_risk` is for the training patients, from scores that never saw them.

    The `threshold` and the `cut` between risk groups come from it. Only where models are chosen or
    stacked by it is the regression on top out of fold too. `held_out_risk` is for the fit's own
    fold. The fit to all of discovery has none, and gives it for every cohort in turn, discovery
    first. Only that fit may have a finished `model`.
    """

    inner_risk: Array
    threshold: float
    cut: float
    held_out_risk: Array
    model: RiskModel | None = None

    @classmethod
    def of(cls, outcome: Array, inner_risk: Array, held_out_risk: Array) -> Self:
        """With Youden's threshold, and the groups cut at the median."""
        threshold = youden_threshold(outcome, inner_risk)
        # Patients who share the median risk stay together, whatever the last bit of each says.
        return cls(inner_risk, threshold, float(np.median(inner_risk)) * (1 + 1e-12), held_out_risk)
