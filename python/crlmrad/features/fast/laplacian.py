"""Laplacian of Gaussian, by Deriche's recursive filters (INRIA report 1893, 1993).

Like ITK's, each pass works in float64 and stores float32. Passes are in ITK's order, and none is
shared between the three derivatives: other rounding would move voxels across bin edges.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numba import njit, uint64

from crlmrad.features.fast.lanes import LANES, add, filled, load, multiply, multiply_add, store
from crlmrad.features.fast.region import Region

# For x >= 0 the kernel is the sum over two terms of Re(amplitude * exp(rate * x / sigma)).
# The constants are Farneback and Westin's (J Math Imaging Vis 2006), which ITK uses.
_RATES = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_GAUSSIAN = np.array([1.3530 - 1.8151j, -0.3531 - 0.0902j])
_SECOND_DERIVATIVE = np.array([-1.3563 - 5.2318j, 0.3446 + 2.2355j])
_ORDER = 4
# ITK's three derivatives, by the axis that is filtered last: the derivative's axis, then the other.
_PASSES = {0: ((2, 1), (1, 2)), 1: ((0, 2),)}


def fits_laplacian(region: Region, sigma_mm: float) -> bool:
    """Whether the image is thick enough for the filter, by PyRadiomics' rule."""
    needed = np.maximum(np.ceil(sigma_mm / region.spacing) + 1, _ORDER)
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
    blocks = _blocks(np.moveaxis(region.image, last, 0))
    inside = np.moveaxis(region.inside[box], last, 0)
    # The last pass needs only the lines that cross the region.
    crossing = inside.any(axis=0)
    lines = np.flatnonzero(crossing)
    within = np.empty((len(passes), len(blocks), *crossing.shape, LANES), np.float32)
    turned = np.empty((-(-len(lines) // LANES), len(blocks) * LANES, LANES), np.float32)
    across = np.empty((len(turned), len(inside), LANES), np.float32)
    group, lane = np.divmod(crossing.cumsum().reshape(crossing.shape) - 1, LANES)
    places = _places(region.inside[box], last, group * across[0].size + lane)

    for sigma_mm, total in zip(sigmas_mm, totals, strict=True):
        smoothing, derivative = (
            [_recursion(sigma_mm, mm, order) for mm in spacing] for order in (False, True)
        )
        for k, block in enumerate(blocks):
            for (first, second), result in zip(passes, within[:, k], strict=True):
                between = np.empty(_cut(block.shape, first, box[first]), np.float32)
                _filter(
                    _along(block, first),
                    _along(between, first),
                    box[first].start,
                    derivative[first],
                )
                _filter(
                    _along(between, second),
                    _along(result, second),
                    box[second].start,
                    smoothing[second],
                )
        for (first, _), planes in zip(passes, within, strict=True):
            _turn(planes.reshape(len(blocks), -1, LANES), lines, turned)
            _filter(turned, across, box[last].start, smoothing[last])
            _gather(across.ravel(), places, spacing[first] ** 2, total)


def _cut(shape: tuple[int, ...], axis: int, keep: slice) -> tuple[int, ...]:
    """A block's shape once only `keep` is left of the image's `axis`."""
    kept = keep.stop - keep.start
    return (shape[0], kept, LANES) if axis == 2 else (kept, *shape[1:])


def _along(block: np.ndarray, axis: int) -> np.ndarray:
    """A view of a block in which the image's `axis` is the middle one."""
    return block if axis == 2 else block.reshape(1, len(block), -1)


def _blocks(planes: np.ndarray) -> np.ndarray:
    """[block, row, column, lane]: eight planes side by side.

    The last plane is repeated to fill its block, as the filter itself continues a line.
    """
    blocks = np.empty((-(-len(planes) // LANES), *planes.shape[1:], LANES), planes.dtype)
    for k, block in enumerate(blocks):
        chosen = np.arange(k * LANES, (k + 1) * LANES).clip(max=len(planes) - 1)
        block[:] = planes[chosen].transpose(1, 2, 0)
    return blocks


@lru_cache(maxsize=256)
def _recursion(sigma_mm: float, spacing_mm: float, derivative: bool) -> np.ndarray:
    """Taps on the input going forward and going back, and the feedback taps of both.

    Then for each way the state that a line of ones leaves, as if its end had gone on for ever.
    """
    poles = np.exp(_RATES * spacing_mm / sigma_mm)

    def area(amplitudes: np.ndarray) -> float:
        return np.sum(amplitudes * (1 + poles) / (1 - poles)).real

    if derivative:
        # No response to a constant, and the response sigma^2 to x^2 / 2.
        amplitudes = _SECOND_DERIVATIVE - _GAUSSIAN * area(_SECOND_DERIVATIVE) / area(_GAUSSIAN)
        amplitudes *= sigma_mm**2 / np.sum(amplitudes * poles * (1 + poles) / (1 - poles) ** 3).real
    else:
        amplitudes = _GAUSSIAN / area(_GAUSSIAN)
    kernel = (poles ** np.arange(_ORDER + 1)[:, None] @ amplitudes).real
    feedback = np.poly([*poles, *poles.conj()]).real
    forward = np.convolve(kernel, feedback)[:_ORDER]
    backward = np.convolve(kernel[1:], feedback)[:_ORDER]
    inherited = [taps - feedback[1:] * taps.sum() / feedback.sum() for taps in (forward, backward)]
    steady = np.cumsum(np.fliplr(inherited), axis=1)[:, ::-1] - [forward, backward]
    return np.array([forward, backward, -feedback[1:], *steady])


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
def _turn(blocks: np.ndarray, lines: np.ndarray, turned: np.ndarray) -> None:
    """From [block, line, plane in block] to [group of eight `lines`, plane, line in group]."""
    for start in range(0, len(turned), 16):
        for block in range(len(blocks)):
            first = block * LANES
            for group in range(start, min(start + 16, len(turned))):
                for lane in range(LANES):
                    line = uint64(lines[min(group * LANES + lane, len(lines) - 1)])
                    for plane in range(LANES):
                        turned[uint64(group), uint64(first + plane), lane] = blocks[
                            block, line, plane
                        ]


@njit(cache=True, error_model="numpy")
def _gather(values: np.ndarray, places: np.ndarray, divisor: float, total: np.ndarray) -> None:
    for k in range(len(places)):
        total[k] += values[places[k]] / divisor


@njit(cache=True)
def _filter(source: np.ndarray, result: np.ndarray, first: int, taps: np.ndarray) -> None:
    """Filter along the middle axis, and keep as much as fits in `result` from `first` on."""
    groups, length, width = source.shape
    stop = first + result.shape[1]
    forward, back, feedback = _four(taps[0]), _four(taps[1]), _four(taps[2])
    ahead, behind = _four(taps[3]), _four(taps[4])
    onward = np.empty(stop * LANES)
    for group in range(groups):
        for column in range(0, width, LANES):
            start = group * length * width + column
            state = _times(load(source, start), ahead)
            for t in range(stop):
                y, state = _step(load(source, start + t * width), state, forward, feedback)
                store(onward, t * LANES, y)
            # The way back lags by one voxel, so that the centre counts once.
            x = load(source, start + (length - 1) * width)
            state, kept = _times(x, behind), group * (stop - first) * width + column
            for t in range(length - 1, first - 1, -1):
                y, state = _step(x, state, back, feedback)
                x = load(source, start + t * width)
                if t < stop:
                    store(result, kept + (t - first) * width, add(y, load(onward, t * LANES)))


@njit(inline="always")
def _four(row: np.ndarray) -> Any:
    return filled(row[0]), filled(row[1]), filled(row[2]), filled(row[3])


@njit(inline="always")
def _step(x: Any, state: Any, taps: Any, feedback: Any) -> Any:
    """y[t] = sum_k taps[k] x[t - k] + feedback[k] y[t - 1 - k], and what the next four inherit."""
    y = multiply_add(taps[0], x, state[0])
    return y, (
        multiply_add(feedback[0], y, multiply_add(taps[1], x, state[1])),
        multiply_add(feedback[1], y, multiply_add(taps[2], x, state[2])),
        multiply_add(feedback[2], y, multiply_add(taps[3], x, state[3])),
        multiply(feedback[3], y),
    )


@njit(inline="always")
def _times(x: Any, four: Any) -> Any:
    return multiply(x, four[0]), multiply(x, four[1]), multiply(x, four[2]), multiply(x, four[3])
