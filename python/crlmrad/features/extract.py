"""Radiomic features of regions in a CT, by either engine."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.features.parameters import Settings
from crlmrad.features.reference import reference_measurer
from crlmrad.features.settings import Extraction, load_extraction
from crlmrad.imaging.geometry import as_labels, on_grid, to_lps
from crlmrad.imaging.masks import Mask


def extract_features(
    image: sitk.Image,
    mask: sitk.Image,
    extraction: str | Path | Extraction = "hounsfield",
    engine: str = "fast",
) -> pd.Series:
    """The features of one region, under PyRadiomics' names and in its order.

    `extraction` is `hounsfield`, `paper` or the path of a PyRadiomics parameter file. Settings
    that the fast engine lacks are run by PyRadiomics. The image is turned to LPS and the mask
    placed on its full grid, so values do not depend on how either was stored.
    """
    return extract_regions(image, {"region": mask}, extraction, engine)["region"].rename(None)


def extract_regions(
    image: sitk.Image,
    masks: Mapping[str, sitk.Image | Mask],
    extraction: str | Path | Extraction = "hounsfield",
    engine: str = "fast",
) -> dict[str, pd.Series]:
    """`extract_features` for several regions of one image, sharing the work on the whole scan."""
    measure = region_extractor(image, extraction, engine)
    return {name: measure(mask).rename(name) for name, mask in masks.items()}


def region_extractor(
    image: sitk.Image, extraction: str | Path | Extraction = "hounsfield", engine: str = "fast"
) -> Callable[[sitk.Image | Mask], pd.Series]:
    """A function from a region of `image` to its features, for any number of regions.

    A `Mask` must be on the grid of the image in LPS. It costs only as much as its own size.
    """
    settings = load_extraction(extraction)
    measurer = _fast_engine() if settings.engine_for(engine) == "fast" else reference_measurer
    image = usable_image(image)
    measure = measurer(image, settings)

    def features(mask: sitk.Image | Mask) -> pd.Series:
        values = measure(placed_mask(mask, image, settings))
        return pd.Series(values, dtype=float).rename_axis("feature")

    return features


def _fast_engine() -> Callable[..., Callable[[Mask], dict[str, float]]]:
    try:
        from crlmrad.features.fast.engine import fast_measurer
    except RuntimeError as error:
        # A fault of the installation, which must not be taken for one in a patient's images.
        raise ImportError(
            f"The fast engine cannot start ({error}). Set NUMBA_CACHE_DIR to a writable folder."
        ) from error
    return fast_measurer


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
