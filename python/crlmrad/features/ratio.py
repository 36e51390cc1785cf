"""The RATIO feature set: each feature of the lesion over that of the background liver."""

import numpy as np
import pandas as pd


def ratio(lmax: pd.DataFrame, background: pd.DataFrame) -> pd.DataFrame:
    """L-MAX / L-BKG, matched by patient and feature name. What is not finite is missing.

    The result has the rows of `lmax` and, in its order, the features that both tables hold.
    """
    shared = lmax.columns.intersection(background.columns, sort=False)
    quotient = lmax[shared] / background.reindex(index=lmax.index, columns=shared)
    return quotient.replace([np.inf, -np.inf], np.nan)


def unstable_ratios(background: pd.DataFrame) -> pd.Series:
    """For each feature, whether its denominator changes sign between patients."""
    return (background.min() < 0) & (background.max() > 0)
