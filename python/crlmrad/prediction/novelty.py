"""Telling when a new patient is unlike the patients that a model learned from."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from crlmrad.models.preparation_steps import column_quantiles
from crlmrad.models.samples import Array

# One wild ratio among a thousand features must not decide alone.
_FURTHEST = 10
_USUAL_SHARE = 0.99
_IQR_OF_NORMAL = 1.349


@dataclass(frozen=True)
class Novelty:
    """Each raw feature's robust centre and spread, and how far 99% of discovery stays from them.

    Raw values are used because preparation clips away exactly what is looked for.
    """

    centre: Array
    spread: Array
    limit: float

    @classmethod
    def of(cls, discovery: pd.DataFrame) -> Self:
        """Summarise the discovery patients' raw values."""
        low, high = column_quantiles(discovery.to_numpy(dtype=float), 0.25, 0.75)
        spread = (high - low) / _IQR_OF_NORMAL
        tied = ~(spread > 0)
        spread[tied] = discovery.loc[:, tied].std().where(lambda sd: sd > 0, 1.0)
        summary = cls(np.nan_to_num((low + high) / 2), spread, np.inf)
        distance = summary.distance(discovery)
        # Three spreads is the least that is unusual, however tight the cohort was.
        least = 3 / np.sqrt(discovery.shape[1])
        return replace(summary, limit=max(float(np.quantile(distance, _USUAL_SHARE)), least))

    def distance(self, patients: pd.DataFrame) -> Array:
        """The root mean square of each row's robust z-scores; a gap counts as typical."""
        z = patients.to_numpy(dtype=float) - self.centre
        z /= self.spread
        z.clip(-_FURTHEST, _FURTHEST, out=z)
        z[np.isnan(z)] = 0
        return np.sqrt(np.square(z, out=z).mean(axis=1))
