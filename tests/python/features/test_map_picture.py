"""One feature's map in one slice, and its picture over the CT."""

import io

import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image

from crlmrad import InputError, feature_maps
from crlmrad.features.maps.picture import can_map, colour_limits, map_png, map_slice
from crlmrad.features.settings import load_extraction
from features.scenes import ball, lesion, mask_on, scan, settings

HOUNSFIELD = load_extraction("hounsfield")
MEAN = "original_firstorder_Mean"


def test_which_features_have_a_map():
    assert can_map("wavelet-LLH_glcm_Idn", HOUNSFIELD)
    for feature in ("original_shape_Flatness", "original_ngtdm_Busyness", "lesion_count", "KRAS"):
        assert not can_map(feature, HOUNSFIELD)
    mixed = settings(imageType={"Original": {}, "Square": {}, "Wavelet": {"level": 2}})
    found = [can_map(f"{image}_glcm_Id", mixed) for image in ("original", "square", "wavelet-LLH")]
    assert found == [True, False, False]
    with pytest.raises(InputError, match="has no map"):
        map_slice(*lesion(), "original_shape_Flatness", HOUNSFIELD)


@pytest.mark.parametrize("feature", [MEAN, "log-sigma-2-0-mm-3D_glszm_ZoneEntropy"])
def test_a_slice_holds_the_values_of_the_whole_map(feature):
    shown = map_slice(*lesion(), feature, HOUNSFIELD).values
    whole = sitk.GetArrayFromImage(feature_maps(*lesion(), features=feature)[feature])
    shown = shown[np.isfinite(shown)]
    assert len(shown) == np.count_nonzero(whole, axis=(1, 2)).max()
    assert any(np.array_equal(plane[plane != 0], shown) for plane in whole)


def bright_ball(hu):
    """A ball on black that is brighter on the patient's left, and a mask of it."""
    empty = scan(np.zeros((12, 90, 70), np.int16))
    inside = ball(empty, 9, (6, 50, 30))
    image = scan(np.where(inside, hu + 60 * (np.arange(70) > 30), -200).astype(np.int16))
    return image, mask_on(image, inside)


def test_the_map_covers_the_lesion_and_two_patients_share_one_scale():
    slices = [map_slice(*bright_ball(hu), MEAN, HOUNSFIELD) for hu in (100, 300)]
    low, high = colour_limits(slices)
    assert low < 110 and high > 350
    pixels = np.asarray(Image.open(io.BytesIO(map_png(slices))).convert("RGB")).astype(int)
    first, second = pixels[:820, :820], pixels[:820, 836:1656]
    for panel in first, second:
        middle = panel[100:720, 100:720]
        coloured, lit = np.ptp(middle, axis=2) > 20, middle.sum(axis=2) > 60
        # Whatever is bright in the CT lies under the map, but for a blurred rim.
        assert coloured.sum() > 0.9 * lit.sum() > 50_000
        np.testing.assert_allclose(np.argwhere(lit & ~coloured).mean(axis=0), 310, atol=60)
    # Green rises along the whole scale, and the patient's left is on the right.
    greens = [panel[410, x, 1] for panel in (first, second) for x in (330, 490)]
    assert greens == sorted(set(greens))


def test_a_map_of_one_value_still_has_a_scale():
    one = map_slice(*lesion(), "original_firstorder_Uniformity", settings(setting={"binCount": 1}))
    low, high = colour_limits([one])
    assert low < 1 < high
    assert map_png([one], ["A title"]).startswith(b"\x89PNG")
