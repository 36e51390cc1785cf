"""Laplacian of Gaussian, by Deriche's recursive filters (INRIA report 1893, 1993).

Like ITK's, each pass works in float64 and stores float32. Passes are in ITK's order, and none is
shared between the three derivatives: other rounding would move voxels across bin edges.
"""

from functools import lru_cache

import numpy as np
from numba import njit, uint64

from crlmrad.features.fast.region import Region

# For x >= 0 the kernel is the sum over two terms of Re(amplitude * exp(rate * x / sigma)).
# The constants are Farneback and Westin's (J Math Imaging Vis 2006), which ITK uses.
_RATES = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_GAUSSIAN = np.array([1.3530 - 1.8151j, -0.3531 - 0.0902j])
_SECOND_DERIVATIVE = np.array([-1.3563 - 5.2318j, 0.3446 + 2.2355j])
_ORDER = 4
# Not a power of two, at which the rows of a buffer would compete for the same cache lines.
_LANES = 112

Taps = tuple[float, ...]
Recursion = tuple[Taps, Taps, Taps]


def fits_laplacian(region: Region, sigma_mm: float) -> bool:
    """Whether the image is thick enough for the filter, by PyRadiomics' rule."""
    needed = np.maximum(np.ceil(sigma_mm / region.spacing) + 1, _ORDER)
    return bool((region.image.shape >= needed).all())


def laplacian_of_gaussian(region: Region, sigma_mm: float) -> np.ndarray:
    """sigma^2 times the Laplacian of the smoothed image, at the region's voxels."""
    voxels = np.flatnonzero(region.inside[region.box])
    total = np.zeros(len(voxels), np.float32)
    for axes in ((2, 1, 0), (1, 2, 0), (0, 2, 1)):
        image = region.image
        for axis in axes:
            recursion = _recursion(sigma_mm, region.spacing[axis], derivative=axis == axes[0])
            image = _filter_axis(image, axis, region.box[axis], recursion)
        total += image.take(voxels) / region.spacing[axes[0]] ** 2
    return total


@lru_cache(maxsize=64)
def _recursion(sigma_mm: float, spacing_mm: float, derivative: bool) -> Recursion:
    """Taps on the input going forward and going back, and the feedback taps of both."""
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
    return tuple(forward), tuple(backward), tuple(feedback[1:])


def _filter_axis(image: np.ndarray, axis: int, keep: slice, recursion: Recursion) -> np.ndarray:
    """Filter whole lines along `axis`, and return the part `keep` of each."""
    before, after = image.shape[:axis], image.shape[axis + 1 :]
    result = np.empty((*before, keep.stop - keep.start, *after), np.float32)
    groups = int(np.prod(before))
    _filter_lines(
        image.reshape(groups, image.shape[axis], -1),
        result.reshape(groups, result.shape[axis], -1),
        keep.start,
        *recursion,
    )
    return result


@njit(cache=True)
def _filter_lines(
    source: np.ndarray, result: np.ndarray, first: int, forward: Taps, back: Taps, feedback: Taps
) -> None:
    """Filter along the middle axis, `_LANES` lines side by side so that the loops vectorise."""
    groups, length, width = source.shape
    kept = result.shape[1]
    y, y_back = np.empty((_ORDER + length, _LANES)), np.empty((_ORDER + length, _LANES))
    # Lines along the image's last axis lie end to end in memory, and have to be transposed.
    end_to_end = width == 1
    transposed = np.empty((length, _LANES), source.dtype)
    x, stride = (transposed.ravel(), _LANES) if end_to_end else (source.ravel(), width)
    for group in range(0, groups, _LANES if end_to_end else 1):
        for column in range(0, width, _LANES):
            if end_to_end:
                start, lanes = 0, min(_LANES, groups - group)
                for lane in range(lanes):
                    for t in range(length):
                        transposed[t, lane] = source[uint64(group + lane), t, 0]
            else:
                start, lanes = group * length * width + column, min(_LANES, width - column)
            end = start + (length - 1) * stride
            _recurse(x, start, stride, 0, y[: _ORDER + first + kept], lanes, forward, feedback)
            # The way back lags by one voxel, so that the centre counts once.
            _recurse(x, end, -stride, 1, y_back[: _ORDER + length - first], lanes, back, feedback)
            for t in range(kept):
                i, j = uint64(_ORDER + first + t), uint64(_ORDER + length - 1 - first - t)
                if end_to_end:
                    for lane in range(lanes):
                        result[uint64(group + lane), t, 0] = y[i, lane] + y_back[j, lane]
                else:
                    for lane in range(lanes):
                        result[group, t, uint64(column + lane)] = y[i, lane] + y_back[j, lane]


@njit(cache=True, fastmath={"contract"})
def _recurse(
    x: np.ndarray,
    start: int,
    stride: int,
    lag: int,
    y: np.ndarray,
    lanes: int,
    taps: Taps,
    feedback: Taps,
) -> None:
    """y[t] = sum_k taps[k] x[t - lag - k] - feedback[k] y[t - 1 - k], for adjacent lines.

    The first line is x[start::stride]. The first `_ORDER` rows of `y` come before it, and are set
    as if its first value had gone on for ever.
    """
    gain = sum(taps) / (1 + sum(feedback))
    for t in range(_ORDER):
        for lane in range(lanes):
            y[t, lane] = x[uint64(start + lane)] * gain
    flat = y.ravel()
    for t in range(len(y) - _ORDER):
        row = (_ORDER + t) * _LANES
        for lane in range(lanes):
            total = 0.0
            for k in range(_ORDER - 1, -1, -1):
                total += taps[k] * x[uint64(start + max(t - lag - k, 0) * stride + lane)]
                total -= feedback[k] * flat[uint64(row + lane - (k + 1) * _LANES)]
            flat[uint64(row + lane)] = total
