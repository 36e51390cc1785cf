"""Features of the distribution of intensities."""

from collections.abc import Callable

import numpy as np
from numba import njit

from crlmrad.features.fast.cells import Cells, blank_features, by_name, entropy, kernel, n_log_n
from crlmrad.features.names import FAST_FEATURES

_QUANTILES = np.array([0, 0.1, 0.25, 0.5, 0.75, 0.9, 1])


def first_order_features(
    values: np.ndarray,
    ranked: Callable[[np.ndarray], np.ndarray],
    histogram: Cells,
    shift: float,
    voxel_mm3: float,
) -> dict[str, np.ndarray]:
    """From a row of intensities for each sample, as many as its histogram counts.

    `ranked` gives the values of some ranks in each row. `shift` is added to the intensities before
    they are squared, so that none is negative.
    """
    last = np.add.reduceat(histogram.counts, histogram.starts[:-1], dtype=int)[:, None] - 1
    rank = last * _QUANTILES
    below = rank.astype(int)
    low, high = np.hsplit(ranked(np.hstack([below, np.minimum(below + 1, last)])), 2)
    # Linear between the two nearest ranks, and from the nearer one, as in NumPy.
    part, gap = rank - below, high - low
    quantiles = np.where(part < 0.5, low + gap * part, high - gap * (1 - part))

    features = blank_features(FAST_FEATURES["firstorder"], len(values))
    _measure(
        values, quantiles, histogram.starts, histogram.counts, float(shift), voxel_mm3, features
    )
    return by_name(features)


@kernel
def _measure(
    values: np.ndarray,
    quantiles: np.ndarray,
    starts: np.ndarray,
    counts: np.ndarray,
    shift: float,
    voxel_mm3: float,
    features: np.ndarray,
) -> None:
    for m in range(len(features)):
        feature = features[m]
        n, information, squares = 0, 0.0, 0.0
        for c in range(starts[m], starts[m + 1]):
            n += counts[c]
            information += n_log_n(counts[c])
            squares += float(counts[c]) ** 2
        # Of the grey levels, not the intensities.
        feature.Entropy, feature.Uniformity = entropy(information, n), squares / n / n

        least, p10, p25, median, p75, p90, most = quantiles[m]
        feature.Minimum, feature.Maximum, feature.Range = least, most, most - least
        feature["10Percentile"], feature["90Percentile"] = p10, p90
        feature.Median, feature.InterquartileRange = median, p75 - p25

        mean, deviation, m2, m3, m4 = _moments(values[m, :n], least, most)
        feature.Mean, feature.MeanAbsoluteDeviation, feature.Variance = mean, deviation, m2
        feature.Skewness = m3 / (m2 * np.sqrt(m2)) if m2 else 0.0
        # Not the excess: a normal distribution has 3.
        feature.Kurtosis = m4 / m2**2 if m2 else 0.0
        feature.RobustMeanAbsoluteDeviation = _moments(values[m, :n], p10, p90)[1]

        mean_square = m2 + (mean + shift) ** 2
        feature.Energy, feature.TotalEnergy = mean_square * n, mean_square * n * voxel_mm3
        feature.RootMeanSquared = np.sqrt(mean_square)


@njit(cache=True, error_model="numpy", fastmath={"reassoc"})
def _moments(x: np.ndarray, low: float, high: float) -> tuple[float, float, float, float, float]:
    """Of the values from low to high: the mean, mean absolute deviation and moments 2 to 4."""
    n = total = absolute = m2 = m3 = m4 = 0.0
    for k in range(len(x)):
        counts = np.float64((low <= x[k]) & (x[k] <= high))
        n += counts
        total += counts * x[k]
    mean = total / n
    for k in range(len(x)):
        deviation = (x[k] - mean) * np.float64((low <= x[k]) & (x[k] <= high))
        squared = deviation * deviation
        absolute += abs(deviation)
        m2 += squared
        m3 += squared * deviation
        m4 += squared * squared
    return mean, absolute / n, m2 / n, m3 / n, m4 / n
