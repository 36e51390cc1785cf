"""Features of the grey level co-occurrence matrix (Haralick et al., 1973).

The matrix is symmetric, so its cells are given for i <= j, each with its number of pairs.
"""

import numpy as np
from numba import int64

from crlmrad.features.fast.cells import (
    EPSILON,
    Cells,
    blank_features,
    by_name,
    entropy,
    kernel,
    n_log_n,
)
from crlmrad.features.fast.maximal_correlation import maximal_correlations
from crlmrad.features.names import FAST_FEATURES

_ROUNDING_BITS = 1e-12


def glcm_features(
    pairs: Cells, directions: int, present: np.ndarray, with_mcc: bool = True
) -> dict[str, np.ndarray]:
    """Averaged over the directions that have a pair. `present` are the whole region's levels.

    MCC costs as much as all the rest, and is NaN unless it is asked for.
    """
    features = blank_features(FAST_FEATURES["glcm"], len(pairs.starts) - 1)
    _measure(*pairs, int(present[-1]), features)
    if with_mcc:
        features["MCC"] = maximal_correlations(pairs, present)
    return by_name(features, directions)


@kernel
def _measure(
    starts: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    counts: np.ndarray,
    top: int,
    features: np.ndarray,
) -> None:
    by_level, by_sum = np.zeros(top + 1, np.uint32), np.zeros(2 * top + 1, np.uint32)
    by_gap = np.zeros(top, np.uint32)
    for m in range(len(features)):
        cells, feature = range(starts[m], starts[m + 1]), features[m]
        pairs = level_sum = gap_sum = widest = 0
        for c in cells:
            n, i, j = counts[c], lower[c], upper[c]
            pairs += n
            level_sum += int64(n * (i + j))
            gap_sum += int64(n * (j - i))
            widest = max(widest, int64(j - i))
            by_level[i] += n
            by_level[j] += n
            by_sum[i + j] += n
            by_gap[j - i] += n
        if not pairs:
            continue
        share, mean, mean_gap = 1 / pairs, level_sum / (2 * pairs), gap_sum / pairs

        product = variance = covariance = tendency = shade = prominence = 0.0
        largest = energy = joint = of_levels = of_sums = 0.0
        for c in cells:
            n, i, j = counts[c], lower[c], upper[c]
            p, cluster = n * share, i + j - 2 * mean
            product += p * i * j
            variance += p * ((i - mean) ** 2 + (j - mean) ** 2) / 2
            covariance += p * (i - mean) * (j - mean)
            tendency += p * cluster**2
            shade += p * cluster**3
            prominence += p * cluster**4
            # A pair counts twice on the diagonal, and elsewhere once on each side of it.
            on_diagonal = int64(i == j)
            in_cell = n * (1 + on_diagonal)
            largest = max(largest, float(in_cell))
            energy += p * in_cell
            joint += n_log_n(in_cell) * (2 - on_diagonal)
            # Each marginal count is cleared as it is read, and so adds nothing a second time.
            of_sums += n_log_n(by_sum[i + j])
            by_sum[i + j] = 0
            for level in (i, j):
                of_levels += n_log_n(by_level[level])
                by_level[level] = 0
        feature.Autocorrelation, feature.JointAverage, feature.SumSquares = product, mean, variance
        feature.Correlation = covariance / (variance + EPSILON) if variance else 1.0
        feature.MaximumProbability, feature.JointEnergy = largest * share / 2, energy * share / 2
        feature.JointEntropy = entropy(joint, 2 * pairs)
        # The mean of i + j, its central moments and its entropy.
        feature.SumAverage, feature.SumEntropy = 2 * mean, entropy(of_sums, pairs)
        feature.ClusterTendency, feature.ClusterShade = tendency, shade
        feature.ClusterProminence = prominence

        # Informational measures of correlation, from the mutual information of i and j.
        level_entropy = entropy(of_levels, 2 * pairs)
        information = 2 * level_entropy - feature.JointEntropy if variance else 0.0
        if variance and information < _ROUNDING_BITS:
            information = _rounded_information(lower, upper, counts, starts[m], starts[m + 1])
        feature.Imc1 = -information / level_entropy if variance else 0.0
        feature.Imc2 = np.sqrt(1 - np.exp(-2 * information))

        # The distribution of k = |i - j|.
        spread = contrast = of_gaps = plain = normalised = moment = normalised_moment = 0.0
        inverse_variance = 0.0
        for k in range(widest + 1):
            p = by_gap[k] * share
            of_gaps += n_log_n(by_gap[k])
            by_gap[k] = 0
            spread += p * (k - mean_gap) ** 2
            contrast += p * k**2
            plain += p / (1 + k)
            normalised += p * top / (top + k)
            moment += p / (1 + k**2)
            normalised_moment += p * top**2 / (top**2 + k**2)
            inverse_variance += p / k**2 if k else 0.0
        feature.DifferenceAverage, feature.DifferenceVariance = mean_gap, spread
        feature.DifferenceEntropy, feature.Contrast = entropy(of_gaps, pairs), contrast
        # Inverse difference and its moment, plain and normalised by the highest level.
        feature.Id, feature.Idn = plain, normalised
        feature.Idm, feature.Idmn = moment, normalised_moment
        feature.InverseVariance = inverse_variance


@kernel
def _rounded_information(
    lower: np.ndarray, upper: np.ndarray, counts: np.ndarray, first: int, stop: int
) -> float:
    """What rounding leaves of a mutual information of 0, with the sums in PyRadiomics' order.

    Where that is negative Imc2 is undefined, and the direction is left out of its mean. Levels
    are often independent among the few pairs of a map's kernel.
    """
    least, most, pairs = int64(lower[first]), 0, 0
    for c in range(first, stop):
        least, most, pairs = min(least, lower[c]), max(most, upper[c]), pairs + counts[c]
    size = most - least + 1
    p, p_level = np.zeros((size, size)), np.zeros(size)
    for c in range(first, stop):
        p[lower[c] - least, upper[c] - least] += counts[c] / (2 * pairs)
        p[upper[c] - least, lower[c] - least] += counts[c] / (2 * pairs)
    for i in range(size):
        for j in range(size):
            p_level[i] += p[i, j]
    joint = independent = 0.0
    for i in range(size):
        for j in range(size):
            joint += p[i, j] * np.log2(p[i, j] + EPSILON)
            independent += p_level[i] * p_level[j] * np.log2(p_level[i] * p_level[j] + EPSILON)
    return joint - independent
