"""A scan and a mask as the engines take them: in LPS, and on one grid."""

import numpy as np
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.features.parameters import Settings
from crlmrad.features.settings import Extraction
from crlmrad.imaging.geometry import as_labels, on_grid, to_lps
from crlmrad.imaging.masks import Mask


def usable_image(image: sitk.Image) -> sitk.Image:
    """The image in LPS, if features can be computed from it."""
    if image.GetDimension() != 3 or image.GetNumberOfComponentsPerPixel() != 1:
        raise InputError("Features need a 3-D image with one value in each voxel.")
    values = sitk.GetArrayViewFromImage(image)
    if values.dtype.kind == "f" and not np.isfinite(values.sum(dtype=float)):
        raise InputError("The image holds values that are not numbers. Export it again.")
    return to_lps(image)


def placed_mask(mask: sitk.Image | Mask, image: sitk.Image, extraction: Extraction) -> Mask:
    """The region that the settings choose from `mask`, on the grid of `image`."""
    if isinstance(mask, Mask):
        if not mask.count:
            raise InputError("The mask is empty. Check the segmentation.")
        return Mask.cropped(mask.voxels, mask.start)
    region = _select(mask, extraction.parameters.setting)
    if not region.IsSameImageGeometryAs(image, 0.0, 0.0):
        region = on_grid(region, image)
    return Mask.cropped(sitk.GetArrayViewFromImage(region))


def _select(mask: sitk.Image, settings: Settings) -> sitk.Image:
    """The voxels that hold the settings' label. A mask of one value, such as 255, is label 1."""
    channels = mask.GetNumberOfComponentsPerPixel()
    if mask.GetDimension() != 3 or settings.label_channel >= channels:
        raise InputError(f"The mask must be 3-D and have channel {settings.label_channel}.")
    values = sitk.GetArrayViewFromImage(mask)
    if channels > 1:
        values = values[..., settings.label_channel]
    if mask.GetPixelID() == sitk.sitkUInt8 and values.max() == settings.label == 1:
        return mask
    values = as_labels(values)
    inside = values == settings.label
    if not inside.any():
        inside = values != 0
        labels = np.unique(values[inside])
        if not labels.size:
            raise InputError("The mask is empty. Check the segmentation.")
        if labels.size > 1 or settings.label != 1:
            raise InputError(
                f"The mask holds {labels[:10].tolist()}, not label {settings.label}. Correct or "
                "remove `label` in the parameter file; a study's regions are always label 1."
            )
    region = sitk.GetImageFromArray(inside.view(np.uint8))
    region.CopyInformation(mask)
    return region
