import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from skimage.measure import find_contours, points_in_poly

from crlmrad import InputError, read_structures
from crlmrad.imaging.dicom.polygons import fill_even_odd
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
        ([square(3, 6)], pixels(3, 6)),
        ([square(2.5, 9.5), square(6.5, 15.5)], pixels(3, 9) | pixels(7, 15)),
        ([square(2.5, 15.5), square(2.4, 15.6)[::-1], square(2.5, 14.5)], pixels(3, 15)),
        ([square(2.5, 20.5), square(6.5, 15.5), square(6.4, 15.6)], RING),
        ([square(0.5, 30.5), square(1.5, 29.5)], pixels(1, 30) & ~pixels(2, 29)),
    ],
    ids=[
        "hole",
        "keyhole",
        "island",
        "centres",
        "under a pixel",
        "stored twice",
        "on centres",
        "overlapping",
        "redrawn",
        "hole twice",
        "thin wall",
    ],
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


def through_centres(mask):
    """Contours along the outermost pixels of each piece and hole, as OpenCV's are."""
    return [
        ph.contour(mask, k, (line[:-1] - 1).round())
        for k, plane in enumerate(ph.array(mask))
        for line in find_contours(np.pad(plane, 1), 0.999, fully_connected="high")
    ]


@settings(max_examples=10)
@given(seed=st.integers(0, 9999), stored=st.sampled_from(["LPS", "RAI", "LIP"]))
def test_contours_through_centres_give_back_the_mask(tmp_path_factory, seed, stored):
    """Noise has holes, islands, lone pixels and lines one pixel wide."""
    truth = ph.phantom(shape=(8, 20, 23), spacing=(0.7421875, 0.9766, 2.5))
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(8, 20, 23)), 0.9)
    mask = ph.like(truth.ct, noise > -0.03)
    rois = {"roi": through_centres(sitk.DICOMOrient(mask, stored))}
    (path,) = ph.save(tmp_path_factory.mktemp("p"), ph.rtstruct(rois, ph.ct_slices(truth.ct)))
    ph.assert_same_image(read_structures(path, truth.ct)["roi"], mask)


@pytest.mark.parametrize(
    ("maker", "contours", "last"),
    [("Qurit", "auto", 6), ("Qurit", "edges", 5), ("ADAC", "auto", 5), ("ADAC", "centres", 6)],
)
def test_a_planning_system_means_the_polygon_and_a_user_can_say(tmp_path, maker, contours, last):
    file = ph.rtstruct({"roi": [ph.contour(TRUTH.ct, 4, square(3, 6))]}, ph.ct_slices(TRUTH.ct))
    file.Manufacturer = maker
    mask = read_structures(ph.save(tmp_path, file)[0], TRUTH.ct, contours=contours)["roi"]
    np.testing.assert_array_equal(ph.array(mask)[4], pixels(3, last))


def test_contours_marked_as_exclusive_do_cancel(tmp_path):
    squares = (square(2.5, 9.5), square(6.5, 15.5))
    rois = {"roi": [ph.contour(TRUTH.ct, 4, one, "CLOSEDPLANAR_XOR") for one in squares]}
    (path,) = ph.save(tmp_path, ph.rtstruct(rois, ph.ct_slices(TRUTH.ct)))
    mask = ph.array(read_structures(path, TRUTH.ct)["roi"])
    np.testing.assert_array_equal(mask[4], pixels(3, 9) ^ pixels(7, 15))
