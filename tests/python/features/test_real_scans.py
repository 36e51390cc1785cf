"""The fast engine against PyRadiomics on real CT."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

from crlmrad import extract_features, read_image, read_structures
from crlmrad.features.extract import extract_regions
from crlmrad.imaging.cases import find_cases
from crlmrad.imaging.regions import load_regions
from crlmrad.study.structures import Structures
from features.scenes import assert_engines_agree, ball, mask_on, needs_pyradiomics

both_settings = pytest.mark.parametrize("extraction", ["hounsfield", "paper"])


@pytest.fixture(scope="module")
def liver(reference_data):
    [case], _ = find_cases(reference_data / "liver/images.csv", Structures())
    return load_regions(case)


@pytest.fixture(scope="module")
def tcia(reference_data):
    """Twelve of the thick slices, and the half of each that holds the liver and some padding."""
    return read_image(reference_data / "tcia/CRLM-CT-1004")[:256, :320, 20:32]


@both_settings
def test_liver_gives_the_stored_values_of_pyradiomics(reference_data, liver, extraction):
    stored = pd.read_csv(reference_data / "liver/pyradiomics-3.1.0.csv", index_col="feature")
    masks = {"lmax": liver.lmax, "background": liver.background}
    for region, values in extract_regions(liver.image, masks, extraction).items():
        assert len(values) == 1246
        assert list(values.index) == list(stored.index)
        np.testing.assert_allclose(values, stored[f"{extraction}_{region}"], rtol=1e-6)


@needs_pyradiomics
@both_settings
def test_lesion_drawn_on_thick_slices(tcia, extraction):
    assert_engines_agree(tcia, mask_on(tcia, ball(tcia, 11, (6, 250, 140))), extraction)


@needs_pyradiomics
@both_settings
def test_mask_that_reaches_into_the_padding(tcia, extraction):
    inside = ball(tcia, 8, (6, 75, 75))
    assert 0.2 < np.mean(sitk.GetArrayViewFromImage(tcia)[inside] == -3024) < 0.8
    assert_engines_agree(tcia, mask_on(tcia, inside), extraction, noise=True)


@needs_pyradiomics
@both_settings
def test_pinnacle_contour(reference_data, extraction):
    image = read_image(reference_data / "pinnacle")
    node = read_structures(reference_data / "pinnacle", image)["LN_c40"]
    middle = (slice(160, 352), slice(160, 352))
    assert_engines_agree(image[middle], node[middle], extraction)


def test_padding_changes_no_feature_under_hounsfield(tcia):
    mask = mask_on(tcia, ball(tcia, 8, (6, 85, 85)))
    repadded = sitk.ChangeLabel(tcia, {-3024: -2000})
    assert extract_features(tcia, mask).equals(extract_features(repadded, mask))
    assert not extract_features(tcia, mask, "paper").equals(
        extract_features(repadded, mask, "paper")
    )
