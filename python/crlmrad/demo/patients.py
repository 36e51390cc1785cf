"""Synthetic patients: a planted contrast, clinical data, and censored outcomes that follow both."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

# Log hazard ratios, for recurrence and for death after it. They are far larger than real ones, so
# that 60 patients can show them. Fitted on so few, the clinical ones give a realistic C-index.
_PER_SD_OF_CONTRAST = 2.2
_PER_FONG_POINT = 1.4
_PER_DOUBLING_OF_DIAMETER = 3.0
_FOR_BILOBAR_DISEASE = 0.7
_WEIBULL_SHAPE = 1.3


def draw_patients(prefix: str, n: int, rng: np.random.Generator) -> pd.DataFrame:
    """The clinical table of `n` patients, with the `contrast` (in SD) and their `lesions`."""
    lesions = 1 + (_spread(n, rng) > 0.55) + (_spread(n, rng) > 0.85)
    patients = pd.DataFrame(
        {
            "patient": [f"{prefix}{number:03d}" for number in range(1, n + 1)],
            "age": (62 + 10 * ndtri(_spread(n, rng))).round().astype(int),
            "sex": np.where(_spread(n, rng) < 0.6, "male", "female"),
            "fong_score": rng.binomial(4, 0.4, n) + (lesions > 1),
            "bilobar_disease": ((lesions > 1) & (_spread(n, rng) < 0.7)).astype(int),
            "neoadjuvant_chemotherapy": np.where(_spread(n, rng) < 0.6, "yes", "no"),
            "largest_lesion_mm": (12 + 6 * _spread(n, rng)).round(1),
            "contrast": ndtri(_spread(n, rng)).round(4),
            "lesions": lesions,
        }
    )
    patients = patients.join(_outcomes(patients, rng))
    return patients.assign(fong_score=patients["fong_score"].mask(_spread(n, rng) < 0.05, -999))


def _outcomes(patients: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Recurrence and death. A few die of other causes first, which competes with recurrence."""
    n = len(patients)
    of_cancer = (
        _PER_SD_OF_CONTRAST * patients["contrast"]
        + _PER_FONG_POINT * (patients["fong_score"] - 2)
        + _PER_DOUBLING_OF_DIAMETER * np.log2(patients["largest_lesion_mm"] / 15)
        + _FOR_BILOBAR_DISEASE * patients["bilobar_disease"]
    )

    def months(scale: float, log_hazard: pd.Series) -> pd.Series:
        return 1 + scale * (-np.log(_spread(n, rng)) / np.exp(log_hazard)) ** (1 / _WEIBULL_SHAPE)

    recurrence = months(70, of_cancer)
    death = np.minimum(recurrence + months(45, of_cancer), months(220, (patients["age"] - 62) / 20))
    last_contact = np.minimum(death, 8 + 100 * _spread(n, rng) ** 0.75)
    return pd.DataFrame(
        {
            "recurred": (recurrence <= last_contact).astype(int),
            "recurrence_months": np.minimum(recurrence, last_contact).round(1),
            "died": (death <= last_contact).astype(int),
            "survival_months": last_contact.round(1),
        }
    )


def _spread(n: int, rng: np.random.Generator) -> np.ndarray:
    """Evenly spaced quantiles in random order, so that even a small cohort gets both outcomes."""
    return (rng.permutation(n) + 0.5) / n
