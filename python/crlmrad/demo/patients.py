"""Synthetic patients: a planted contrast, clinical data, and censored outcomes that follow both."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

LOG_HAZARD_PER_SD = 2.0
"""The planted effect. A lesion that is more mottled than its liver recurs, and kills, sooner."""
_LOG_HAZARD_PER_FONG_POINT = 0.3
_WEIBULL_SHAPE = 1.3


def draw_patients(prefix: str, n: int, rng: np.random.Generator) -> pd.DataFrame:
    """The clinical table of `n` patients, with the `contrast` (in SD) and their `lesions`."""

    def spread() -> np.ndarray:
        # Evenly spaced quantiles in random order: even a small cohort gets both outcomes.
        return (rng.permutation(n) + 0.5) / n

    contrast = ndtri(spread())
    lesions = 1 + (spread() > 0.55) + (spread() > 0.85)
    diameter_mm = 12 + 6 * spread()
    fong = rng.binomial(4, 0.4, n) + (lesions > 1)
    hazard = np.exp(LOG_HAZARD_PER_SD * contrast + _LOG_HAZARD_PER_FONG_POINT * (fong - 2))

    def months(scale: float) -> np.ndarray:
        return scale * (-np.log(spread()) / hazard) ** (1 / _WEIBULL_SHAPE)

    recurrence = 1 + months(32)
    death = recurrence + 1 + months(22)
    last_contact = 8 + 100 * spread() ** 0.75
    return pd.DataFrame(
        {
            "patient": [f"{prefix}{number:03d}" for number in range(1, n + 1)],
            "recurred": (recurrence <= last_contact).astype(int),
            "recurrence_months": np.minimum(recurrence, last_contact).round(1),
            "died": (death <= last_contact).astype(int),
            "survival_months": np.minimum(death, last_contact).round(1),
            "fong_score": np.where(spread() < 0.05, -999, fong),
            "bilobar_disease": ((lesions > 1) & (spread() < 0.7)).astype(int),
            "neoadjuvant_chemotherapy": np.where(spread() < 0.6, "yes", "no"),
            "largest_lesion_mm": diameter_mm.round(1),
            "contrast": contrast.round(4),
            "lesions": lesions,
        }
    )
