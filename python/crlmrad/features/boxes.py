"""Boxes of voxels, as slices in NumPy's z, y, x order."""

import numpy as np
from numpy.typing import ArrayLike

Box = tuple[slice, ...]


def bounding_box(inside: np.ndarray) -> Box:
    """The smallest box that holds every non-zero voxel, of which there must be one."""
    z = np.flatnonzero(inside.max(axis=(1, 2)))
    shadow = inside[z[0] : z[-1] + 1].max(axis=0)
    y, x = np.flatnonzero(shadow.max(axis=1)), np.flatnonzero(shadow.max(axis=0))
    return tuple(slice(int(hit[0]), int(hit[-1]) + 1) for hit in (z, y, x))


def widen(box: Box, margin: ArrayLike, shape: tuple[int, ...]) -> Box:
    """The box with a margin of voxels on each side, as far as an array of `shape` allows."""
    return tuple(
        slice(max(side.start - int(extra), 0), min(side.stop + int(extra), size))
        for side, extra, size in zip(box, np.broadcast_to(margin, 3), shape, strict=True)
    )
