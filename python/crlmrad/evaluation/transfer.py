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
    test = stats.ks_2samp(discovery[names], validation[names], nan_policy="omit")
    return pd.DataFrame(
        {
            "feature": names,
            "standardised_difference": ((validation.mean() - discovery.mean()) / spread)[names],
            "ks": test.statistic,
            "p": test.pvalue,
            "p_adjusted": stats.false_discovery_control(test.pvalue),
        }
    ).reset_index(drop=True)
