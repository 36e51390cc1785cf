"""Radiomic features of regions in a CT, by either engine."""

from collections.abc import Callable, Mapping
from pathlib import Path

import pandas as pd
import SimpleITK as sitk

from crlmrad.features.placing import placed_mask, usable_image
from crlmrad.features.reference import reference_measurer
from crlmrad.features.settings import Extraction, load_extraction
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
