"""Radiomic features of regions in a CT, by either engine."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.features.parameters import Settings
from crlmrad.features.reference import reference_features
from crlmrad.features.settings import Extraction, load_extraction
from crlmrad.imaging.geometry import as_labels, on_grid, to_lps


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
    masks: Mapping[str, sitk.Image],
    extraction: str | Path | Extraction = "hounsfield",
    engine: str = "fast",
) -> dict[str, pd.Series]:
    """`extract_features` for several regions of one image, sharing the work on the whole scan."""
    extraction = load_extraction(extraction)
    measure = _fast_engine() if extraction.engine_for(engine) == "fast" else reference_features
    image, regions = place_regions(image, masks.values(), extraction)
    results = measure(image, regions, extraction)
    return {
        name: pd.Series(values, dtype=float, name=name).rename_axis("feature")
        for name, values in zip(masks, results, strict=True)
    }


def _fast_engine() -> Callable[..., list[dict[str, float]]]:
    try:
        from crlmrad.features.fast.engine import fast_features
    except RuntimeError as error:
        # A fault of the installation, which must not be taken for one in a patient's images.
        raise ImportError(
            f"The fast engine cannot start ({error}). Set NUMBA_CACHE_DIR to a writable folder."
        ) from error
    return fast_features


def place_regions(
    image: sitk.Image, masks: Iterable[sitk.Image], extraction: Extraction
) -> tuple[sitk.Image, list[sitk.Image]]:
    """The image in LPS, and each mask's region as a 0/1 image on that grid."""
    if image.GetDimension() != 3 or image.GetNumberOfComponentsPerPixel() != 1:
        raise InputError("Features need a 3-D image with one value in each voxel.")
    values = sitk.GetArrayViewFromImage(image)
    if values.dtype.kind == "f" and not np.isfinite(values.sum(dtype=float)):
        raise InputError("The image holds values that are not numbers. Export it again.")
    image = to_lps(image)
    return image, [_place(_select(mask, extraction.parameters.setting), image) for mask in masks]


def _place(mask: sitk.Image, image: sitk.Image) -> sitk.Image:
    # Equal to the last bit, since the resampling grid is laid out from the mask's header.
    if mask.IsSameImageGeometryAs(image, 0.0, 0.0):
        return mask
    placed = on_grid(mask, image)
    placed.CopyInformation(image)
    return placed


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
