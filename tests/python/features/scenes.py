"""Synthetic scans and masks, and the comparison of the two engines on them."""

import warnings

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage

from crlmrad.features import reference
from crlmrad.features.agreement import check_agreement
from crlmrad.features.settings import Extraction

needs_pyradiomics = pytest.mark.skipif(
    not reference.is_installed(), reason="PyRadiomics is not installed"
)


def settings(**sections):
    """The extraction of a parameter file with these sections."""
    return Extraction.from_dict({"name": "test.yaml", **sections})


def pyradiomics_extractor(path):
    """PyRadiomics reading a parameter file itself."""
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    # Its schema checker loads a module in a deprecated way.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        return RadiomicsFeatureExtractor(str(path))


def tissue(shape, seed=0):
    """Grainy soft tissue in whole Hounsfield units."""
    rng = np.random.default_rng(seed)
    patches = ndimage.gaussian_filter(rng.normal(size=shape), 1.5)
    return np.rint(70 + 250 * patches + rng.normal(0, 12, shape)).astype(np.int16)


def scan(voxels, spacing=(0.8, 0.7, 2.5), direction=None):
    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing(spacing)
    image.SetOrigin((-171.3, 42.9, -1203.5))
    if direction is not None:
        image.SetDirection(direction.ravel())
    return image


def mask_on(image, voxels):
    mask = sitk.GetImageFromArray(voxels.astype(np.uint8))
    mask.CopyInformation(image)
    return mask


def ball(image, radius_mm, centre=None):
    """The voxels within `radius_mm` of the (z, y, x) index `centre`, by default the middle."""
    shape, spacing = image.GetSize()[::-1], image.GetSpacing()[::-1]
    centre = np.array(shape) // 2 if centre is None else centre
    axes = np.ogrid[tuple(map(slice, shape))]
    squared = sum(((a - c) * s) ** 2 for a, c, s in zip(axes, centre, spacing, strict=True))
    return squared <= radius_mm**2


def lesion(seed=0):
    """A small scan with a round mask."""
    image = scan(tissue((9, 23, 20), seed))
    return image, mask_on(image, ball(image, 5.5))


def assert_engines_agree(image, mask, extraction, *, noise=False):
    """Only a scene that is said to hold rounding `noise` may have exempt features."""
    found = check_agreement(image, mask, extraction)
    assert found.disagreeing == ()
    assert found.max_relative_difference <= 1e-3
    assert found.share_within_1e5 >= 0.99
    assert noise or found.exempt == 0
    return found
