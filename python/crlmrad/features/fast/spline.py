"""Cubic B-spline interpolation on a regular grid (Unser, IEEE Signal Process Mag 1999).

It is linear and separable, so along each axis it is one banded matrix, which BLAS applies.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from crlmrad.imaging.masks import Box

_POLE = np.sqrt(3) - 2
# A voxel's weight falls by the pole at each step: from this far it is below float64's precision.
_REACH = 30
# ITK starts the recursion from this many voxels, where the pole's power passes 1e-10.
_HORIZON = 18
_BLOCK = 48


def cubic_spline(
    read: Callable[[Box], np.ndarray], shape: Sequence[int], positions: Sequence[np.ndarray]
) -> np.ndarray:
    """Interpolate an image of `shape`, mirrored at its edges, at ascending positions on each axis.

    `read` gives a box of the image, and is asked only for the part that matters.
    """
    near = [_near(at, size) for at, size in zip(positions, shape, strict=True)]
    along_z, along_y, along_x = (
        _bands(at - side.start, side.stop - side.start)
        for at, side in zip(positions, near, strict=True)
    )
    depth, height, width = (len(at) for at in positions)
    planes = np.empty((near[0].stop - near[0].start, height, width))
    rows = np.empty((height, near[2].stop - near[2].start))
    for z, plane in enumerate(planes, near[0].start):
        _apply(along_y, read((slice(z, z + 1), *near[1:]))[0], rows)
        _apply(along_x, rows.T, plane.T)
    values = np.empty((depth, height, width))
    _apply(along_z, planes.reshape(len(planes), -1), values.reshape(depth, -1))
    return values


def _near(positions: np.ndarray, size: int) -> slice:
    return slice(max(int(positions[0]) - _REACH, 0), min(int(positions[-1]) + _REACH + 2, size))


def _bands(positions: np.ndarray, size: int) -> list[tuple[slice, slice, np.ndarray]]:
    """The matrix from voxels to samples, as blocks of (samples, voxels, weights)."""
    knots = np.floor(positions)[:, None] + np.arange(-1, 3)
    distance = np.abs(positions[:, None] - knots)
    basis = np.where(distance < 1, 2 / 3 - distance**2 + distance**3 / 2, (2 - distance) ** 3 / 6)
    period = max(2 * size - 2, 1)
    mirrored = np.minimum(knots % period, -knots % period).astype(int)
    blocks = []
    for start in range(0, len(positions), _BLOCK):
        samples = slice(start, start + _BLOCK)
        voxels = _near(positions[samples], size)
        coefficients = _prefilter(size)[mirrored[samples], voxels]
        blocks.append((samples, voxels, np.einsum("sk,skv->sv", basis[samples], coefficients)))
    return blocks


def _apply(bands: list[tuple[slice, slice, np.ndarray]], x: np.ndarray, out: np.ndarray) -> None:
    for samples, voxels, weights in bands:
        np.matmul(weights, x[voxels], out=out[samples])


@lru_cache(maxsize=6)
def _prefilter(size: int) -> np.ndarray:
    """The matrix from a line of voxels to its spline coefficients."""
    if size == 1:
        return np.eye(1)
    z = _POLE
    c = np.eye(size) * (1 - z) * (1 - 1 / z)
    if size > _HORIZON:
        c[0] = z ** np.arange(_HORIZON) @ c[:_HORIZON]
    else:
        period = np.concatenate([c, c[-2:0:-1]])
        c[0] = z ** np.arange(len(period)) @ period / (1 - z ** len(period))
    for k in range(1, size):
        c[k] += z * c[k - 1]
    c[-1] = z / (z * z - 1) * (c[-1] + z * c[-2])
    for k in range(size - 2, -1, -1):
        c[k] = z * (c[k + 1] - c[k])
    return c
