"""One level of the stationary wavelet transform, on an image that repeats periodically.

Sums run in PyWavelets' order and precision, so values on a bin edge fall on the same side.
"""

from itertools import product

import numpy as np
import pywt
from numba import njit, uint64

from crlmrad.features.fast.region import Region
from crlmrad.imaging.masks import Box

Taps = tuple[float, ...]

# The image is filtered this many planes at a time, which bounds memory and stays in the cache.
_SLAB = 24


def wavelet_bands(region: Region, wavelet: str) -> dict[str, np.ndarray]:
    """The eight bands at the region's voxels, named by their filter along x, y and z; LLL last."""
    bank = pywt.Wavelet(wavelet)
    dtype = region.image.dtype
    filters = {"L": tuple(np.array(bank.dec_lo, dtype)), "H": tuple(np.array(bank.dec_hi, dtype))}
    names = ["".join(letters) for letters in product(filters, repeat=3)]
    bands = {name: np.empty_like(region.values) for name in names[1:] + names[:1]}
    planes, done = region.box[0], 0
    for start in range(planes.start, planes.stop, _SLAB):
        slab = (slice(start, min(start + _SLAB, planes.stop)), *region.box[1:])
        image = _with_margin(region.image, slab, bank.dec_len)
        voxels = np.flatnonzero(np.pad(region.inside[slab], (0, bank.dec_len - 1)))
        along_x, along_xy = np.zeros((2, image.size), dtype)
        for x in filters:
            _convolve(image.ravel(), filters[x], 1, along_x)
            for y in filters:
                _convolve(along_x, filters[y], image.shape[2], along_xy)
                for z in filters:
                    _convolve_at(
                        along_xy, filters[z], image[0].size, voxels, bands[x + y + z][done:]
                    )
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
