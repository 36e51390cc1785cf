"""Will it transfer? Results by scanner and subgroup, and feature shift between cohorts."""

import numpy as np
import pandas as pd
from scipy import stats

from crlmrad.evaluation.intervals import delong

# With fewer events or non-events than this, an AUC says nothing and its interval is too narrow.
MIN_PER_CLASS = 5


def subgroup_auc(scored: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """One model's AUC at each level of each column of `groups`, which is indexed by patient."""
    rows = []
    for variable, levels in groups.items():
        for level, members in scored.groupby(scored["patient"].map(levels)):
            events = int(members["outcome"].sum())
            enough = min(events, len(members) - events) >= MIN_PER_CLASS
            interval = delong(members["outcome"], members["risk"]) if enough else [np.nan] * 3
            rows.append([variable, level, len(members), events, *interval])
    return pd.DataFrame(rows, columns=["variable", "level", "n", "events", "auc", "lower", "upper"])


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
