"""Features of the matrices that count groups of voxels by grey level i and size j.

The groups are runs (GLRLM), zones (GLSZM) or dependences (GLDM); the formulas are the same.
"""

from typing import NamedTuple

import numpy as np

from crlmrad.features.fast.summaries import entropy, mean_over_directions, variance
from crlmrad.features.names import SIZE_MATRIX_NAMES


class SizeMatrix(NamedTuple):
    """counts[direction, level, size], and the size that each column stands for."""

    counts: np.ndarray
    sizes: np.ndarray


def size_matrix_features(kind: str, matrix: SizeMatrix, levels: np.ndarray) -> dict[str, float]:
    """The features of the class `kind`, averaged over directions."""
    i, j = levels.astype(float), matrix.sizes.astype(float)
    groups = matrix.counts.sum(axis=(1, 2))
    p = matrix.counts / groups[:, None, None]
    p_level, p_size = p.sum(axis=2), p.sum(axis=1)
    low, high, small, large = i**-2, i**2, j**-2, j**2
    level_uniformity, size_uniformity = np.sum(p_level**2, axis=1), np.sum(p_size**2, axis=1)
    shared = mean_over_directions(
        {
            # Emphases: the mean of a weight that favours low or high levels, small or large groups.
            "low": p_level @ low,
            "high": p_level @ high,
            "small": p_size @ small,
            "large": p_size @ large,
            "small_low": p @ small @ low,
            "small_high": p @ small @ high,
            "large_low": p @ large @ low,
            "large_high": p @ large @ high,
            # Non-uniformities: the squared marginal counts, over the groups or their square.
            "level_non_uniformity": level_uniformity * groups,
            "level_non_uniformity_normalised": level_uniformity,
            "size_non_uniformity": size_uniformity * groups,
            "size_non_uniformity_normalised": size_uniformity,
            "level_variance": variance(p_level, i),
            "size_variance": variance(p_size, j),
            "entropy": entropy(p),
            # Groups per voxel.
            "percentage": 1 / (p_size @ j),
        }
    )
    return {name: shared[formula] for name, formula in SIZE_MATRIX_NAMES[kind].items()}
