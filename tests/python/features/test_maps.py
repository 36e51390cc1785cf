"""Feature maps against PyRadiomics' own, and against the features of each kernel as a region."""

import json
import warnings

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from ruamel.yaml import YAML
from scipy.spatial.transform import Rotation

from crlmrad import InputError, extract_features, feature_maps, read_image
from crlmrad.features.maps import volumes
from crlmrad.features.settings import Extraction
from features.scenes import (
    ball,
    lesion,
    mask_on,
    needs_pyradiomics,
    pyradiomics_extractor,
    scan,
    settings,
    tissue,
)

pytestmark = pytest.mark.filterwarnings("ignore:::radiomics")

seeds = st.integers(0, 2**32 - 1)
RESAMPLED = {"resampledPixelSpacing": [1.2, 1.2, 1.5]}
LOG = {"LoG": {"sigma": [1.5]}}


def assert_maps_agree(folder, image, mask, **sections):
    """Both read the same parameter file. 99.9% of each map's voxels must be within 1e-4."""
    YAML().dump(sections, path := folder / "maps.yaml")
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        expected = pyradiomics_extractor(path).execute(image, mask, voxelBased=True)
    found = feature_maps(image, mask, path, jobs=2)
    assert list(found) == [name for name in expected if not name.startswith("diagnostics")]
    for name, made in found.items():
        assert made.IsSameImageGeometryAs(expected[name], 1e-9, 1e-9)
        values, right = (sitk.GetArrayViewFromImage(one) for one in (made, expected[name]))
        assert np.isfinite(right).any()
        assert np.isclose(values, right, 1e-4, 1e-6, equal_nan=True).mean() >= 0.999, name
    return found


@needs_pyradiomics
def test_every_class_on_every_filtered_image_of_a_real_tumour(tmp_path, reference_data):
    image = read_image(reference_data / "liver/ct.nrrd")
    tumour = sitk.GetArrayFromImage(read_image(reference_data / "liver/tumor-2.nrrd"))
    z, y, x = np.argwhere(tumour > 0).mean(axis=0).astype(int).tolist()
    image = image[x - 16 : x + 16, y - 16 : y + 16, z - 8 : z + 8]
    filters = {"Original": {}, **LOG, "Wavelet": {}}
    setting = {"resampledPixelSpacing": [1, 1, 1], "voxelArrayShift": 1000}
    mask = mask_on(image, ball(image, 4.5))
    assert len(assert_maps_agree(tmp_path, image, mask, imageType=filters, setting=setting)) == 930


@needs_pyradiomics
@pytest.mark.parametrize(
    "sections",
    [
        {"voxelSetting": {"kernelRadius": 2, "initValue": -7.5, "voxelBatch": 50}},
        {"voxelSetting": {"maskedKernel": False}, "imageType": LOG, "setting": RESAMPLED},
        {
            "voxelSetting": {"maskedKernel": False, "kernelRadius": 3},
            "imageType": {"Wavelet": {"binWidth": 150}},
            "featureClass": {"firstorder": None, "glszm": None},
        },
        {"voxelSetting": {"kernelRadius": 2, "initValue": "nan"}, "setting": {"force2D": True}},
        {"voxelSetting": {"voxelBatch": 1}, "setting": {"force2D": True, "force2Ddimension": 2}},
        {"setting": {"binCount": 6, "gldm_a": 1, "normalize": True, **RESAMPLED}},
        {
            "setting": {"binCount": 2},
            "voxelSetting": {"voxelBatch": 1},
            "featureClass": {"glcm": None},
        },
        {
            "setting": {"resegmentRange": [50, 120], "preCrop": True},
            "featureClass": {"gldm": None, "shape": None},
        },
        {"setting": {"distances": [2]}, "featureClass": {"glcm": ["Contrast"]}},
    ],
    ids=str,
)
def test_each_voxel_setting(tmp_path, sections):
    assert_maps_agree(tmp_path, *lesion(), **sections)


@needs_pyradiomics
def test_an_oblique_scan_with_the_mask_in_its_corner(tmp_path):
    direction = Rotation.from_rotvec([0.2, -0.1, 0.3]).as_matrix()
    image = scan(tissue((8, 16, 16)), direction=direction)
    mask = mask_on(image, ball(image, 6, (0, 15, 0)))
    assert_maps_agree(tmp_path, image, mask, setting=RESAMPLED, voxelSetting={"voxelBatch": 1})


@needs_pyradiomics
@examples(max_examples=8)
@given(seeds, st.floats(0.1, 1), st.integers(3, 12), st.integers(1, 2))
def test_scattered_voxels(tmp_path_factory, seed, density, levels, radius):
    rng = np.random.default_rng(seed)
    shape = rng.integers((1, 3, 3), 6)
    image = scan(rng.integers(0, levels, shape).astype(np.int16) * 25)
    inside = rng.random(shape) < density
    inside[0, :2, :2], inside[-1, -1, -1] = True, False
    # In a batch, one kernel that lacks a direction would spoil PyRadiomics' MCC for all.
    voxels = {"kernelRadius": radius, "voxelBatch": 1}
    folder, mask = tmp_path_factory.mktemp("maps"), mask_on(image, inside)
    assert_maps_agree(folder, image, mask, voxelSetting=voxels)


def test_a_kernel_that_covers_the_region_gives_the_regions_features():
    image = scan(tissue((9, 9, 9)), (1, 1, 1))
    mask = mask_on(image, ball(image, 2.3))
    extraction = settings(imageType={"Original": {}, **LOG}, voxelSetting={"kernelRadius": 4})
    whole, maps = extract_features(image, mask, extraction), feature_maps(image, mask, extraction)
    assert len(maps) == len(whole) - 14
    for name, made in maps.items():
        values = sitk.GetArrayViewFromImage(made)[ball(image, 2.3)]
        np.testing.assert_allclose(values, whole[name], rtol=1e-6, atol=1e-9, err_msg=name)


@needs_pyradiomics
def test_a_stray_voxel_does_not_blank_mcc_under_either_engine():
    image, _ = lesion()
    inside = ball(image, 4)
    inside[0, 0, 0] = True
    mask, glcm = mask_on(image, inside), {"glcm": ["MCC"]}
    # A setting of another image type, which only sends the work to PyRadiomics.
    fast, slow = (
        feature_maps(image, mask, settings(featureClass=glcm, setting=setting))["original_glcm_MCC"]
        for setting in ({}, {"lbp2DSamples": 4})
    )
    fast, slow = sitk.GetArrayFromImage(fast), sitk.GetArrayFromImage(slow)
    assert np.isnan(fast[0, 0, 0]) and np.count_nonzero(fast > 0.1) > 0.95 * inside.sum()
    np.testing.assert_allclose(fast, slow, rtol=1e-5)


def test_maps_depend_neither_on_storage_nor_on_threads_nor_on_the_choice():
    image, mask = lesion()
    every = feature_maps(image, mask, jobs=1)
    stored = sitk.DICOMOrient(image, "RAI"), sitk.DICOMOrient(mask * 255, "PSL")
    patterns = ["log-sigma-2*_glcm_MCC", "wavelet-HLH_*Entropy"]
    some = feature_maps(*stored, features=patterns, jobs=3)
    assert (len(every), len(some)) == (1232, 8)
    for name, made in some.items():
        assert made.IsSameImageGeometryAs(every[name], 1e-6, 1e-6)
        values, right = (sitk.GetArrayViewFromImage(one) for one in (made, every[name]))
        np.testing.assert_allclose(values, right, rtol=1e-5, atol=1e-7)


def test_what_cannot_be_mapped_is_refused(monkeypatch):
    image, mask = lesion()
    with pytest.raises(InputError, match="only shape features"):
        feature_maps(image, mask, settings(featureClass={"shape": None}))
    with pytest.raises(InputError, match="Shape features have none"):
        feature_maps(image, mask, features="original_shape_Sphericity")
    with pytest.raises(InputError, match="Did you mean 'original_glcm_Contrast'"):
        feature_maps(image, mask, features="original_glcm_contrast")
    with pytest.raises(InputError, match="mask is empty"):
        feature_maps(image, mask * 0)
    thin = scan(tissue((5, 20, 20)), (0.8, 0.8, 0.9))
    with pytest.raises(InputError, match="too thin"):
        feature_maps(thin, mask_on(thin, ball(thin, 4)), features="log-sigma-5*")
    monkeypatch.setattr(volumes, "MAX_HELD_BYTES", 1e6)
    with pytest.raises(InputError, match=r"1,232 maps.*Choose some with `features`"):
        feature_maps(image, mask)


def test_voxel_settings_change_no_region_and_survive_strict_json():
    extraction = settings(voxelSetting={"initValue": float("nan"), "kernelRadius": 3})
    saved = Extraction.from_dict(json.loads(json.dumps(extraction.as_dict(), allow_nan=False)))
    assert np.isnan(saved.parameters.voxelSetting.initValue)
    assert extract_features(*lesion(), saved).equals(extract_features(*lesion(), settings()))
