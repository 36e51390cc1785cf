"""The fast engine against PyRadiomics on generated grids, regions and settings."""

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from crlmrad import InputError, extract_features
from features.scenes import (
    assert_engines_agree,
    ball,
    lesion,
    mask_on,
    needs_pyradiomics,
    scan,
    settings,
    tissue,
)

pytestmark = [needs_pyradiomics, pytest.mark.filterwarnings("ignore:::radiomics")]

seeds = st.integers(0, 2**32 - 1)
both_settings = pytest.mark.parametrize("extraction", ["hounsfield", "paper"])
FILTERS = {"Original": {}, "LoG": {"sigma": [1.5]}, "Wavelet": {}}
RESAMPLED = {"resampledPixelSpacing": [1.1, 1.1, 1.5]}


def random_scan(rng, oblique=False):
    shape = rng.integers((7, 15, 15), (12, 26, 26))
    spacing = (*rng.uniform(0.55, 1.2, 2), rng.choice([0.625, 1.0, 1.6, 2.0, 2.5, 5.0, 7.5]))
    direction = Rotation.from_rotvec(rng.uniform(-0.4, 0.4, 3)).as_matrix() if oblique else None
    return scan(tissue(shape, rng), spacing, direction)


@both_settings
@pytest.mark.parametrize("oblique", [False, True])
@examples(max_examples=3)
@given(seeds)
def test_odd_sizes_on_anisotropic_and_oblique_grids(extraction, oblique, seed):
    rng = np.random.default_rng(seed)
    image = random_scan(rng, oblique)
    inside = ball(image, rng.uniform(3, 8))
    ragged = inside & (rng.random(inside.shape) > 0.1)
    assert_engines_agree(image, mask_on(image, ragged), extraction)


@both_settings
@examples(max_examples=3)
@given(seeds)
def test_masks_at_the_edge_of_the_scan(extraction, seed):
    rng = np.random.default_rng(seed)
    image = random_scan(rng)
    corner = rng.integers(0, 2, 3) * (np.array(image.GetSize()[::-1]) - 1)
    assert_engines_agree(image, mask_on(image, ball(image, 8, corner)), extraction)


@both_settings
@examples(max_examples=4)
@given(seeds)
def test_tiny_lesions(extraction, seed):
    rng = np.random.default_rng(seed)
    image = random_scan(rng)
    inside = np.zeros(image.GetSize()[::-1], bool)
    inside[3 : 3 + rng.integers(1, 3), 6 : 6 + rng.integers(3, 5), 7:10] = True
    assert_engines_agree(image, mask_on(image, inside), extraction, noise=True)


@both_settings
@pytest.mark.parametrize(("hu", "flat_mm"), [(50, 4), (100, 14), (63, 99)])
def test_flat_regions(extraction, hu, flat_mm):
    image, mask = lesion()
    voxels = sitk.GetArrayFromImage(image)
    voxels[ball(image, flat_mm)] = hu
    voxels[0, 0, 0] = -1000
    found = assert_engines_agree(scan(voxels), mask, extraction, noise=True)
    assert found.exempt < found.features - 14


def test_flat_patch_of_zeros_in_a_normalised_scan():
    voxels = tissue((7, 24, 20))
    voxels[:, :19] = 0
    image = scan(voxels, (1, 1, 2.5))
    assert_engines_agree(image, mask_on(image, ball(image, 6, (4, 7, 12))), "paper", noise=True)


@examples(max_examples=15)
@given(seeds)
def test_percentiles_of_samples_mirrored_at_the_edge(seed):
    image = scan(tissue((6, 14, 14), seed), (0.9, 0.6, 2))
    extraction = settings(
        featureClass={"firstorder": None},
        setting={"resampledPixelSpacing": [1, 1, 1]},
        floor_hu=-1024,
    )
    assert_engines_agree(image, mask_on(image, ball(image, 3, (0, 7, 7))), extraction)


def test_a_direction_in_which_levels_are_independent():
    # Along a row, the pairs (low, low), (low, high) and (high, high) occur a^2, 2ab and b^2 times.
    for a, b in [(1, 2), (1, 3), (2, 3), (1, 4), (3, 4), (2, 5), (1, 6)]:
        pairs = [(0, 0)] * a**2 + [(0, 25)] * (2 * a * b) + [(25, 25)] * b**2
        voxels = np.pad(np.array([pairs], np.int16), 1, constant_values=-1)
        image = scan(voxels)
        assert_engines_agree(image, mask_on(image, voxels >= 0), settings())


@both_settings
@pytest.mark.parametrize("spacing", [(1, 1, 1), (1, 1, 3)])
def test_samples_on_the_centres_of_voxels(extraction, spacing):
    image = scan(tissue((9, 17, 18)), spacing)
    assert_engines_agree(image, mask_on(image, ball(image, 5)), extraction)


@examples(max_examples=40)
@given(seeds, st.floats(0.05, 1), st.integers(1, 9))
def test_shape_and_texture_of_scattered_voxels(seed, density, levels):
    rng = np.random.default_rng(seed)
    shape = rng.integers((1, 2, 3), 9)
    image = scan(rng.integers(0, levels, shape).astype(np.int16) * 25, rng.uniform(0.5, 3, 3))
    inside = rng.random(shape) < density
    inside[0, :2, :2], inside[-1, -1, -1] = True, False
    assert_engines_agree(image, mask_on(image, inside), settings())


@pytest.mark.parametrize(
    "setting",
    [
        {"binCount": 16},
        {"binCount": 1},
        {"binWidth": 3.7},
        {"gldm_a": 2, "voxelArrayShift": 300},
        {"normalize": True, "normalizeScale": 100, "removeOutliers": 1.5},
        {"resegmentRange": [40, 120]},
        {"resegmentRange": [60], "resegmentShape": True},
        {"resegmentRange": [-1, 1.5], "resegmentMode": "sigma"},
        {"resegmentRange": [0.3, 0.9], "resegmentMode": "relative"},
        {"interpolator": "sitkLinear"},
        {"interpolator": "sitkNearestNeighbor"},
        {"resampledPixelSpacing": [1.3, 1.3, 0]},
        {"padDistance": 0},
        {"resampledPixelSpacing": None},
        {"resampledPixelSpacing": None, "preCrop": True, "padDistance": 2},
    ],
    ids=str,
)
def test_each_setting_with_all_five_texture_classes(setting):
    filters = {name: FILTERS[name] for name in ("Original", "LoG")}
    extraction = settings(imageType=filters, setting=RESAMPLED | setting)
    assert assert_engines_agree(*lesion(), extraction).features == 14 + 2 * 93


@pytest.mark.parametrize(
    ("dtype", "wavelet"), [(np.int16, "haar"), (np.float32, "coif1"), (np.float64, "bior1.3")]
)
def test_pixel_types_and_settings_of_one_image_type(dtype, wavelet):
    image, mask = lesion()
    filters = FILTERS | {"Wavelet": {"wavelet": wavelet, "binCount": 12}}
    extraction = settings(imageType=filters, setting=RESAMPLED)
    assert_engines_agree(scan(sitk.GetArrayFromImage(image).astype(dtype)), mask, extraction)


@pytest.mark.parametrize("engine", ["fast", "pyradiomics"])
@pytest.mark.parametrize(
    ("voxels", "setting"),
    [
        (np.s_[4, 9, 9], {}),
        (np.s_[4, 9, 5:12], {}),
        (np.s_[4, 5:12, 5:12], {"minimumROIDimensions": 3}),
        (np.s_[3:5, 5:7, 5:7], {"minimumROISize": 8}),
        (np.s_[3:6, 5:12, 5:12], {"resegmentRange": [900]}),
    ],
)
def test_both_engines_refuse_the_same_small_regions(engine, voxels, setting):
    image, _ = lesion()
    inside = np.zeros(image.GetSize()[::-1], bool)
    inside[voxels] = True
    with pytest.raises(InputError, match="region"):
        extract_features(image, mask_on(image, inside), settings(setting=setting), engine)


def test_both_engines_leave_out_a_sigma_that_the_scan_is_too_thin_for():
    image = scan(tissue((5, 20, 20)), (0.8, 0.8, 0.9))
    found = assert_engines_agree(image, mask_on(image, ball(image, 4)), "hounsfield")
    assert found.features == 1246 - 88
