"""One level of the stationary wavelet transform, on an image that repeats periodically.

Sums run in PyWavelets' order and precision, so values on a bin edge fall on the same side.
"""

from collections.abc import Iterator

import numpy as np
import pywt
from numba import njit, uint64

from crlmrad.features.fast.region import Region

Taps = tuple[float, ...]


def wavelet_bands(region: Region, wavelet: str) -> Iterator[tuple[str, np.ndarray]]:
    """The eight bands at the region's voxels, named by their filter along x, y and z; LLL last."""
    bank = pywt.Wavelet(wavelet)
    dtype = region.image.dtype
    filters = {"L": tuple(np.array(bank.dec_lo, dtype)), "H": tuple(np.array(bank.dec_hi, dtype))}
    image = _periodic_box(region, bank.dec_len)
    plane, row = image[0].size, image.shape[2]
    voxels = np.flatnonzero(np.pad(region.inside[region.box], (0, bank.dec_len - 1)))

    along_x, along_xy = np.zeros((2, image.size), dtype)
    for x in filters:
        _convolve(image.ravel(), filters[x], 1, along_x)
        for y in filters:
            _convolve(along_x, filters[y], row, along_xy)
            for z in filters:
                band = np.empty(len(voxels), dtype)
                _convolve_at(along_xy, filters[z], plane, voxels, band)
                if x + y + z == "LLL":
                    approximation = band
                else:
                    yield x + y + z, band
    yield "LLL", approximation


def _periodic_box(region: Region, length: int) -> np.ndarray:
    """The region's box, with all that a filter of `length` taps reads around it."""
    image = region.image
    for axis, (side, size) in enumerate(zip(region.box, image.shape, strict=True)):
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
