"""Discretisation: a region's intensities to grey levels 1, 2, 3..."""

from dataclasses import dataclass

import numpy as np
from numba import njit, uint64

from crlmrad.errors import InputError
from crlmrad.features.parameters import Settings

# A CT with metal in the region has about 500 at the default bin width.
MAX_LEVELS = 2048


@dataclass(frozen=True, eq=False)
class Levels:
    """A region's float64 values, their least and greatest, and the level of each of its voxels.

    `present` lists the levels that occur, and `counts` their voxels.
    """

    values: np.ndarray
    span: tuple[float, float]
    of_voxel: np.ndarray
    present: np.ndarray
    counts: np.ndarray


def discretise(values: np.ndarray, settings: Settings) -> Levels:
    """Level k holds the values from edge k - 1 up to, but without, edge k."""
    low, high = values.min(), values.max()
    edges = _edges(low, high, settings).astype(np.float64)
    values = values.astype(np.float64, copy=False)
    of_voxel, counts = _digitise(values, edges)
    occurs = np.flatnonzero(counts)
    return Levels(values, (float(low), float(high)), of_voxel, occurs + 1, counts[occurs])


def _edges(low: np.floating, high: np.floating, settings: Settings) -> np.ndarray:
    """Bins of fixed count span the values; those of fixed width have edges at its multiples."""
    width, count = settings.binWidth, settings.binCount
    levels = count or (high - low) / width
    if not levels <= MAX_LEVELS:
        raise InputError(
            f"The region would have {levels:,.0f} grey levels; the limit is {MAX_LEVELS:,}. Check "
            "that the image is in Hounsfield units, or choose wider bins."
        )
    if count is None:
        return np.arange(low - low % width, high + 2 * width, width)
    margin = 0.5 if low == high else 0
    edges = np.linspace(low - margin, high + margin, count + 1)
    edges[-1] += 1
    return edges


@njit(cache=True)
def _digitise(values: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """np.digitize for even bins: compute the bin, then let the edges settle any rounding."""
    bins = len(edges) - 1
    per_unit = (bins - 1) / (edges[-2] - edges[0]) if edges[-2] > edges[0] else 0.0
    levels, counts = np.empty(len(values), np.int16), np.zeros(bins, np.int64)
    for i, value in enumerate(values):
        k = max(min(int((value - edges[0]) * per_unit), bins - 1), 0)
        while k > 0 and value < edges[uint64(k)]:
            k -= 1
        while k < bins - 1 and value >= edges[uint64(k + 1)]:
            k += 1
        levels[i] = k + 1
        counts[uint64(k)] += 1
    return levels, counts
