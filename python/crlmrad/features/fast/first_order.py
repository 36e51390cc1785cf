"""Features of the distribution of intensities."""

import numpy as np
from numba import njit

from crlmrad.features.fast.cells import Cells, blank_features, by_name, entropy, kernel, n_log_n
from crlmrad.features.names import FAST_FEATURES


def first_order_features(
    ordered: np.ndarray, histogram: Cells, shift: float, voxel_mm3: float
) -> dict[str, np.ndarray]:
    """From a row of ascending intensities for each sample, as many as its histogram counts.

    `shift` is added to the intensities before they are squared, so that none is negative.
    """
    features = blank_features(FAST_FEATURES["firstorder"], len(ordered))
    _measure(ordered, histogram.starts, histogram.counts, float(shift), voxel_mm3, features)
    return by_name(features)


@kernel
def _measure(
    ordered: np.ndarray,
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

        x = ordered[m, :n]
        p10, p90 = _quantile(x, 0.1), _quantile(x, 0.9)
        feature.Minimum, feature.Maximum, feature.Range = x[0], x[-1], x[-1] - x[0]
        feature["10Percentile"], feature["90Percentile"] = p10, p90
        feature.Median = _quantile(x, 0.5)
        feature.InterquartileRange = _quantile(x, 0.75) - _quantile(x, 0.25)

        mean, deviation, m2, m3, m4 = _moments(x)
        feature.Mean, feature.MeanAbsoluteDeviation, feature.Variance = mean, deviation, m2
        feature.Skewness = m3 / (m2 * np.sqrt(m2)) if m2 else 0.0
        # Not the excess: a normal distribution has 3.
        feature.Kurtosis = m4 / m2**2 if m2 else 0.0
        first, last = 0, n
        while x[first] < p10:
            first += 1
        while x[last - 1] > p90:
            last -= 1
        feature.RobustMeanAbsoluteDeviation = _moments(x[first:last])[1]

        mean_square = m2 + (mean + shift) ** 2
        feature.Energy, feature.TotalEnergy = mean_square * n, mean_square * n * voxel_mm3
        feature.RootMeanSquared = np.sqrt(mean_square)


@kernel
def _quantile(ordered: np.ndarray, share: float) -> float:
    """Linear between the two nearest ranks, and from the nearer one, as in NumPy."""
    rank = share * (len(ordered) - 1)
    below = int(rank)
    low, high, part = ordered[below], ordered[min(below + 1, len(ordered) - 1)], rank - below
    return low + (high - low) * part if part < 0.5 else high - (high - low) * (1 - part)


@njit(cache=True, error_model="numpy", fastmath={"reassoc"})
def _moments(x: np.ndarray) -> tuple[float, float, float, float, float]:
    """The mean, the mean absolute deviation, and the central moments of order 2 to 4."""
    n = len(x)
    total = absolute = m2 = m3 = m4 = 0.0
    for k in range(n):
        total += x[k]
    mean = total / n
    for k in range(n):
        deviation = x[k] - mean
        squared = deviation * deviation
        absolute += abs(deviation)
        m2 += squared
        m3 += squared * deviation
        m4 += squared * squared
    return mean, absolute / n, m2 / n, m3 / n, m4 / n
