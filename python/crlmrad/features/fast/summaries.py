"""What the feature classes share."""

import numpy as np

# PyRadiomics adds this wherever it could divide by zero or take its logarithm.
EPSILON = np.spacing(1.0)


def entropy(p: np.ndarray) -> np.ndarray:
    """-sum p log2 p over all axes but the first."""
    p = p.reshape(len(p), np.prod(p.shape[1:]))
    return -np.sum(p * np.log2(p + EPSILON), axis=1)


def variance(p: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The variance of x under each row of probabilities."""
    return np.sum(p * (x - (p @ x)[:, None]) ** 2, axis=1)


def mean_over_directions(features: dict[str, np.ndarray]) -> dict[str, float]:
    """Each feature's mean over the directions in which it is defined; NaN if in none."""
    table = np.array(list(features.values()))
    with np.errstate(invalid="ignore"):
        means = np.nansum(table, axis=1) / np.sum(~np.isnan(table), axis=1)
    return dict(zip(features, means.tolist(), strict=True))
