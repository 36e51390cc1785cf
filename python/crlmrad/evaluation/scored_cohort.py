"""One cohort with the risks that each model gave it: all that evaluation needs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from crlmrad import rbridge
from crlmrad.evaluation.prediction_rows import scored_rows
from crlmrad.models.combine import log_odds
from crlmrad.models.samples import Array
from crlmrad.protocols.patients import several_hospitals
from crlmrad.results.key import Key


@dataclass(frozen=True)
class Verdicts:
    """One model's `risk`, and the `threshold` and risk-group `cut` of the fit that gave it.

    Each is (repeats, patients). In discovery, `apparent` is the frozen model's risk for its own
    training patients.
    """

    risk: Array
    threshold: Array
    cut: Array
    apparent: Array | None = None

    @classmethod
    def frozen(cls, risk: Array, threshold: float, cut: float) -> Self:
        """Those of one finished model."""
        return cls(risk[None], np.full((1, len(risk)), threshold), np.full((1, len(risk)), cut))

    @property
    def high(self) -> Array:
        """Who is in the high-risk group: above the cut, on average over the repeats."""
        return (log_odds(self.risk) - log_odds(self.cut)).mean(axis=0) > 0


@dataclass(frozen=True)
class ScoredCohort:
    """`outcomes` has `outcome`, `time`, `event` and `competing`, and is indexed by patient.

    In discovery, `fold` is (repeats, patients), and a costly model may have the first repeat alone.
    `groups` has a column for each way of dividing the patients, such as `scanner` and `hospital`.
    """

    name: str
    outcomes: pd.DataFrame
    horizon: float | None
    verdicts: Mapping[Key, Verdicts]
    groups: pd.DataFrame
    fold: Array | None = None

    @property
    def timed(self) -> bool:
        """Whether every patient has a time to the event or to last contact."""
        return bool(self.outcomes["time"].notna().all())

    @property
    def metric(self) -> str:
        """What the verdict rests on."""
        return "c_index" if self.timed else "auc"

    @property
    def hospital(self) -> pd.Series | None:
        """Each patient's hospital, if there are several."""
        return several_hospitals(self.groups)

    @cached_property
    def weights(self) -> dict[Key, Array]:
        """Each model's censoring weights; NaN if the status at the horizon cannot be estimated."""
        known = self.outcomes["outcome"].notna().to_numpy(dtype=float)
        if known.all() or self.horizon is None or not self.timed:
            return dict.fromkeys(self.verdicts, known)
        return {
            key: rbridge.call(
                "censoring_weights",
                **{name: self.outcomes[name] for name in ("time", "event", "competing")},
                at=self.horizon,
                score=log_odds(one.risk).mean(axis=0),
                hospital=self.hospital,
            )["weight"].to_numpy(dtype=float)
            for key, one in self.verdicts.items()
        }

    def rows(self, key: Key) -> pd.DataFrame:
        """One model's rows of `predictions.csv`, which are those of the first repeat."""
        one, fold = self.verdicts[key], None if self.fold is None else self.fold[0]
        rows = scored_rows(self.outcomes["outcome"], one.risk[0], one.threshold[0], fold)
        return rows.assign(weight=self.weights[key])

    def among(self, members: Array, key: Key) -> Self:
        """One model on the patients that `members` flags."""
        one = self.verdicts[key]
        return replace(
            self,
            outcomes=self.outcomes[members],
            verdicts={key: Verdicts(*(a[:, members] for a in (one.risk, one.threshold, one.cut)))},
            groups=self.groups[members],
            fold=None if self.fold is None else self.fold[:, members],
        )
