"""Features of the distribution of a region's intensities."""

import numpy as np

from crlmrad.features.fast.levels import Levels
from crlmrad.features.fast.summaries import entropy


def first_order_features(levels: Levels, shift: float, voxel_mm3: float) -> dict[str, float]:
    """`shift` is added to the intensities before they are squared, so that none is negative."""
    x = levels.ordered
    n = len(x)
    p10, p25, median, p75, p90 = _quantiles(x, np.array([0.1, 0.25, 0.5, 0.75, 0.9]))
    mean = x.mean()
    deviation = x - mean
    squared = deviation * deviation
    m2, m3, m4 = squared.mean(), squared @ deviation / n, squared @ squared / n
    mean_square = m2 + (mean + shift) ** 2
    p = levels.counts / n
    return {
        "Minimum": x[0],
        "10Percentile": p10,
        "Median": median,
        "90Percentile": p90,
        "Maximum": x[-1],
        "InterquartileRange": p75 - p25,
        "Range": x[-1] - x[0],
        "Mean": mean,
        "Variance": m2,
        "Skewness": m3 / m2**1.5 if m2 else 0.0,
        # Not the excess: a normal distribution has 3.
        "Kurtosis": m4 / m2**2 if m2 else 0.0,
        "MeanAbsoluteDeviation": _mean_absolute_deviation(x),
        "RobustMeanAbsoluteDeviation": _mean_absolute_deviation(
            x[x.searchsorted(p10) : x.searchsorted(p90, "right")]
        ),
        "Energy": mean_square * n,
        "TotalEnergy": mean_square * n * voxel_mm3,
        "RootMeanSquared": np.sqrt(mean_square),
        # Of the grey levels, not the intensities.
        "Entropy": entropy(p[None])[0],
        "Uniformity": p @ p,
    }


def _quantiles(ordered: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Linear between the two nearest ranks, as in NumPy."""
    rank = shares * (len(ordered) - 1)
    below = rank.astype(int)
    return ordered[below] + (rank - below) * (ordered[below + 1] - ordered[below])


def _mean_absolute_deviation(ordered: np.ndarray) -> float:
    if not len(ordered):
        return np.nan
    mean = ordered.mean()
    # The deviations above the mean sum to those below it.
    return 2 * np.sum(mean - ordered[: ordered.searchsorted(mean)]) / len(ordered)
