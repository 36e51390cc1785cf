"""Features of the neighbouring grey tone difference matrix (Amadasun and King, 1989)."""

import numpy as np

from crlmrad.features.fast.cells import Cells, blank_features, by_name, kernel
from crlmrad.features.names import FAST_FEATURES

_COARSENESS_OF_FLAT_REGION = 1e6


def ngtdm_features(histogram: Cells, differences: np.ndarray) -> dict[str, np.ndarray]:
    """From each level's voxel count, and their summed difference from their neighbourhoods."""
    features = blank_features(FAST_FEATURES["ngtdm"], len(histogram.starts) - 1)
    _measure(histogram.starts, histogram.i, histogram.counts, differences, features)
    return by_name(features)


@kernel
def _measure(
    starts: np.ndarray, levels: np.ndarray, counts: np.ndarray, s: np.ndarray, features: np.ndarray
) -> None:
    p = np.empty(len(counts))
    for m in range(len(features)):
        cells, feature = range(starts[m], starts[m + 1]), features[m]
        voxels = total = weighted = 0.0
        for a in cells:
            voxels += counts[a]
        for a in cells:
            p[a] = counts[a] / voxels
            total += s[a]
            weighted += p[a] * s[a]
        contrast = change = complexity = strength = 0.0
        for a in cells:
            for b in cells:
                gap = abs(float(levels[a]) - float(levels[b]))
                contrast += p[a] * p[b] * gap**2
                change += abs(levels[a] * p[a] - levels[b] * p[b])
                complexity += gap * (p[a] * s[a] + p[b] * s[b]) / (p[a] + p[b])
                strength += (p[a] + p[b]) * gap**2
        present = float(starts[m + 1] - starts[m])
        feature.Coarseness = 1 / weighted if weighted else _COARSENESS_OF_FLAT_REGION
        feature.Contrast = _quotient(contrast * total / voxels, present * (present - 1))
        feature.Busyness = _quotient(weighted, change)
        feature.Complexity = complexity / voxels
        feature.Strength = _quotient(strength, total)


@kernel
def _quotient(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else 0.0
