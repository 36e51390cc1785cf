import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import points_in_poly

from crlmrad import InputError, read_structures
from crlmrad.imaging.dicom.rtstruct import fill_even_odd
from imaging import phantoms as ph

TRUTH = ph.phantom()


def square(low, high):
    return [(low, low), (low, high), (high, high), (high, low)]


def pixels(low, high):
    inside = np.zeros((37, 43), bool)
    inside[low : high + 1, low : high + 1] = True
    return inside


RING = pixels(3, 20) & ~pixels(7, 15)
KEYHOLE = [*square(2.5, 20.5), (2.5, 2.5), *square(6.5, 15.5)[:1], *square(6.5, 15.5)[::-1]]


@pytest.mark.parametrize(
    ("polygons", "expected"),
    [
        ([square(2.5, 20.5), square(6.5, 15.5)], RING),
        ([KEYHOLE], RING),
        ([square(2.5, 20.5), square(6.5, 15.5), square(9.5, 11.5)], RING | pixels(10, 11)),
        ([square(2.1, 5.9), square(9.9, 12.1)], pixels(3, 5) | pixels(10, 12)),
        ([square(4.9, 5.1), square(8.2, 8.8), [(1, 1)]], pixels(5, 5)),
        ([square(2.5, 5.5)] * 2, pixels(3, 5)),
        ([square(3, 6)], pixels(3, 5)),
    ],
    ids=["hole", "keyhole", "island", "centres", "under a pixel", "stored twice", "on centres"],
)
def test_even_odd_fill(tmp_path, polygons, expected):
    contours = [ph.contour(TRUTH.ct, 4, polygon) for polygon in polygons]
    (path,) = ph.save(tmp_path, ph.rtstruct({"roi": contours}, ph.ct_slices(TRUTH.ct)))
    mask = ph.array(read_structures(path, TRUTH.ct)["roi"])
    np.testing.assert_array_equal(mask[4], expected)
    assert mask.sum() == expected.sum()


@given(seed=st.integers(0, 9999), corners=st.integers(3, 30))
def test_fill_agrees_with_scikit_image(seed, corners):
    polygon = np.random.default_rng(seed).uniform(-3, 25, (corners, 2))
    expected = points_in_poly(np.argwhere(np.ones((20, 23))), polygon).reshape(20, 23)
    np.testing.assert_array_equal(fill_even_odd([polygon], (20, 23)), expected)


def test_points_empty_rois_and_an_unused_couch_do_no_harm(tmp_path):
    rois = TRUTH.masks | {
        "Tumor_empty": [],
        "Isocentre": [ph.contour(TRUTH.ct, 4.4, [(5, 5)], "POINT")],
        "Line": [ph.contour(TRUTH.ct, 4, square(2.5, 9.5), "OPEN_PLANAR")],
        "Couch": [ph.contour(TRUTH.ct, 4, square(60, 90))],
    }
    slices = ph.ct_slices(TRUTH.ct)
    path = ph.save(tmp_path, ph.rtstruct(rois, slices), *slices)[0]
    regions = ph.regions_of(tmp_path)
    ph.assert_regions(regions, TRUTH)
    assert regions.warnings == ("The structure 'Tumor_empty' is empty.",)
    masks = read_structures(path, TRUTH.ct, ["Isocentre", "Line"])
    assert [ph.array(mask).sum() for mask in masks.values()] == [0, 0]
    with pytest.raises(InputError, match="outside the CT"):
        read_structures(path, TRUTH.ct)
