"""Masks that were drawn on another grid, or on only some slices, and scans with uneven slices."""

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st

from crlmrad import InputError, read_image, read_structures
from crlmrad.imaging.cases import find_cases
from crlmrad.imaging.caveats import caveat_for
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.interpolation import fill_skipped
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.placement import place
from crlmrad.study.structures import Structures
from imaging import phantoms as ph

TRUTH = ph.phantom()
outlines = pytest.mark.parametrize("outline", [ph.seg, ph.rtstruct])


def nearest(mask, onto):
    return sitk.Resample(mask, onto, interpolator=sitk.sitkNearestNeighbor)


def other_grid(ct, spacing, shift_mm=(0, 0, 0), angles=(0, 0, 0)):
    """An empty image around `ct`."""
    size = np.multiply(ct.GetSize(), ct.GetSpacing()) / spacing + 4
    image = sitk.Image(size.astype(int).tolist(), sitk.sitkUInt8)
    image.SetSpacing(spacing)
    image.SetOrigin((ct.GetOrigin() - 2 * np.array(spacing) + shift_mm).tolist())
    image.SetDirection(sitk.Euler3DTransform((0, 0, 0), *angles).GetMatrix())
    return image


def dice(first, second):
    return 2 * np.sum((first > 0) & (second > 0)) / (np.sum(first > 0) + np.sum(second > 0))


@given(seed=st.integers(0, 9999), stored=st.sampled_from(["LPS", "RAI", "PIL", "SRA"]))
def test_resampling_agrees_with_itk(seed, stored):
    rng = np.random.default_rng(seed)
    spacing, shift, angles = rng.uniform(0.7, 4, 3), rng.uniform(0, 1, 3), rng.uniform(-0.1, 0.1, 3)
    drawn = nearest(TRUTH.masks["Tumor_2"], other_grid(TRUTH.ct, spacing.tolist(), shift, angles))
    drawn = sitk.DICOMOrient(drawn, stored)
    placed = place(Mask.cropped(ph.array(drawn)), Grid.of(drawn), Grid.of(TRUTH.ct))
    found = ph.array(Grid.of(TRUTH.ct).mask_image(placed.mask))
    # A centre within a thousandth of a millimetre of a face may fall on either side.
    assert np.count_nonzero(found != ph.array(nearest(drawn, TRUTH.ct))) <= 2
    assert placed.resampled
    assert found.sum() > 200


@pytest.mark.parametrize("form", [".nrrd", ph.seg, ph.rtstruct])
def test_an_oversampled_mask_gives_back_the_mask(tmp_path, form):
    fine = {
        name: sitk.Expand(mask, (2, 2, 2), sitk.sitkNearestNeighbor)
        for name, mask in TRUTH.masks.items()
    }
    if form == ".nrrd":
        images = ph.write_table(tmp_path, TRUTH.ct, fine)
    else:
        slices, images = ph.ct_slices(TRUTH.ct), tmp_path
        ph.save(tmp_path, *slices, form(fine, slices))
    regions = ph.regions_of(images)
    ph.assert_regions(regions, TRUTH)
    (warning,) = regions.warnings
    assert "resampled" in caveat_for(warning)


@outlines
@pytest.mark.parametrize(("thickness", "shift"), [(2.5, 0.9), (4.0, 0.3), (1.0, 0.2)])
def test_outlines_from_a_phase_with_other_slices(tmp_path, outline, thickness, shift):
    phase = other_grid(TRUTH.ct, (1.5, 1.25, thickness), (0, 0, shift))
    drawn = {name: nearest(mask, phase) for name, mask in TRUTH.masks.items()}
    (path,) = ph.save(tmp_path, outline(drawn, ph.ct_slices(TRUTH.ct)))
    for name, mask in read_structures(path, TRUTH.ct).items():
        ph.assert_same_image(mask, nearest(drawn[name], TRUTH.ct))
        assert "resampled" in mask.GetMetaData("crlmrad_notes")


@outlines
def test_oblique_outlines(tmp_path, outline):
    tilted = other_grid(TRUTH.ct, (0.8, 0.8, 1.0), angles=(0.15, 0, 0))
    drawn = {"Liver": nearest(TRUTH.masks["Liver"], tilted)}
    (path,) = ph.save(tmp_path, outline(drawn, ph.ct_slices(TRUTH.ct)))
    assert dice(ph.array(read_structures(path, TRUTH.ct)["Liver"]), TRUTH["Liver"]) > 0.98


@outlines
@pytest.mark.parametrize("step", [2, 3])
def test_a_lesion_outlined_on_some_slices_is_interpolated(tmp_path, outline, step):
    truth = ph.phantom(shape=(40, 37, 43), spacing=(1.5, 1.25, 1.0))
    filled = np.flatnonzero(truth["Tumor_2"].any(axis=(1, 2)))
    kept = np.isin(np.arange(40), filled[::step])[:, None, None]
    # One structure holds both lesions, so that the skipped slices are not all empty.
    both = truth["Tumor_1"] | (truth["Tumor_2"] & kept)
    slices = ph.ct_slices(truth.ct)
    masks = truth.with_masks(Tumor_1=both, Tumor_2=None).masks
    ph.save(tmp_path, *slices, outline(masks, slices))
    regions = ph.regions_of(tmp_path)
    spanned = (np.arange(40) <= filled[::step][-1])[:, None, None]
    assert dice(ph.array(regions.lmax), truth["Tumor_2"] & spanned) > 0.93
    assert regions.lesion_count == 2
    assert "interpolated" in caveat_for(regions.warnings[0])
    assert ph.regions_of(tmp_path, trust="outlines").lesion_count > 4


def test_lesions_above_each_other_are_not_joined():
    z, y, x = np.ogrid[:24, :15, :15]
    balls = [(z - at) ** 2 + (y - 7) ** 2 + (x - 7) ** 2 < 20 for at in (6, 16)]
    mask = Mask.cropped(balls[0] | balls[1])
    assert np.count_nonzero(~mask.voxels.any(axis=(1, 2))) == 1
    assert fill_skipped(mask, np.ones(3), several=True) is mask


@outlines
def test_a_liver_may_overrun_the_scan_a_little_but_a_lesion_may_not(tmp_path, outline):
    slices = ph.ct_slices(TRUTH.ct)
    ph.save(tmp_path / "a", *slices[3:], outline(TRUTH.masks, slices))
    regions = ph.regions_of(tmp_path / "a")
    np.testing.assert_array_equal(ph.array(regions.lmax), TRUTH["Tumor_2"][3:])
    assert regions.warnings == ("The outline of 'Liver' reaches 2.5 mm outside the CT.",)
    ph.save(tmp_path / "b", *slices[:10], outline({"Tumor": TRUTH.masks["Tumor_2"]}, slices))
    with pytest.raises(InputError, match=r"'Tumor' reaches 2.5 mm .*--trust placement"):
        ph.segmented_of(tmp_path / "b")


def padded(truth):
    ct = sitk.ConstantPad(truth.ct, (0, 0, 12), (0, 0, 30), -1000)
    ramp = ph.array(ct)
    ramp[:, 0, 0] = 2 * np.arange(len(ramp))
    masks = {name: nearest(mask, ct) for name, mask in truth.masks.items()}
    return ph.Phantom(ph.like(ct, ramp), masks)


@outlines
@pytest.mark.parametrize(
    "absent",
    [[3], [2, 3, 40], list(range(29, 55, 2)), [k for k in range(27, 54) if k % 3 != 2]],
    ids=["one", "three", "thicker above", "much thicker above"],
)
def test_uneven_slices_away_from_the_outlines(tmp_path, outline, absent):
    truth = padded(TRUTH)
    slices = ph.ct_slices(truth.ct)
    kept = [one for k, one in enumerate(slices) if k not in absent]
    ph.save(tmp_path, *kept, outline(truth.masks, kept))
    regions = ph.regions_of(tmp_path)
    ph.assert_regions(regions, truth)
    assert "uneven slices" in caveat_for(*regions.warnings)
    with pytest.raises(InputError, match="A slice is missing"):
        read_image(tmp_path)
    ph.assert_same_image(read_image(tmp_path, trust="gaps"), truth.ct)


def test_the_spacing_under_the_outlines_is_used_though_most_slices_have_another(tmp_path):
    far = sitk.ConstantPad(TRUTH.ct, (0, 0, 0), (0, 0, 60), -1000)
    slices = ph.ct_slices(far)
    kept = slices[:16] + slices[17::2]
    ph.save(tmp_path, *kept, ph.seg(TRUTH.masks, kept))
    np.testing.assert_array_equal(ph.array(ph.regions_of(tmp_path).lmax)[:14], TRUTH["Tumor_2"])


@outlines
def test_a_gap_under_the_outlines_is_refused_even_if_they_skip_it_too(tmp_path, outline):
    slices = ph.ct_slices(TRUTH.ct)
    there = (np.arange(14) != 7)[:, None, None]
    masks = TRUTH.with_masks(**{name: TRUTH[name] & there for name in TRUTH.masks}).masks
    ph.save(tmp_path, *slices[:7], *slices[8:], outline(masks, slices))
    assert "jump from -195 to -190 mm" in ph.refusal_of(tmp_path)
    (case,), _ = find_cases(tmp_path, Structures(trust="gaps"))
    assert case.scan.grid.shape[0] == 14


def test_a_mask_converted_from_a_series_with_a_gap_is_refused(tmp_path):
    """Converters stack the slices that there are, so all beyond the gap are one slice off."""
    truth = padded(TRUTH)
    slices = ph.ct_slices(truth.ct)
    ph.save(tmp_path / "ct", *slices[:3], *slices[4:])
    stacked = ph.like(truth.ct[:, :, :-1], np.delete(truth["Tumor_2"], 3, axis=0))
    sitk.WriteImage(stacked, tmp_path / "tumor.nrrd")
    (tmp_path / "images.csv").write_text("patient,image,lesions\nP1,ct,tumor.nrrd\n")
    assert "unevenly spaced" in ph.refusal_of(tmp_path / "images.csv")


@outlines
@pytest.mark.parametrize("thickness", [0.625, 1.25])
def test_positions_rounded_to_a_tenth_of_a_millimetre(tmp_path, outline, thickness):
    truth = ph.phantom(shape=(30, 37, 43), spacing=(1.5, 1.25, thickness))
    slices = ph.ct_slices(truth.ct)
    for one in slices:
        x, y, z = one.ImagePositionPatient
        one.ImagePositionPatient = [x, y, f"{z:.1f}"]
    ph.save(tmp_path, *slices, outline(truth.masks, slices))
    regions = ph.regions_of(tmp_path)
    assert regions.image.GetSpacing()[2] == pytest.approx(thickness, abs=1e-9)
    np.testing.assert_array_equal(ph.array(regions.lmax), truth["Tumor_2"])
    assert regions.warnings == ()
