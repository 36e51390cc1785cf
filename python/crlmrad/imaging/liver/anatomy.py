"""Whether what the network outlined can be a liver.

It was trained only on scans that hold one, so in any other it outlines what looks most like one.
"""

import numpy as np
from scipy import ndimage

from crlmrad.imaging.liver.view import VOXEL_ML, VOXEL_MM

LEAST_LIVER_ML = 300
_LEAST_THICKNESS_MM = 36


def is_liver(mask: np.ndarray, hu: np.ndarray) -> bool:
    """`mask` is one piece, in the view `hu`."""
    if mask.sum() * VOXEL_ML < LEAST_LIVER_ML:
        return False
    return (
        2 * VOXEL_MM * ndimage.distance_transform_edt(np.pad(mask, 1)).max() >= _LEAST_THICKNESS_MM
    )
