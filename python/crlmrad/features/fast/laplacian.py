"""Laplacian of Gaussian.

Like ITK's, each pass works in float64 and stores float32. Passes are in ITK's order, and none is
shared between the three derivatives: other rounding would move voxels across bin edges.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit, uint64

from crlmrad.features.fast.deriche import ORDER, filter_lines, recursion
from crlmrad.features.fast.lanes import LANES
from crlmrad.features.fast.region import Region

# ITK's three derivatives, by the axis that is filtered last: the derivative's axis, then the other.
_PASSES = {0: ((2, 1), (1, 2)), 1: ((0, 2),)}
_GROUPS_AT_ONCE = 32


def fits_laplacian(region: Region, sigma_mm: float) -> bool:
    """Whether the image is thick enough for the filter, by PyRadiomics' rule."""
    needed = np.maximum(np.ceil(sigma_mm / region.spacing) + 1, ORDER)
    return bool((region.image.shape >= needed).all())


def laplacians_of_gaussian(region: Region, sigmas_mm: Sequence[float]) -> np.ndarray:
    """For each sigma, sigma^2 times the Laplacian of the smoothed image at the region's voxels."""
    totals = np.zeros((len(sigmas_mm), np.count_nonzero(region.inside)), np.float32)
    for last in _PASSES if sigmas_mm else ():
        _add_derivatives(region, sigmas_mm, last, totals)
    return totals


def _add_derivatives(
    region: Region, sigmas_mm: Sequence[float], last: int, totals: np.ndarray
) -> None:
    """Filter blocks of eight planes within those planes, which the cache holds, and then across."""
    box, spacing, passes = region.box, region.spacing, _PASSES[last]
    image, inside = np.ascontiguousarray(region.image), region.inside[box].copy()
    planes, *plane_shape = np.moveaxis(image, last, 0).shape
    blocks = -(-planes // LANES)
    block = np.empty((*plane_shape, LANES), image.dtype)
    # The last pass needs only the lines that cross the region, in groups of eight.
    crossing = inside.any(axis=last)
    lines = np.pad(np.flatnonzero(crossing), (0, -int(crossing.sum()) % LANES)).reshape(-1, LANES)
    within = np.empty((len(passes), blocks, *crossing.shape, LANES), np.float32)
    across = np.empty((len(lines), inside.shape[last], LANES), np.float32)
    group, lane = np.divmod(crossing.cumsum().reshape(crossing.shape) - 1, LANES)
    places = _places(inside, last, group * across[0].size + lane)

    for sigma_mm, total in zip(sigmas_mm, totals, strict=True):
        smoothing = [recursion(sigma_mm, mm, derivative=False) for mm in spacing]
        derivative = [recursion(sigma_mm, mm, derivative=True) for mm in spacing]
        for k in range(blocks):
            _interleave(image, last, k * LANES, block)
            for (first, second), result in zip(passes, within[:, k], strict=True):
                between = np.empty(_cut(block.shape, first, box[first]), np.float32)
                _filter(block, between, first, box[first], derivative[first])
                _filter(between, result, second, box[second], smoothing[second])
        for (first, _), filtered in zip(passes, within, strict=True):
            for start in range(0, len(lines), _GROUPS_AT_ONCE):
                some = slice(start, start + _GROUPS_AT_ONCE)
                turned = _turn(filtered.reshape(blocks, -1, LANES), lines[some])
                filter_lines(turned, across[some], box[last].start, smoothing[last])
            _gather(across.ravel(), places, spacing[first] ** 2, total)


def _cut(shape: tuple[int, ...], axis: int, keep: slice) -> tuple[int, ...]:
    """A block's shape once only `keep` is left of the image's `axis`."""
    kept = keep.stop - keep.start
    return (shape[0], kept, LANES) if axis == 2 else (kept, *shape[1:])


def _filter(
    block: np.ndarray, result: np.ndarray, axis: int, keep: slice, taps: np.ndarray
) -> None:
    """Filter a block along the image's `axis`: x is its columns, and the other its rows."""
    if axis != 2:
        block, result = block.reshape(1, len(block), -1), result.reshape(1, len(result), -1)
    filter_lines(block, result, keep.start, taps)


@njit(cache=True)
def _interleave(image: np.ndarray, axis: int, first: int, block: np.ndarray) -> None:
    """block[row, x, lane]: the planes across `axis` from `first` on, side by side.

    The last plane is repeated to fill its block, as the filter itself continues a line.
    """
    for row in range(len(block)):
        for lane in range(LANES):
            plane = min(first + lane, image.shape[axis] - 1)
            z, y = (plane, row) if axis == 0 else (row, plane)
            for x in range(image.shape[2]):
                block[row, x, lane] = image[uint64(z), uint64(y), x]


@njit(cache=True)
def _places(inside: np.ndarray, last: int, line_starts: np.ndarray) -> np.ndarray:
    """Where each voxel of the region lies in the result of the last pass."""
    places, k = np.empty(np.count_nonzero(inside) + 1, np.uint32), uint64(0)
    for z in range(inside.shape[0]):
        for y in range(inside.shape[1]):
            along, row = (z, y) if last == 0 else (y, z)
            for x in range(inside.shape[2]):
                places[k] = line_starts[row, x] + along * LANES
                k += uint64(inside[z, y, x])
    return places[:-1]


@njit(cache=True)
def _turn(blocks: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """From [block, line, plane in the block] to [group of `lines`, plane, line in the group]."""
    turned = np.empty((len(lines), len(blocks) * LANES, LANES), np.float32)
    source, result = blocks.reshape(-1), turned.reshape(-1)
    for block in range(len(blocks)):
        for group in range(len(lines)):
            to = (group * len(blocks) + block) * LANES * LANES
            for lane in range(LANES):
                start = (block * blocks.shape[1] + lines[group, lane]) * LANES
                for plane in range(LANES):
                    result[uint64(to + plane * LANES + lane)] = source[uint64(start + plane)]
    return turned


@njit(cache=True, error_model="numpy")
def _gather(values: np.ndarray, places: np.ndarray, divisor: float, total: np.ndarray) -> None:
    for k in range(len(places)):
        total[k] += values[places[k]] / divisor
