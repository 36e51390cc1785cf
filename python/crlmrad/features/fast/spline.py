"""Cubic B-spline interpolation on a regular grid (Unser, IEEE Signal Process Mag 1999).

Every sum is taken in ITK's order, so the values are ITK's to the last bit. That bit matters where
a sample gives back a stored value, as at a voxel's centre: it then lies on a bin's edge.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numba import njit

from crlmrad.features.fast.lanes import LANES, add, filled, load, multiply, store
from crlmrad.imaging.masks import Box

_POLE = np.sqrt(3) - 2
# A voxel's weight falls by the pole at each step. From this far it is 1e-23, which changes no
# rounding, so only the part of a scan around the samples is read.
_REACH = 40
# ITK starts the recursion from this many voxels, where the pole's power passes 1e-10.
_HORIZON = 18


def cubic_spline(
    read: Callable[[Box], np.ndarray], shape: Sequence[int], positions: Sequence[np.ndarray]
) -> np.ndarray:
    """Interpolate an image of `shape`, mirrored at its edges, at ascending positions on each axis.

    `read` gives a float64 copy of a box of the image.
    """
    knots, weights = zip(*map(_knots_and_weights, positions, shape, strict=True), strict=True)
    used = [slice(k.min(), k.max() + 1) for k in knots]
    coefficients = _coefficients(read, shape, used)
    planes, rows, columns = (k - side.start for k, side in zip(knots, used, strict=True))

    spare = (0, 0), (0, -len(positions[2]) % LANES)
    columns, along_x = np.pad(columns, spare), np.pad(weights[2], spare)

    @lru_cache(maxsize=4)
    def gathered(plane: int) -> np.ndarray:
        return coefficients[plane].take(columns, axis=1, mode="clip")

    values = np.empty([len(at) for at in positions])
    for out, four, along_z in zip(values, planes.T.tolist(), weights[0].T.copy(), strict=True):
        _evaluate(tuple(map(gathered, four)), rows, along_z, weights[1], along_x, out)
    return values


def _knots_and_weights(positions: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The four voxels around each position and the spline's weight on each: [4, position]."""
    # In single precision, as in ITK: a position a hair under a whole number goes with that number.
    below = np.floor(positions.astype(np.float32)).astype(int)
    t = positions - below
    last = 1 / 6 * t * t * t
    first = 1 / 6 + 0.5 * t * (t - 1) - last
    third = t + first - 2 * last
    knots, period = below + np.arange(-1, 3)[:, None], max(2 * size - 2, 1)
    mirrored = np.minimum(knots % period, -knots % period)
    return mirrored, np.array([first, 1 - first - third - last, third, last])


def _coefficients(
    read: Callable[[Box], np.ndarray], shape: Sequence[int], used: list[slice]
) -> np.ndarray:
    """The spline's coefficients in the box `used`: filtered along x, then y, then z."""
    near = [
        slice(max(side.start - _REACH, 0), min(side.stop + _REACH, size))
        for side, size in zip(used, shape, strict=True)
    ]
    z, y, x = (slice(a.start - b.start, a.stop - b.start) for a, b in zip(used, near, strict=True))
    planes = np.empty((near[0].stop - near[0].start, y.stop - y.start, x.stop - x.start))
    for index, plane in enumerate(planes, near[0].start):
        by_column = _prefilter(read((slice(index, index + 1), *near[1:]))[0].T.copy())
        plane[:] = _prefilter(by_column[x].T.copy())[y]
    _prefilter(planes.reshape(len(planes), -1))
    return planes[z]


@njit(cache=True)
def _prefilter(c: np.ndarray) -> np.ndarray:
    """Turn each column of voxels into coefficients, in place."""
    size, width = c.shape
    if size == 1:
        return c
    z = _POLE
    gain = (1 - z) * (1 - 1 / z)
    first, power = c[0] * gain, z
    if size > _HORIZON:
        for k in range(1, _HORIZON):
            _add(first, power, c[k], gain)
            power *= z
    else:
        back = z ** float(size - 1)
        _add(first, back, c[-1], gain)
        back *= back * (1 / z)
        for k in range(1, size - 1):
            _add(first, power + back, c[k], gain)
            power, back = power * z, back * (1 / z)
        first /= 1 - power * power
    for lane in range(width):
        c[0, lane] = first[lane]
    for k in range(1, size):
        row, before = c[k], c[k - 1]
        for lane in range(width):
            row[lane] = row[lane] * gain + z * before[lane]
    for lane in range(width):
        c[-1, lane] = z / (z * z - 1) * (z * c[-2, lane] + c[-1, lane])
    for k in range(size - 2, -1, -1):
        row, after = c[k], c[k + 1]
        for lane in range(width):
            row[lane] = z * (after[lane] - row[lane])
    return c


@njit(cache=True)
def _add(total: np.ndarray, weight: float, row: np.ndarray, gain: float) -> None:
    for lane in range(len(total)):
        total[lane] += weight * (row[lane] * gain)


@njit(cache=True)
def _evaluate(
    planes: tuple[np.ndarray, ...],
    rows: np.ndarray,
    along_z: np.ndarray,
    along_y: np.ndarray,
    along_x: np.ndarray,
    out: np.ndarray,
) -> None:
    """One plane of samples from four planes, whose [row, i, x] is the i-th knot of column x."""
    width = along_x.shape[1]
    lines = np.zeros((len(out), width))
    for k in range(4):
        plane, weight_z = planes[k], filled(along_z[k])
        for y in range(len(out)):
            for x in range(0, width, LANES):
                total = load(lines, y * width + x)
                for j in range(4):
                    for i in range(4):
                        weight = multiply(load(along_x, i * width + x), filled(along_y[j, y]))
                        knots = load(plane, (rows[j, y] * 4 + i) * width + x)
                        total = add(total, multiply(multiply(weight, weight_z), knots))
                store(lines, y * width + x, total)
    for y in range(len(out)):
        for x in range(out.shape[1]):
            out[y, x] = lines[y, x]
