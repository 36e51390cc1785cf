"""A fitted model from raw tables to a risk."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crlmrad.models.linked_sum import Scored
from crlmrad.models.predictor import Predictor
from crlmrad.models.preparation import Preparation
from crlmrad.models.recalibration import Recalibration
from crlmrad.models.samples import Array

BASE_SOURCES = ("clinical", "size", "extent")
"""The inputs that are no feature set. `extent` is the lesions' count and total volume."""


def is_feature_set(source: str) -> bool:
    """Whether an input table holds features, which are clipped and may be harmonised."""
    return source not in BASE_SOURCES


@dataclass(frozen=True)
class RiskModel:
    """The preparation of each source table, and a predictor on their columns side by side.

    A source is a feature set or one of `BASE_SOURCES`. A risk at or above `threshold` predicts the
    event.
    """

    preparations: Mapping[str, Preparation]
    predictor: Predictor
    threshold: float
    recalibration: Recalibration | None = None

    @property
    def features(self) -> list[tuple[str, str]]:
        """The source and name of each column that the predictor reads."""
        return [
            (source, name)
            for source, preparation in self.preparations.items()
            for name in preparation.outputs
        ]

    def prepared(self, inputs: Mapping[str, pd.DataFrame], batch: pd.Series | None) -> Array:
        """The predictor's input. `batch` harmonises radiomic features, never clinical ones."""
        return np.hstack(
            [
                preparation.transform(inputs[source], batch if is_feature_set(source) else None)
                for source, preparation in self.preparations.items()
            ]
        )

    def risk(self, inputs: Mapping[str, pd.DataFrame], batch: pd.Series | None = None) -> Array:
        """The probability of the event for each row."""
        risk = np.asarray(self.predictor.risk(self.prepared(inputs, batch)), dtype=float)
        return self.recalibration(risk) if self.recalibration else risk

    def score(
        self, inputs: Mapping[str, pd.DataFrame], batch: pd.Series | None, slope: float
    ) -> Array:
        """The radiomic model's score in discovery's SD, given its coefficient `slope` per SD."""
        assert isinstance(self.predictor, Scored)
        return self.predictor.total(self.prepared(inputs, batch)) / slope
