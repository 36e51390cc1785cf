"""The `pyradiomics` engine, which is the reference for the fast one."""

import logging
from importlib.util import find_spec

import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.features.settings import MASK_SETTINGS, Extraction

INSTALL_COMMAND = "pip install --no-build-isolation pyradiomics==3.0.1"


def is_installed() -> bool:
    """Whether PyRadiomics can be imported."""
    return find_spec("radiomics") is not None


def reference_features(
    image: sitk.Image, masks: list[sitk.Image], extraction: Extraction
) -> list[dict[str, float]]:
    """PyRadiomics' features of each 0/1 mask on the image's grid."""
    if not is_installed():
        reason = ", ".join(extraction.beyond_fast_engine()) or "The pyradiomics engine"
        raise InputError(f"{reason} needs PyRadiomics. Install it with `{INSTALL_COMMAND}`.")
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    # Its advice on redundant features would be repeated for every filtered image.
    logging.getLogger("radiomics.glcm").setLevel(logging.ERROR)
    parameters = extraction.parameters
    extractor = RadiomicsFeatureExtractor(
        **parameters.setting.model_dump(exclude={*MASK_SETTINGS, "additionalInfo"}),
        additionalInfo=False,
    )
    extractor.enabledImagetypes = {
        name: own.model_dump(exclude_unset=True) for name, own in parameters.imageType.items()
    }
    extractor.enabledFeatures = parameters.features
    if extraction.floor_hu is not None:
        image = sitk.Clamp(image, sitk.sitkFloat64, lowerBound=extraction.floor_hu)
    try:
        results = [extractor.execute(image, mask) for mask in masks]
    except (ValueError, LookupError) as error:
        raise InputError(f"PyRadiomics cannot measure the region: {error}") from error
    return [{name: float(value) for name, value in result.items()} for result in results]
