"""How far the features of a validation cohort lie from those of discovery."""

import numpy as np
import pandas as pd
from scipy import stats


def feature_shift(discovery: pd.DataFrame, validation: pd.DataFrame) -> pd.DataFrame:
    """How each raw feature differs in validation: in pooled SDs, and by Kolmogorov-Smirnov.

    A feature with fewer than two values in either cohort, or constant in both, is left out.
    """
    spread = np.sqrt((discovery.var() + validation.var()) / 2)
    names = spread.index[spread > 0]
    if names.empty:
        return pd.DataFrame()
    ks, p = _kolmogorov_smirnov(discovery[names].to_numpy(float), validation[names].to_numpy(float))
    return pd.DataFrame(
        {
            "feature": names,
            "standardised_difference": ((validation.mean() - discovery.mean()) / spread)[names],
            "ks": ks,
            "p": p,
            "p_adjusted": stats.false_discovery_control(p),
        }
    ).reset_index(drop=True)


def _kolmogorov_smirnov(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The statistic and p of each column. The exact p is slow, so it is found once for each gap."""
    tests: dict[tuple[int, int, int], tuple[float, float]] = {}
    found = []
    for columns in zip(first.T, second.T, strict=True):
        a, b = (np.sort(column[~np.isnan(column)]) for column in columns)
        both = np.r_[a, b]
        gap = len(b) * a.searchsorted(both, "right") - len(a) * b.searchsorted(both, "right")
        if (key := (len(a), len(b), np.abs(gap).max())) not in tests:
            tests[key] = tuple(stats.ks_2samp(a, b))
        found.append(tests[key])
    return np.transpose(found)
