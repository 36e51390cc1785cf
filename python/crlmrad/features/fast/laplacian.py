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
_LANES = 32

Taps = tuple[float, ...]
Recursion = tuple[Taps, Taps, Taps]


def fits_laplacian(region: Region, sigma_mm: float) -> bool:
    """Whether the image is thick enough for the filter, by PyRadiomics' rule."""
    needed = np.maximum(np.ceil(sigma_mm / region.spacing) + 1, _ORDER)
    return bool((region.image.shape >= needed).all())


def laplacian_of_gaussian(region: Region, sigma_mm: float) -> np.ndarray:
    """sigma^2 times the Laplacian of the smoothed image, at the region's voxels."""
    inside = region.inside[region.box]
    total = np.zeros(len(region.values), np.float32)
    for axes in ((2, 1, 0), (1, 2, 0), (0, 2, 1)):
        image = region.image
        for axis in axes:
            recursion = _recursion(sigma_mm, region.spacing[axis], derivative=axis == axes[0])
            image = _filter_axis(image, axis, region.box[axis], recursion)
        total += image[inside] / region.spacing[axes[0]] ** 2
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


@njit(cache=True, fastmath={"contract"})
def _filter_lines(
    source: np.ndarray, result: np.ndarray, first: int, forward: Taps, back: Taps, feedback: Taps
) -> None:
    """Filter along the middle axis, `_LANES` lines side by side so that the loops vectorise."""
    groups, length, width = source.shape
    kept = result.shape[1]
    x = np.zeros((length + 2 * _ORDER, _LANES))
    ahead, behind = np.zeros_like(x), np.zeros_like(x)
    start = first + _ORDER
    # Lines along the last axis of the image have no neighbours in memory, and are transposed.
    for group in range(0, groups, _LANES if width == 1 else 1):
        for column in range(0, width, _LANES):
            if width == 1:
                lanes = min(_LANES, groups - group)
                for lane in range(lanes):
                    for t in range(length):
                        x[t + _ORDER, lane] = source[uint64(group + lane), t, 0]
            else:
                lanes = min(_LANES, width - column)
                for t in range(length):
                    for lane in range(lanes):
                        x[t + _ORDER, lane] = source[group, t, uint64(column + lane)]
            _recurse(x, ahead, behind, start, start + kept, forward, back, feedback)
            if width == 1:
                for lane in range(lanes):
                    for t in range(kept):
                        row = uint64(start + t)
                        result[uint64(group + lane), t, 0] = ahead[row, lane] + behind[row, lane]
            else:
                for t in range(kept):
                    row = uint64(start + t)
                    for lane in range(lanes):
                        result[group, t, uint64(column + lane)] = (
                            ahead[row, lane] + behind[row, lane]
                        )


@njit(cache=True, fastmath={"contract"})
def _recurse(
    x: np.ndarray,
    ahead: np.ndarray,
    behind: np.ndarray,
    start: int,
    stop: int,
    forward: Taps,
    back: Taps,
    feedback: Taps,
) -> None:
    """The two halves of the filter for rows `start` to `stop`; each line's ends go on for ever."""
    end = len(x) - _ORDER
    gain = 1 + sum(feedback)
    for k in range(_ORDER):
        for lane in range(_LANES):
            x[k, lane], x[end + k, lane] = x[_ORDER, lane], x[end - 1, lane]
            ahead[k, lane] = x[k, lane] * (sum(forward) / gain)
            behind[end + k, lane] = x[end + k, lane] * (sum(back) / gain)
    x, ahead, behind = x.ravel(), ahead.ravel(), behind.ravel()
    for i in range(_ORDER * _LANES, stop * _LANES):
        y = 0.0
        for k in range(_ORDER - 1, -1, -1):
            y += forward[k] * x[uint64(i - k * _LANES)]
            y -= feedback[k] * ahead[uint64(i - (k + 1) * _LANES)]
        ahead[uint64(i)] = y
    for i in range(end * _LANES - 1, start * _LANES - 1, -1):
        y = 0.0
        for k in range(_ORDER - 1, -1, -1):
            y += back[k] * x[uint64(i + (k + 1) * _LANES)]
            y -= feedback[k] * behind[uint64(i + (k + 1) * _LANES)]
        behind[uint64(i)] = y
