"""Features of the matrices that count groups of voxels by grey level i and size j.

The groups are runs (GLRLM), zones (GLSZM) or dependences (GLDM); the formulas are the same.
"""

import numpy as np

from crlmrad.features.fast.cells import Cells, blank_features, by_name, entropy, kernel, n_log_n
from crlmrad.features.names import SIZE_MATRIX_NAMES


def size_matrix_features(kind: str, cells: Cells, directions: int = 1) -> dict[str, np.ndarray]:
    """The features of the class `kind` in each sample, averaged over directions."""
    features = blank_features(SIZE_MATRIX_NAMES["glrlm"].values(), len(cells.starts) - 1)
    by_level, by_size = (np.zeros(side.max(initial=0) + 1) for side in (cells.i, cells.j))
    _measure(*cells, by_level, by_size, features)
    shared = by_name(features, directions)
    return {name: shared[formula] for name, formula in SIZE_MATRIX_NAMES[kind].items()}


@kernel
def _measure(
    starts: np.ndarray,
    levels: np.ndarray,
    sizes: np.ndarray,
    counts: np.ndarray,
    by_level: np.ndarray,
    by_size: np.ndarray,
    features: np.ndarray,
) -> None:
    """`by_level` and `by_size` are zeros, to hold one matrix's marginal counts at a time."""
    for m in range(len(features)):
        cells, feature = range(starts[m], starts[m + 1]), features[m]
        groups = 0
        level_sum = voxels = information = low = high = small = large = 0.0
        small_low = small_high = large_low = large_high = 0.0
        for c in cells:
            n, i, j = float(counts[c]), float(levels[c]), float(sizes[c])
            groups += counts[c]
            by_level[levels[c]] += n
            by_size[sizes[c]] += n
            level_sum += n * i
            voxels += n * j
            information += n_log_n(counts[c])
            # Emphases: the mean of a weight that favours low or high levels, small or large groups.
            if_low, if_high, if_small, if_large = 1 / i**2, i**2, n / j**2, n * j**2
            low += n * if_low
            high += n * if_high
            small += if_small
            large += if_large
            small_low += if_small * if_low
            small_high += if_small * if_high
            large_low += if_large * if_low
            large_high += if_large * if_high
        if not groups:
            continue
        share = 1 / groups
        level_squares = size_squares = level_variance = size_variance = 0.0
        for c in cells:
            n = float(counts[c])
            level_squares += n * by_level[levels[c]]
            size_squares += n * by_size[sizes[c]]
            level_variance += n * (levels[c] - level_sum * share) ** 2
            size_variance += n * (sizes[c] - voxels * share) ** 2
        for c in cells:
            by_level[levels[c]] = by_size[sizes[c]] = 0

        feature.low, feature.high = low * share, high * share
        feature.small, feature.large = small * share, large * share
        feature.small_low, feature.small_high = small_low * share, small_high * share
        feature.large_low, feature.large_high = large_low * share, large_high * share
        # Non-uniformities: the squared marginal counts, over the groups or their square.
        feature.level_non_uniformity = level_squares * share
        feature.level_non_uniformity_normalised = level_squares * share**2
        feature.size_non_uniformity = size_squares * share
        feature.size_non_uniformity_normalised = size_squares * share**2
        feature.level_variance = level_variance * share
        feature.size_variance = size_variance * share
        feature.entropy = entropy(information, groups)
        feature.percentage = groups / voxels
