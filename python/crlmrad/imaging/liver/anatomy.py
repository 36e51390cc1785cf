"""Whether what the network outlined can be a liver.

It was trained only on scans that hold one, so it finds a liver in any other too: a chest muscle,
the brain, even half of a uniform cylinder. The figures in the comments are from three real livers.
"""

import numpy as np
from scipy import ndimage

from crlmrad.imaging.liver.view import VOXEL_ML, VOXEL_MM, body_in, enclosed_gas

_LEAST_ML = 300  # 1,300 to 1,900; a chest muscle had 114
_LEAST_THICKNESS_MM = 40  # 71 to 86; that muscle had 33
_LEAST_RIGHT_OF_CENTRE_MM = 10  # 50 to 58
_LEAST_GAS_ML = 30
_SURROUNDINGS_MM = 9
_BONE_HU, _MOST_BONE = 300, 0.08  # under 0.005; a head phantom had 0.22
_CONTRAST_HU, _LEAST_CONTRASTING = 30, 0.15


def can_hold_liver(hu: np.ndarray, body: np.ndarray) -> bool:
    """Is this a trunk? Any slab that holds liver also holds lung, stomach or bowel."""
    if body.sum() * VOXEL_ML < _LEAST_ML:
        return False
    return enclosed_gas(hu).sum() * VOXEL_ML >= _LEAST_GAS_ML


def is_liver(mask: np.ndarray, hu: np.ndarray) -> bool:
    """Is this one piece large and thick, on the right, with an edge, and not cased in bone?"""
    if mask.sum() * VOXEL_ML < _LEAST_ML:
        return False
    thickness_mm = 2 * VOXEL_MM * ndimage.distance_transform_edt(np.pad(mask, 1)).max()
    centre, own_centre = (ndimage.center_of_mass(part)[2] for part in (body_in(hu), mask))
    around = hu[ndimage.binary_dilation(mask, iterations=int(_SURROUNDINGS_MM / VOXEL_MM)) & ~mask]
    return bool(
        thickness_mm >= _LEAST_THICKNESS_MM
        and (centre - own_centre) * VOXEL_MM >= _LEAST_RIGHT_OF_CENTRE_MM
        and np.mean(abs(around - np.median(hu[mask])) > _CONTRAST_HU) >= _LEAST_CONTRASTING
        and np.mean(around > _BONE_HU) <= _MOST_BONE
    )
