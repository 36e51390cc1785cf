import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

from crlmrad import extract_features
from crlmrad.features.stability import VARIANTS, changed_contour, features_by_contour, icc
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.regions import Regions
from features.scenes import ball, lesion, mask_on, scan, settings, tissue

# Shrout and Fleiss (Psychol Bull 1979), Table 2: six targets, four judges. ICC(2,1) is 0.29.
RATINGS = np.array(
    [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
)
FIRST_ORDER = {"featureClass": {"shape": ["VoxelVolume"], "firstorder": ["Mean", "Skewness"]}}


def icc_of(ratings):
    return icc([pd.DataFrame({"feature": row}) for row in ratings])["feature"]


def variants_of(image, inside):
    grid, mask = Grid.of(image), Mask.cropped(inside)
    changed = {name: grid.mask_image(changed_contour(mask, grid, name)) for name in VARIANTS[1:]}
    return {name: sitk.GetArrayFromImage(mask) == 1 for name, mask in changed.items()}


def perturbed_features(image, inside):
    mask = Mask.cropped(inside)
    regions = Regions(image, [mask], {"lmax": mask}, None, "", mask, ())
    return features_by_contour(regions, ["lmax"], settings(**FIRST_ORDER), "fast")["lmax"]


def test_icc_of_the_published_example():
    assert icc_of(RATINGS) == pytest.approx(0.29, abs=0.005)


@given(st.integers(0, 2**32 - 1), st.integers(3, 12), st.integers(2, 5))
def test_icc_is_the_share_of_variance_between_patients(seed, patients, variants):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(patients, variants)) + rng.normal(0, 2, (patients, 1))
    x += rng.normal(size=variants)
    # The components from covariances between variants, with no analysis of variance.
    covariance = np.cov(x.T)
    between = covariance[~np.eye(variants, dtype=bool)].mean()
    error = covariance.diagonal().mean() - between
    systematic = x.mean(axis=0).var(ddof=1) - error / patients
    assert icc_of(1e4 * x + 1e7) == pytest.approx(between / (between + error + systematic))


def test_icc_leaves_out_patients_with_gaps_and_is_missing_when_undefined():
    assert icc_of([*RATINGS, [1, np.nan, 50, 3]]) == icc_of(RATINGS)
    assert np.isnan(icc_of(np.full((5, 4), 0.1)))
    assert np.isnan(icc_of(RATINGS[:1]))


def test_contours_move_by_a_millimetre_and_not_across_thick_slices():
    image = scan(tissue((7, 30, 30)), (0.5, 0.5, 5))
    inside = np.zeros((7, 30, 30), bool)
    inside[2:5, 10:20, 10:20] = True
    changed = variants_of(image, inside)
    corners = {
        name: (np.argwhere(voxels).min(axis=0).tolist(), np.argwhere(voxels).max(axis=0).tolist())
        for name, voxels in changed.items()
    }
    assert corners == {
        "grown": ([2, 8, 8], [4, 21, 21]),
        "shrunk": ([2, 12, 12], [4, 17, 17]),
        "shifted_left": ([2, 10, 12], [4, 19, 21]),
        "shifted_anterior": ([2, 8, 10], [4, 17, 19]),
    }


def test_the_edge_of_the_scan_is_not_shrunk():
    image = scan(tissue((8, 12, 12)), (1, 1, 1))
    shrunk = variants_of(image, ball(image, 4, (0, 6, 6)))["shrunk"]
    assert shrunk[0, 6, 6] and not shrunk[4, 6, 6]


def test_each_row_holds_the_features_of_its_contour():
    image, mask = lesion()
    inside = sitk.GetArrayFromImage(mask) == 1
    table = perturbed_features(image, inside)
    assert tuple(table.index) == VARIANTS
    for name, variant in ({"original": inside} | variants_of(image, inside)).items():
        expected = extract_features(image, mask_on(image, variant), settings(**FIRST_ORDER))
        assert table.loc[name].equals(expected)
    volume = table["original_shape_VoxelVolume"]
    assert volume["shrunk"] < volume["original"] == volume["shifted_left"] < volume["grown"]


def test_a_contour_that_vanishes_gives_a_row_of_gaps():
    image, _ = lesion()
    table = perturbed_features(image, ball(image, 1.1))
    assert table.index[table.isna().any(axis=1)].tolist() == ["shrunk"]


def test_a_feature_that_tells_patients_apart_is_stable_and_noise_is_not():
    tables = []
    for patient in range(10):
        voxels = np.random.default_rng(patient).normal(10 * patient, 20, (9, 23, 20))
        image = scan(voxels)
        tables.append(perturbed_features(image, ball(image, 2)))
    found = icc(tables)
    assert found["original_firstorder_Mean"] > 0.9 > found["original_firstorder_Skewness"]
