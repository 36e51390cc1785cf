"""The `pyradiomics` engine, which is the reference for the fast one."""

import logging
import warnings
from collections.abc import Callable
from importlib.util import find_spec

import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.features.boxes import as_image
from crlmrad.features.settings import MASK_SETTINGS, Extraction
from crlmrad.imaging.masks import Mask

INSTALL_COMMAND = "crlmrad fetch pyradiomics"
# By default PyRadiomics holds the matrices of all voxels at once, which no memory is enough for.
_VOXEL_BATCH = 200


def is_installed() -> bool:
    """Whether PyRadiomics can be imported."""
    return find_spec("radiomics") is not None


def reference_measurer(
    image: sitk.Image, extraction: Extraction
) -> Callable[[Mask], dict[str, float]]:
    """A function from a mask on the image's grid to PyRadiomics' features of it."""
    execute = _executor(image, extraction)
    # Features from eigenvalues arrive as complex numbers, though they are real.
    return lambda mask: {name: float(value.real) for name, value in execute(mask).items()}


def reference_maps(image: sitk.Image, mask: Mask, extraction: Extraction) -> dict[str, sitk.Image]:
    """PyRadiomics' feature maps of a mask on the image's grid."""
    settings = extraction.parameters.voxelSetting
    # One kernel that lacks a direction costs its whole batch these two features.
    alone = {"MCC", "JointAverage"} & set(extraction.parameters.features.get("glcm", ()))
    batch = 1 if alone else settings.voxelBatch or _VOXEL_BATCH
    execute = _executor(image, extraction, **dict(settings) | {"voxelBatch": batch})
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return execute(mask, voxelBased=True)


def _executor(image: sitk.Image, extraction: Extraction, **more: object) -> Callable[..., dict]:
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
        **more,
    )
    extractor.enabledImagetypes = {
        name: own.model_dump(exclude_unset=True) for name, own in parameters.imageType.items()
    }
    extractor.enabledFeatures = parameters.features
    if extraction.floor_hu is not None:
        image = sitk.Clamp(image, sitk.sitkFloat64, lowerBound=extraction.floor_hu)

    def execute(mask: Mask, **options: bool) -> dict:
        try:
            return extractor.execute(image, as_image(mask, image), **options)
        except (ValueError, LookupError) as error:
            raise InputError(f"PyRadiomics cannot measure the region: {error}") from error

    return execute
