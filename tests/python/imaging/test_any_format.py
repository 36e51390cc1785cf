"""The same phantom in any format, orientation and slice order gives the same result."""

import itertools

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from crlmrad import extract_features
from crlmrad.imaging.geometry import on_grid
from imaging import phantoms as ph

FORMATS = [".nrrd", ".nii.gz", "SEG", "RTSTRUCT", "enhanced"]
orientations = st.sampled_from(
    [
        "".join(code)
        for axes in itertools.permutations(["LR", "PA", "SI"])
        for code in itertools.product(*axes)
    ]
)
seeds = st.integers(0, 999)
phantoms = st.builds(
    ph.phantom,
    seed=seeds,
    shape=st.tuples(st.integers(14, 16), st.integers(33, 37), st.integers(33, 37)),
    spacing=st.tuples(*(st.sampled_from(s) for s in ([1, 1.37], [1.25, 0.9766], [2.5, 5, 1.6]))),
    angles=st.sampled_from([(0, 0, 0), (0.2, 0, 0), (-0.1, 0.3, 0.25)]),
)


def written(folder, truth, form, of_ct, of_masks, seed):
    ct, masks = truth.stored(of_ct).ct, truth.stored(of_masks).masks
    if form.startswith("."):
        return ph.write_table(folder, ct, masks, form)
    order = np.random.default_rng(seed).permutation(ct.GetDepth())
    slices = [ph.enhanced_ct(ct, order)] if form == "enhanced" else ph.ct_slices(ct)
    for one, number in zip(slices, order, strict=False):
        one.InstanceNumber = int(number)
    outlines = ph.rtstruct(masks, slices) if form == "RTSTRUCT" else ph.seg(masks, slices, seed)
    ph.save(folder, outlines, *slices, seed=seed)
    return folder


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=12, phases=[Phase.generate])  # Shrinking would write files for minutes.
@given(truth=phantoms, of_ct=orientations, of_masks=orientations, seed=seeds)
def test_same_regions(tmp_path_factory, form, truth, of_ct, of_masks, seed):
    images = written(tmp_path_factory.mktemp("p"), truth, form, of_ct, of_masks, seed)
    regions = ph.regions_of(images)
    ph.assert_regions(regions, truth)
    assert (regions.lesion_count, regions.warnings) == (2, ())


@pytest.mark.parametrize("form", ["SEG", "RTSTRUCT"])
@pytest.mark.parametrize("stored", ["RAS", "RPI", "LAI"], ids=["prone", "feet first", "both"])
def test_patient_positions(tmp_path, form, stored):
    truth = ph.phantom()
    ph.assert_regions(ph.regions_of(written(tmp_path, truth, form, stored, stored, 0)), truth)


def test_same_features(tmp_path):
    truth = ph.phantom(1)
    expected = extract_features(truth.ct, truth.masks["Tumor_2"])
    for seed, (form, stored) in enumerate(
        zip(FORMATS, ["RAS", "PIL", "RAI", "RPI", "LAI"], strict=True)
    ):
        regions = ph.regions_of(written(tmp_path / str(seed), truth, form, stored, "LAS", seed))
        found = extract_features(regions.image, regions.lmax)
        np.testing.assert_allclose(found, expected, rtol=1e-9, err_msg=form)


@given(truth=phantoms, of_ct=orientations, of_mask=orientations)
def test_on_grid_agrees_with_itk(truth, of_ct, of_mask):
    ct = truth.stored(of_ct).ct
    mask = sitk.DICOMOrient(truth.masks["Tumor_2"][1:-9, 5:, 2:], of_mask)
    expected = sitk.Resample(mask, ct, interpolator=sitk.sitkNearestNeighbor)
    ph.assert_same_image(on_grid(mask, ct), expected)
