"""Features of the grey level co-occurrence matrix (Haralick et al., 1973)."""

import numpy as np

from crlmrad.features.fast.summaries import EPSILON, entropy, mean_over_directions, variance

_ZERO_ROOT = 1e-6


def glcm_features(pairs: np.ndarray, levels: np.ndarray) -> dict[str, float]:
    """From symmetric counts[direction, i, j]; averaged over the directions that have a pair."""
    totals = pairs.sum(axis=(1, 2))
    p = pairs[totals > 0] / totals[totals > 0, None, None]
    i, top = levels.astype(float), levels[-1]

    p_level = p.sum(axis=2)
    independent = p_level[:, :, None] * p_level[:, None, :]
    mean, level_variance = p_level @ i, variance(p_level, i)
    deviation = i - mean[:, None]
    covariance = np.einsum("di,dij,dj->d", deviation, p, deviation)

    # The distributions of i + j and of k = |i - j|.
    sums, k = np.arange(2.0 * top + 1), np.arange(float(top))
    p_sum = _distribution(p, levels[:, None] + levels, len(sums))
    p_difference = _distribution(p, np.abs(levels[:, None] - levels), len(k))
    cluster = sums - 2 * mean[:, None]

    joint_entropy, level_entropy = entropy(p), entropy(p_level)
    information = entropy(independent) - joint_entropy
    # In a direction where rounding makes it negative, PyRadiomics leaves Imc2 out of the mean.
    defined_information = np.where(information < 0, np.nan, information)
    varies = level_variance > 0

    return mean_over_directions(
        {
            "Autocorrelation": p @ i @ i,
            "JointAverage": mean,
            "SumSquares": level_variance,
            "Correlation": np.where(varies, covariance / (level_variance + EPSILON), 1),
            "MaximumProbability": p.max(axis=(1, 2)),
            "JointEnergy": np.sum(p**2, axis=(1, 2)),
            "JointEntropy": joint_entropy,
            # The mean of i + j, its central moments and its entropy.
            "SumAverage": p_sum @ sums,
            "ClusterTendency": np.sum(p_sum * cluster**2, axis=1),
            "ClusterShade": np.sum(p_sum * cluster**2 * cluster, axis=1),
            "ClusterProminence": np.sum(p_sum * (cluster**2) ** 2, axis=1),
            "SumEntropy": entropy(p_sum),
            "DifferenceAverage": p_difference @ k,
            "DifferenceVariance": variance(p_difference, k),
            "DifferenceEntropy": entropy(p_difference),
            "Contrast": p_difference @ k**2,
            # Inverse difference and its moment, plain and normalised by the highest level.
            "Id": p_difference @ (1 / (1 + k)),
            "Idn": p_difference @ (1 / (1 + k / top)),
            "Idm": p_difference @ (1 / (1 + k**2)),
            "Idmn": p_difference @ (1 / (1 + (k / top) ** 2)),
            "InverseVariance": p_difference[:, 1:] @ k[1:] ** -2,
            # Informational measures of correlation, from the mutual information of i and j.
            "Imc1": -information / np.where(varies, level_entropy, np.inf),
            "Imc2": np.sqrt(1 - np.exp(-2 * defined_information)),
            "MCC": _maximal_correlation(p, independent),
        }
    )


def _distribution(p: np.ndarray, value: np.ndarray, size: int) -> np.ndarray:
    """In each direction, the probability of each whole value that the cells have."""
    return np.array([np.bincount(value.ravel(), one.ravel(), size) for one in p]).reshape(-1, size)


def _maximal_correlation(p: np.ndarray, independent: np.ndarray) -> np.ndarray:
    """The root of the second eigenvalue of Q(i, j) = sum_k p(i, k) p(j, k) / (p(i) p(k)).

    Q is similar to the square of the symmetric matrix below, which is quicker to decompose.
    """
    if p.shape[1] < 2:
        return np.ones(len(p))
    eigenvalues = np.linalg.eigvalsh(p / np.sqrt(independent + EPSILON))
    roots = np.sort(np.abs(eigenvalues))[:, -2]
    if (roots > _ZERO_ROOT).all():
        return roots
    # Where i and j are independent the eigenvalue is 0. If rounding makes it negative, PyRadiomics
    # leaves that direction out of the mean, and only Q itself, summed in order, rounds alike.
    q = sum(
        p[:, :, None, k] * p[:, None, :, k] / (independent[:, :, None, k] + EPSILON)
        for k in range(p.shape[1])
    )
    with np.errstate(invalid="ignore"):
        return np.sqrt(np.sort(np.linalg.eigvals(q))[:, -2]).real
