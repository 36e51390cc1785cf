"""Boxes of voxels, as slices in NumPy's z, y, x order."""

import numpy as np
from numpy.typing import ArrayLike

from crlmrad.imaging.masks import Box


def widen(box: Box, margin: ArrayLike, shape: tuple[int, ...]) -> Box:
    """The box with a margin of voxels on each side, as far as an array of `shape` allows."""
    return tuple(
        slice(max(side.start - int(extra), 0), min(side.stop + int(extra), size))
        for side, extra, size in zip(box, np.broadcast_to(margin, 3), shape, strict=True)
    )
