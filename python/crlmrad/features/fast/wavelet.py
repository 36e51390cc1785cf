"""One level of the stationary wavelet transform, on an image that repeats periodically.

Sums run in PyWavelets' order and precision, so values on a bin edge fall on the same side.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pywt
from numba import njit, uint64

from crlmrad.features.fast.region import Region
from crlmrad.imaging.masks import Box

Taps = tuple[float, ...]

# The image is filtered this many planes at a time, which bounds memory and stays in the cache.
_SLAB = 16


def wavelet_bands(region: Region, wavelet: str) -> Iterator[tuple[str, np.ndarray]]:
    """The eight bands at the region's voxels, named by their filter along x, y and z; LLL last."""
    bank = pywt.Wavelet(wavelet)
    dtype = region.image.dtype
    filters = {"L": tuple(np.array(bank.dec_lo, dtype)), "H": tuple(np.array(bank.dec_hi, dtype))}
    # Two bands at a time: all eight together would be the peak of a worker's memory.
    for x, y in product(filters, repeat=2):
        low, high = _filter(region, filters[x], filters[y], tuple(filters.values()))
        if x == y == "L":
            smooth = low
        else:
            yield f"{x}{y}L", low
        yield f"{x}{y}H", high
    yield "LLL", smooth


def _filter(region: Region, x: Taps, y: Taps, along_z: tuple[Taps, ...]) -> list[np.ndarray]:
    """The region's values after the filters `x` and `y`, and then each one of `along_z`."""
    bands = [np.empty_like(region.values) for _ in along_z]
    planes, done = region.box[0], 0
    for start in range(planes.start, planes.stop, _SLAB):
        slab = (slice(start, min(start + _SLAB, planes.stop)), *region.box[1:])
        image = _with_margin(region.image, slab, len(x))
        voxels = np.flatnonzero(np.pad(region.inside[slab], (0, len(x) - 1)))
        after_x, after_y = np.zeros((2, image.size), image.dtype)
        _convolve(image.ravel(), x, 1, after_x)
        _convolve(after_x, y, image.shape[2], after_y)
        for z, band in zip(along_z, bands, strict=True):
            _convolve_at(after_y, z, image[0].size, voxels, band[done:])
        done += len(voxels)
    return bands


def _with_margin(image: np.ndarray, box: Box, length: int) -> np.ndarray:
    """A box of the image, with all that a filter of `length` taps reads around it."""
    for axis, (side, size) in enumerate(zip(box, image.shape, strict=True)):
        start, stop = side.start - length // 2 + 1, side.stop + length // 2
        if start >= 0 and stop <= size:
            image = image[(slice(None),) * axis + (slice(start, stop),)]
        else:
            # An axis of odd size is first made even, by repeating its first voxel at its end.
            image = image.take(np.arange(start, stop) % (size + size % 2) % size, axis)
    return np.ascontiguousarray(image)


@njit(inline="always")
def _response(x: np.ndarray, taps: Taps, stride: int, start: int) -> float:
    last = len(taps) - 1
    total = taps[0] * x[uint64(start + last * stride)]
    for k in range(1, len(taps)):
        total += taps[k] * x[uint64(start + (last - k) * stride)]
    return total


@njit(cache=True)
def _convolve(x: np.ndarray, taps: Taps, stride: int, out: np.ndarray) -> None:
    for i in range(len(x) - (len(taps) - 1) * stride):
        out[i] = _response(x, taps, stride, i)


@njit(cache=True)
def _convolve_at(x: np.ndarray, taps: Taps, stride: int, at: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(at)):
        out[i] = _response(x, taps, stride, at[i])
