"""One level of the stationary wavelet transform, on an image that repeats periodically.

Sums run in PyWavelets' order and precision, so values on a bin edge fall on the same side.
"""

from collections.abc import Iterator

import numpy as np
import pywt
from numba import njit, uint64

from crlmrad.features.fast.region import Region
from crlmrad.features.names import WAVELET_BANDS
from crlmrad.imaging.masks import Box, Mask

Taps = tuple[float, ...]

# The image is filtered this many planes at a time, which bounds memory and stays in the cache.
_SLAB = 16


def wavelet_bands(region: Region, wavelet: str) -> Iterator[tuple[str, np.ndarray]]:
    """The eight bands at the region's voxels, named by their filter along x, y and z; LLL last."""
    bank = pywt.Wavelet(wavelet)
    dtype = region.image.dtype
    filters = {"L": tuple(np.array(bank.dec_lo, dtype)), "H": tuple(np.array(bank.dec_hi, dtype))}
    bands = {name: np.empty_like(region.values) for name in WAVELET_BANDS}
    planes, done = region.box[0], 0
    for start in range(planes.start, planes.stop, _SLAB):
        part = Mask.cropped(region.inside[start : start + _SLAB], np.array([start, 0, 0]))
        if not part.voxels.size:
            continue
        image = _with_margin(region.image, part.box, bank.dec_len)
        voxels = np.flatnonzero(np.pad(part.voxels, (0, bank.dec_len - 1)))
        after_x, after_y = np.empty((2, image.size), dtype)
        for x in filters:
            rows = _convolve(image.ravel(), filters[x], 1, after_x)
            for y in filters:
                smoothed = _convolve(rows, filters[y], image.shape[2], after_y)
                for z in filters:
                    _convolve_at(
                        smoothed, filters[z], image[0].size, voxels, bands[x + y + z][done:]
                    )
        done += len(voxels)
    for name in WAVELET_BANDS:
        yield name, bands.pop(name)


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
def _convolve(x: np.ndarray, taps: Taps, stride: int, out: np.ndarray) -> np.ndarray:
    """The part of `out` for which `x` has all that the filter reads."""
    size = len(x) - (len(taps) - 1) * stride
    for i in range(size):
        out[i] = _response(x, taps, stride, i)
    return out[:size]


@njit(cache=True)
def _convolve_at(x: np.ndarray, taps: Taps, stride: int, at: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(at)):
        out[i] = _response(x, taps, stride, at[i])
