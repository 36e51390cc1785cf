"""Each region's mask and features, against constructions that share no code with them."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from skimage.measure import marching_cubes

from crlmrad.features.burden import burden, diameter_mm
from crlmrad.features.patient import weighted_mean
from crlmrad.features.stability import with_contours
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.outline import Outline
from crlmrad.imaging.regions import Regions, rim_of
from crlmrad.study.structures import Structures
from extraction.disease import LESIONS, disease, write_cohort
from features.scenes import needs_pyradiomics
from pipeline.tiny_study import table

EVERY_SET = ["lmax", "ratio", "background", "rim", "lesions", "burden"]
REMNANT = Structures(others={"remnant": ["remnant"]})
FILTERED = """
imageType: {Original: {}, LoG: {sigma: [2.0]}}
featureClass: {shape: , firstorder: , glcm: [Contrast, Idm, JointEntropy], glrlm: , glszm: , gldm: }
setting: {normalize: true, normalizeScale: 100, resampledPixelSpacing: [1.5, 1.5, 1.5], binWidth: 9}
"""
SEEDS = st.integers(0, 9999)
SPACINGS = st.tuples(*[st.sampled_from([0.7, 1, 2.5, 5, 6])] * 3)


def regions_of(truth):
    lesions, liver = [Mask.cropped(one) for one in truth.lesions], Mask.cropped(truth.liver)
    masks = {"lmax": lesions[0], "rim": Mask.cropped(truth.rim)}
    return Regions(truth.image(truth.hu), lesions, masks, liver, "hand", union(lesions), ())


@needs_pyradiomics
def test_every_region_has_the_features_that_pyradiomics_gives_it(tmp_path, extract):
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    truth = disease()
    (write_cohort(tmp_path, {"P1": truth}) / "parameters.yaml").write_text(FILTERED)
    out = extract(tmp_path, regions=EVERY_SET, structures=REMNANT, save_regions=True)
    sections = YAML(typ="safe").load(FILTERED)
    extractor = RadiomicsFeatureExtractor(**sections["setting"])
    extractor.enabledImagetypes = sections["imageType"]
    extractor.enabledFeatures = sections["featureClass"]

    def expected(voxels):
        found = extractor.execute(truth.image(truth.hu), truth.image(voxels))
        return pd.Series({k: float(v.real) for k, v in found.items() if "diagnostics" not in k})

    each = pd.DataFrame([expected(lesion) for lesion in truth.lesions])
    voxels = [lesion.sum() for lesion in truth.lesions]
    masks = {"rim": truth.rim, "background": truth.background, "remnant": truth.remnant}
    known = {name: expected(mask) for name, mask in masks.items()} | {"lmax": each.iloc[0]}
    known["lesions"] = pd.Series(np.average(each, axis=0, weights=voxels), each.columns)
    together = table(out / "features.csv").iloc[0]
    for name, values in known.items():
        found = table(out / f"{name}.csv").set_index("patient").loc["P1"]
        assert list(found.index) == list(values.index)
        np.testing.assert_allclose(found, values, rtol=1e-5, equal_nan=False)
        assert together[f"{name}_" + found.index].tolist() == found.tolist()
    found = table(out / "each_lesion.csv")
    assert list(found.columns) == ["patient", "lesion", "volume_ml", *each.columns]
    assert found.lesion.tolist() == [1, 2, 3]
    np.testing.assert_allclose(found.volume_ml, np.multiply(voxels, 2 * 1.2 * 1.1 / 1000))
    np.testing.assert_allclose(found[each.columns], each, rtol=1e-5, equal_nan=False)

    masks["lesions"] = sum(number * one for number, one in enumerate(truth.lesions, start=1))
    for name, mask in masks.items():
        saved = sitk.ReadImage(out / f"regions/patient-P1/{name}.nii.gz")
        np.testing.assert_array_equal(sitk.GetArrayFromImage(saved), mask)


def test_volumes_and_burden_of_spheres(tmp_path, extract):
    spheres = [((22.1, 22.2, 22.3), 12.0), ((22.1, 22.2, 52.3), 6.0)]
    truth = disease(0, spheres, (90, 90, 130), (0.5, 0.5, 0.5), smaller_hu=-20)
    out = extract(write_cohort(tmp_path, {"P1": truth}), regions=["rim", "burden"])
    regions, found = (table(out / f"{name}.csv").iloc[0] for name in ("regions", "burden"))

    def ml(radius):
        return 4 / 3 * math.pi * radius**3 / 1000

    assert regions.lmax_ml == pytest.approx(ml(12), rel=0.005)
    # Measured from voxel centres, which lie just inside the sphere, the shell is a little thin.
    assert ml(16.75) - ml(12) < regions.rim_ml < ml(17) - ml(12)
    assert regions.total_lesion_ml == found.total_lesion_ml
    assert found.total_lesion_ml == pytest.approx(ml(12) + ml(6), rel=0.005)
    assert found.lesion_count == 2
    assert found.liver_share == pytest.approx((ml(12) + ml(6)) / (4.3 * 4.3 * 6.3), rel=0.005)
    assert found.largest_diameter_mm == pytest.approx(24, abs=0.5)
    assert found.tumour_burden_score == pytest.approx(math.sqrt(2.4**2 + 2**2), abs=0.04)
    assert found.spread_mm == pytest.approx(30, abs=0.1)
    assert found.spread_hu == pytest.approx(20, abs=0.5)
    assert not (out / "background.csv").exists()


@given(SEEDS, SPACINGS)
def test_the_rim_is_the_liver_within_5_mm_of_the_lesion(seed, spacing):
    random = np.random.default_rng(seed)
    lesion, other, liver = (random.random((7, 15, 19)) < share for share in (0.002, 0.1, 0.8))
    lesion[tuple(random.integers(0, 7, 3))] = True
    grid = Grid(lesion.shape, np.zeros(3), np.diag(spacing))
    found = rim_of(Mask.cropped(lesion), Mask.cropped(liver), Mask.cropped(lesion | other), grid)
    centres = np.indices(lesion.shape).reshape(3, -1).T * spacing
    near = KDTree(centres[lesion.ravel()]).query(centres)[0].reshape(lesion.shape) <= 5 + 1e-9
    expected = near & liver & ~lesion & ~other
    np.testing.assert_array_equal(sitk.GetArrayFromImage(grid.mask_image(found)), expected)


@given(SEEDS, SPACINGS)
def test_a_diameter_spans_the_lesions_mesh(seed, spacing):
    voxels = np.random.default_rng(seed).random((1 + seed % 4, 6, 5)) < 0.3
    voxels[0, 0, 0] = True
    vertices = marching_cubes(np.pad(voxels, 1), 0.5, spacing=spacing)[0]
    found = diameter_mm(Mask.cropped(voxels), np.array(spacing))
    assert found == pytest.approx(pdist(vertices).max())


@given(SEEDS, st.sampled_from([0, 0.01, 0.5, 1]))
def test_an_outline_comes_back_as_it_was_packed(seed, share):
    voxels = np.random.default_rng(seed).random((3, 7, 5)) < share
    image = disease(shape=(5, 7, 5)).image(voxels)
    unpacked = Outline.of(image).image()
    np.testing.assert_array_equal(sitk.GetArrayFromImage(unpacked), voxels)
    assert unpacked.IsSameImageGeometryAs(image)


def test_the_burden_is_the_same_whether_the_liver_holds_the_lesions_or_goes_round_them():
    truth = disease()
    around = replace(truth, liver=truth.tissue)
    assert burden(regions_of(around)).equals(burden(regions_of(truth)))


def test_a_lesion_without_a_value_has_no_weight_in_that_feature():
    values = pd.DataFrame({"a": [1.0, 5.0], "b": [2.0, np.nan], "c": np.nan})
    found = weighted_mean(values, pd.Series([3.0, 1.0]))
    np.testing.assert_array_equal(found, [2, 2, np.nan])


def test_lesions_too_small_to_measure_are_counted_and_not_averaged(tmp_path, extract):
    speck, line = np.zeros((2, *disease().hu.shape), bool)
    speck[20, 40, 10:12] = line[6, 40, 10:22] = True
    truth = disease()
    with_small = replace(truth, lesions=[*truth.lesions, speck, line])
    write_cohort(tmp_path, {"plain": truth, "small": with_small})
    out = extract(tmp_path, regions=["lesions"])
    plain, small = table(out / "lesions.csv").set_index("patient").to_numpy()
    assert plain.tolist() == small.tolist()
    regions = table(out / "regions.csv").set_index("patient")
    assert regions.lesion_count.to_dict() == {"plain": 3, "small": 5}
    assert "left out of the average: 2" in regions.warnings["small"]


@pytest.mark.parametrize("variant", ["grown", "shrunk", "shifted_left"])
def test_the_rim_follows_a_changed_lesion(variant):
    truth = disease(lesions=LESIONS[:2])
    changed = with_contours(regions_of(truth), ["lmax", "rim"], variant)
    lesions = [sitk.GetArrayFromImage(changed.grid.mask_image(one)) > 0 for one in changed.lesions]
    expected = replace(truth, lesions=lesions).rim
    found = sitk.GetArrayFromImage(changed.grid.mask_image(changed.masks["rim"]))
    np.testing.assert_array_equal(found, expected)
    assert (expected != truth.rim).any()
