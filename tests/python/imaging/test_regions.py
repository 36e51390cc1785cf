import math
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from crlmrad import InputError
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.regions import background_of, save_regions
from imaging import phantoms as ph

TRUTH = ph.phantom()


def regions(folder, phantom):
    return ph.regions_of(ph.write_table(folder, phantom.ct, phantom.masks))


def block(*box):
    voxels = np.zeros((14, 37, 43), bool)
    voxels[tuple(slice(*side) for side in box)] = True
    return voxels


def only_lesion(voxels):
    return TRUTH.with_masks(Tumor_1=voxels, Tumor_2=None)


def with_values(change):
    return replace(TRUTH, ct=ph.like(TRUTH.ct, change(ph.array(TRUTH.ct))))


def in_muscle(phantom):
    return replace(phantom, ct=ph.like(phantom.ct, ph.array(phantom.ct).clip(-10)))


def test_volumes_and_means(tmp_path):
    found, hu = regions(tmp_path, TRUTH), ph.array(TRUTH.ct)
    background = ph.array(found.background) > 0
    assert found.lmax_ml == pytest.approx(TRUTH["Tumor_2"].sum() * 1.5 * 1.25 * 2.5 / 1000)
    assert found.background_ml == pytest.approx(background.sum() * 1.5 * 1.25 * 2.5 / 1000)
    assert found.lmax_mean_hu == pytest.approx(hu[TRUTH["Tumor_2"]].mean())
    assert found.background_mean_hu == pytest.approx(hu[background].mean())


@given(seed=st.integers(0, 9999), spacing=st.tuples(*[st.sampled_from([0.7, 1, 2.5, 5])] * 3))
def test_background_agrees_with_scipy_where_the_liver_meets_the_edge_of_the_scan(seed, spacing):
    tissue = np.random.default_rng(seed).random((9, 17, 21)) > 0.003
    tissue[0, 0, 0] = False
    grid = Grid(tissue.shape, np.zeros(3), np.diag(spacing))
    found = background_of(Mask.cropped(tissue), Mask.empty(), grid)
    expected = ndimage.distance_transform_edt(tissue, sampling=spacing) > 5
    np.testing.assert_array_equal(ph.array(grid.mask_image(found)), expected)


def test_a_voxel_exactly_at_the_margin_is_out_despite_rounding():
    liver = Mask(np.ones((5, 3, 3), bool), np.array([1, 0, 0]))
    grid = Grid((7, 3, 3), np.zeros(3), np.diag([5.000001, 1, 1]))
    assert background_of(liver, Mask.empty(), grid).count == 3 * 9


def test_a_segment_is_split_into_26_connected_parts(tmp_path):
    corner_to_corner = block((4, 7), (12, 16), (12, 16)) | block((7, 9), (16, 20), (16, 20))
    found = regions(tmp_path, only_lesion(corner_to_corner | block((5, 8), (20, 25), (22, 26))))
    np.testing.assert_array_equal(ph.array(found.lmax), corner_to_corner)
    assert found.lesion_count == 2


def test_touching_segments_stay_two_lesions_and_a_redrawn_one_counts_once(tmp_path):
    large, beside = block((5, 9), (12, 18), (12, 18)), block((5, 9), (12, 18), (18, 22))
    redrawn = block((5, 8), (13, 19), (12, 18))
    found = regions(tmp_path, TRUTH.with_masks(Tumor_1=redrawn, Tumor_2=large, Tumor_3=beside))
    np.testing.assert_array_equal(ph.array(found.lmax), large)
    assert found.lesion_count == 2
    assert "outlined twice" in found.warnings[0]


@pytest.mark.parametrize(
    ("phantom", "cause"),
    [
        (only_lesion(block((0, 0))), "No lesions found"),
        (TRUTH.with_masks(Liver=np.flip(TRUTH["Liver"], 2)), "mirrored left to right"),
        (only_lesion(block((6, 9), (14, 20), (32, 43))), "82% of the largest lesion is fat or air"),
        (only_lesion(block((6, 7), (15, 17), (15, 17))), "too small"),
        (only_lesion(block((1, 5), (30, 36), (36, 42))), "outside the liver"),
        (only_lesion(TRUTH["Liver"]).with_masks(Liver=TRUTH["Tumor_2"]), "covers the liver"),
        (TRUTH.with_masks(Tumor_2=ph.array(TRUTH.ct)), "not a mask"),
        (with_values(lambda hu: hu + 1024), "not Hounsfield"),
        (with_values(lambda hu: (hu - hu.mean()) / hu.std()), "not Hounsfield"),
        (with_values(lambda hu: hu.clip(0, 255).astype(np.uint8)), "not Hounsfield"),
        (with_values(lambda hu: np.where(hu < -1010, np.nan, hu)), "not numbers"),
    ],
)
def test_refusals(tmp_path, phantom, cause):
    with pytest.raises(InputError, match=cause):
        regions(tmp_path, phantom)


@pytest.mark.parametrize(
    ("phantom", "warning"),
    [
        (only_lesion(block((6, 8), (15, 18), (15, 18))), "only 18 voxels"),
        (only_lesion(block((6, 7), (10, 20), (10, 20))), "one slice"),
        (in_muscle(only_lesion(block((6, 9), (14, 20), (32, 43)))), "mostly outside"),
        (in_muscle(only_lesion(block((0, 9), (14, 20), (14, 20)))), "edge of the scan"),
        (TRUTH.with_masks(Tumor_3=block((1, 3), (32, 35), (38, 41))), "Smaller lesions outside"),
        (
            TRUTH.with_masks(Liver=TRUTH["Liver"] & ~block((6, 7))),
            "skips slices, which were interpolated",
        ),
        (TRUTH.with_masks(Liver=np.roll(TRUTH["Liver"], 1, 2)), "may be misplaced"),
        (with_values(lambda hu: hu + 60 * TRUTH["Tumor_2"]), "within 5 HU of the liver"),
        (with_values(lambda hu: hu.clip(0)), "no negative value"),
    ],
)
def test_warnings(tmp_path, phantom, warning):
    assert warning in " ".join(regions(tmp_path, phantom).warnings)


def test_no_background_left(tmp_path):
    found = regions(tmp_path, TRUTH.with_masks(Liver=TRUTH["Liver"] & block((7, 10))))
    assert (found.background, found.background_ml) == (None, 0)
    assert math.isnan(found.background_mean_hu)
    assert "No background" in " ".join(found.warnings)


def test_saved_regions_lie_on_the_ct(tmp_path):
    found = regions(tmp_path, ph.phantom(angles=(0.2, 0, 0.1)).stored("RAI"))
    save_regions(found, tmp_path / "out")
    ph.assert_same_image(sitk.ReadImage(tmp_path / "out/lmax.nii.gz"), found.lmax)
    ph.assert_same_image(sitk.ReadImage(tmp_path / "out/background.nii.gz"), found.background)
