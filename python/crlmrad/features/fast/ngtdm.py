"""Features of the neighbouring grey tone difference matrix (Amadasun and King, 1989)."""

import numpy as np

_COARSENESS_OF_FLAT_REGION = 1e6


def ngtdm_features(s: np.ndarray, levels: np.ndarray, counts: np.ndarray) -> dict[str, float]:
    """From each level's summed difference `s` from its neighbourhoods, and its voxel count."""
    voxels = counts.sum()
    p = counts / voxels
    gap = np.abs(np.subtract.outer(levels, levels))
    p_either = np.add.outer(p, p)
    level_pairs = len(levels) * (len(levels) - 1)
    return {
        "Coarseness": _quotient(1, p @ s, _COARSENESS_OF_FLAT_REGION),
        "Contrast": _quotient(p @ gap**2 @ p * s.sum() / voxels, level_pairs),
        "Busyness": _quotient(p @ s, np.abs(np.subtract.outer(levels * p, levels * p)).sum()),
        "Complexity": np.sum(gap * np.add.outer(p * s, p * s) / p_either) / voxels,
        "Strength": _quotient(np.sum(p_either * gap**2), s.sum()),
    }


def _quotient(numerator: float, denominator: float, undefined: float = 0.0) -> float:
    return numerator / denominator if denominator else undefined
