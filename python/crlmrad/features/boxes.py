"""Boxes of voxels, as slices in NumPy's z, y, x order."""

import numpy as np
import SimpleITK as sitk
from numpy.typing import ArrayLike

from crlmrad.imaging.masks import Box, Mask


def widen(box: Box, margin: ArrayLike, shape: tuple[int, ...]) -> Box:
    """The box with a margin of voxels on each side, as far as an array of `shape` allows."""
    return tuple(
        slice(max(side.start - int(extra), 0), min(side.stop + int(extra), size))
        for side, extra, size in zip(box, np.broadcast_to(margin, 3), shape, strict=True)
    )


def as_image(mask: Mask, image: sitk.Image) -> sitk.Image:
    """Zeros and ones under the image's own header, from which resampling lays out its grid."""
    whole = mask.within(np.zeros(3, int), np.array(image.GetSize()[::-1]))
    drawn = sitk.GetImageFromArray(whole.view(np.uint8))
    drawn.CopyInformation(image)
    return drawn
