"""Which outline is the liver, which are lesions, and what happens to the rest."""

from argparse import ArgumentParser
from dataclasses import replace
from typing import get_args

import numpy as np
import pytest
import SimpleITK as sitk
import yaml
from scipy import ndimage

from crlmrad import InputError, read_structures
from crlmrad.cli.image_options import TRUSTED, add_structures, given_structures
from crlmrad.imaging.cases import find_cases
from crlmrad.imaging.caveats import caveat_for
from crlmrad.imaging.segmented import load_segmented
from crlmrad.study.drafting.images import describe_images
from crlmrad.study.structures import Structures, Trust
from imaging import phantoms as ph

TRUTH = ph.phantom()
LIVER, SMALL, LARGE = (TRUTH[name] for name in TRUTH.masks)
Z, Y, X = np.ogrid[:14, :37, :43]
VESSEL = LIVER & ~SMALL & ~LARGE & (abs(Z - 8) < 1) & (abs(Y - 13) < 2)
SPLEEN = (abs(Z - 6) < 4) & (Y > 29) & (X > 33)
CYST = (abs(Z - 7) < 2) & (abs(Y - 22) < 3) & (abs(X - 26) < 3)
HU = np.select([VESSEL, SPLEEN, CYST], [190, 120, 0], ph.array(TRUTH.ct)).astype(np.int16)
BUSY = replace(TRUTH, ct=ph.like(TRUTH.ct, HU))
outlines = pytest.mark.parametrize("outline", [ph.seg, ph.rtstruct])


def maps(folder, liver, lesions=None):
    """A table of label maps, each given as {label: voxels}; `liver` alone serves for both."""
    masks = {
        name: ph.like(BUSY.ct, np.select([*held.values()], [*held]).astype(np.uint8))
        for name, held in {"liver": liver, "lesions": lesions}.items()
        if held
    }
    return ph.write_table(folder, BUSY.ct, masks, liver="liver", lesions=[*masks][-1])


def export(folder, outline, **masks):
    slices = ph.ct_slices(TRUTH.ct)
    ph.save(folder, *slices, outline(TRUTH.with_masks(**masks).masks, slices))
    return folder


@pytest.mark.parametrize(
    ("liver", "lesions", "cause", "answer"),
    [
        ({1: LIVER}, {1: VESSEL, 2: LARGE}, "1 is not shaped like", {"lesions": "2"}),
        ({1: LIVER}, {3: LARGE, 7: CYST}, "differ too much in density", {"lesions": "3"}),
        ({1: LIVER}, {1: LARGE, 2: SPLEEN}, "2 lies outside", {"lesions": "1"}),
        ({1: LIVER}, {2: LARGE, 1: LIVER}, "1 covers the liver", {"lesions": "2"}),
        ({4: LIVER, 9: SPLEEN}, {1: LARGE}, "more than one", {"liver": "4"}),
        ({1: LARGE, 2: LIVER}, None, "2 is the larger", {"liver": "2", "lesions": "1"}),
        ({3: LARGE, 2: VESSEL, 1: LIVER}, None, "can be assumed", {"liver": "1", "lesions": "3"}),
        ({3: LARGE, 2: SMALL, 1: LIVER}, None, "can be assumed", {"lesions": "*"}),
    ],
)
def test_labels_that_the_study_did_not_name_are_asked_for(tmp_path, liver, lesions, cause, answer):
    table = maps(tmp_path, liver, lesions)
    with pytest.raises(InputError, match=f"{cause}.*--{[*answer][-1]} NUMBER"):
        ph.regions_of(table)
    np.testing.assert_array_equal(ph.array(ph.regions_of(table, **answer).lmax), LARGE)


@pytest.mark.parametrize(("second", "cause"), [(VESSEL, "like vessels"), (SPLEEN, "another organ")])
def test_label_2_beside_the_liver_is_not_always_a_lesion(tmp_path, second, cause):
    with pytest.raises(InputError, match=cause):
        ph.regions_of(maps(tmp_path, {2: second, 1: LIVER}))


def test_a_label_for_each_lesion_and_a_liver_map_that_marks_them_need_no_setting(tmp_path):
    regions = ph.regions_of(maps(tmp_path, {2: SMALL | LARGE, 1: LIVER}, {4: SMALL, 9: LARGE}))
    ph.assert_regions(regions, BUSY)
    assert regions.warnings == ("Labels 4, 9 were each read as a lesion.",)


def test_a_label_map_drawn_on_every_other_slice(tmp_path):
    even = Z % 2 == 0
    regions = ph.regions_of(maps(tmp_path, {2: LARGE & even, 1: LIVER & even}))
    below, above = (LARGE & even).sum(axis=(1, 2))[[8, 10]]
    areas = ph.array(regions.lmax).sum(axis=(1, 2))[8:11]
    assert areas.tolist() == [below, pytest.approx((below + above) / 2, rel=0.05), above]


def test_a_vessels_number_is_not_sought_among_the_lesions_labels(tmp_path):
    table = maps(tmp_path, {3: VESSEL, 1: LIVER}, {1: SMALL, 3: LARGE})
    found = ph.segmented_of(table, vessels="3")
    assert (found.lesions[0].count, found.removed.count) == (
        LARGE.sum(),
        np.sum(LARGE | SMALL | VESSEL),
    )


def test_an_unused_label_in_a_hole_of_the_liver_is_named(tmp_path):
    table = maps(tmp_path, {3: SMALL, 2: LARGE, 4: SPLEEN, 1: LIVER})
    (warning,) = ph.regions_of(table, liver="1", lesions="2").warnings
    assert warning.startswith("Inside the liver but not used: label 3.")
    assert ph.regions_of(table, ignore=["3", "4"]).warnings == ()


@outlines
def test_a_lesion_whose_name_fits_no_pattern_is_named(tmp_path, outline):
    beside = {"Portal vein": VESSEL, "Milz": SPLEEN, "Copy": SMALL, "Herd S7": LARGE}
    export(tmp_path, outline, Tumor_2=None, **beside)
    (warning,) = ph.regions_of(tmp_path).warnings
    assert warning.startswith("Inside the liver but not used: 'Herd S7'.")
    assert caveat_for(warning)
    assert ph.regions_of(tmp_path, ignore="herd*").warnings == ()


def test_an_unused_lesion_in_a_file_of_its_own_is_named(tmp_path):
    slices = ph.ct_slices(TRUTH.ct)
    apart = ph.seg({"Herd": TRUTH.masks["Tumor_2"]}, slices, SeriesNumber=7)
    ph.save(tmp_path, *slices, ph.seg(TRUTH.with_masks(Tumor_2=None).masks, slices), apart)
    assert "'Herd'" in ph.regions_of(tmp_path).warnings[0]


@pytest.mark.parametrize("name", ["Tumor_2+3mm", "Tumor PTV", "Tumor_ring", "tumor margin"])
def test_a_margin_is_measured_only_if_asked_for(tmp_path, name):
    grown = ndimage.binary_dilation(LARGE) & LIVER
    export(tmp_path, ph.rtstruct, **{name: grown})
    ph.assert_regions(ph.regions_of(tmp_path), TRUTH)
    np.testing.assert_array_equal(ph.array(ph.regions_of(tmp_path, lesions=name).lmax), grown)


@pytest.mark.parametrize("hollow", [False, True])
def test_a_margin_that_its_name_does_not_betray_is_asked_about(tmp_path, hollow):
    grown = ndimage.binary_dilation(LARGE, np.ones((3, 3, 3))) & LIVER & ~(LARGE & hollow)
    export(tmp_path, ph.seg, Tumor_2b=grown)
    with pytest.raises(InputError, match=r"'Tumor_2b' surrounds that of 'Tumor_2'.*--ignore"):
        ph.regions_of(tmp_path)
    ph.assert_regions(ph.regions_of(tmp_path, ignore="*b"), TRUTH)
    np.testing.assert_array_equal(ph.array(ph.regions_of(tmp_path, trust="outlines").lmax), grown)


@outlines
def test_a_file_for_each_lesion_but_not_two_readers(tmp_path, outline):
    slices = ph.ct_slices(TRUTH.ct)
    for name in ("Tumor_1", "Tumor_2"):
        own = {"Liver": TRUTH.masks["Liver"], "Tumor": TRUTH.masks[name]}
        ph.save(tmp_path, outline(own, slices))
    ph.save(tmp_path, *slices)
    regions = ph.regions_of(tmp_path)
    ph.assert_regions(regions, TRUTH)
    assert (regions.lesion_count, regions.warnings) == (2, ())
    ph.save(tmp_path, outline({"Tumor": ph.like(TRUTH.ct, np.roll(LARGE, 1, 2))}, slices))
    assert "--segmentation NUMBER" in ph.refusal_of(tmp_path)


@pytest.mark.parametrize("label", ["", "Segment_{}", "Finding {}"])
def test_names_that_are_only_in_the_description(tmp_path, label):
    slices = ph.ct_slices(TRUTH.ct)
    seg = ph.seg(TRUTH.masks, slices)
    for item in seg.SegmentSequence:
        item.SegmentDescription = item.SegmentLabel
        item.SegmentLabel = label.format(item.SegmentNumber)
    path = ph.save(tmp_path, seg, *slices)[0]
    ph.assert_regions(ph.regions_of(tmp_path), TRUTH)
    ph.assert_same_image(*read_structures(path, TRUTH.ct, ["liver"]).values(), TRUTH.masks["Liver"])


def test_a_lung_nodule_needs_no_liver_and_is_told_of_none(tmp_path):
    lung = ph.like(TRUTH.ct, np.select([LARGE, LIVER], [-550, -850], HU).astype(np.int16))
    ph.write_table(tmp_path, lung, TRUTH.masks)
    table = tmp_path / "images.csv"
    table.write_text("patient,image,lesions\nP1,ct.nrrd,Tumor_2.nrrd\n")
    found = ph.segmented_of(table)
    assert (found.liver, found.liver_drawn_by, found.warnings) == (None, "", ())
    assert found.lesions[0].count == LARGE.sum()


@pytest.mark.parametrize(
    ("values", "lesion", "cause"),
    [(HU.clip(0) * 3, LARGE, "not MRI or PET"), (HU, np.roll(SPLEEN, 12, 2) & ~LIVER, "is air")],
)
def test_checks_that_need_no_liver(tmp_path, values, lesion, cause):
    table = ph.write_table(tmp_path, ph.like(TRUTH.ct, values), {"gtv": ph.like(TRUTH.ct, lesion)})
    table.write_text("patient,image,lesions\nP1,ct.nrrd,gtv.nrrd\n")
    with pytest.raises(InputError, match=cause):
        ph.segmented_of(table)
    assert caveat_for(ph.segmented_of(table, trust=["units", "placement"]).warnings[-1])


def test_a_lesion_mask_that_alone_is_mirrored_onto_plain_liver(tmp_path):
    whole = np.ones_like(LIVER)
    ct = ph.like(TRUTH.ct, np.where(LARGE, 50, 110).astype(np.int16) - 200 * (Z == 0))
    masks = TRUTH.with_masks(Liver=whole & (Z > 0), Tumor_1=None, Tumor_2=np.flip(LARGE, 2)).masks
    with pytest.raises(
        InputError, match="lesion is misplaced, and would fit if mirrored left to right"
    ):
        ph.regions_of(ph.write_table(tmp_path, ct, masks))


def test_an_automatic_liver_is_used_where_asked_and_meets_the_same_checks(tmp_path):
    def drawing(voxels):
        return lambda image: ph.like(image, voxels)

    eroded = ndimage.binary_erosion(LIVER) | LARGE | SMALL
    (drawn,), _ = find_cases(export(tmp_path / "a", ph.seg), Structures())
    (empty,), _ = find_cases(export(tmp_path / "b", ph.rtstruct, Liver=LIVER & False), Structures())
    for case, redraw, expected in [
        (drawn, False, ("hand", LIVER.sum())),
        (drawn, True, ("automatic", eroded.sum())),
        (empty, False, ("automatic", eroded.sum())),
    ]:
        found = load_segmented(case, drawing(eroded), redraw)
        assert (found.liver_drawn_by, found.liver.count) == expected
    assert load_segmented(empty, drawing(LIVER & False)).liver is None
    with pytest.raises(InputError, match="misplaced"):
        load_segmented(empty, drawing(np.flip(LIVER, 2)))


def test_the_studys_own_structures(tmp_path):
    remnant = LIVER & (X > 27) & ~SMALL
    others = {"remnant": "Liver Remnant", "first": "Tumor_1", "absent": "Spleen"}
    found = ph.segmented_of(
        export(tmp_path / "a", ph.seg, **{"Liver Remnant": remnant}), others=others
    )
    counts = {name: mask.count for name, mask in found.others.items()}
    assert (counts, found.warnings) == ({"remnant": remnant.sum(), "first": SMALL.sum()}, ())
    table = ph.write_table(tmp_path, TRUTH.ct, TRUTH.with_masks(rest=remnant).masks)
    table.write_text("patient,image,lesions,remnant\nP1,ct.nrrd,Tumor_*,rest.nrrd\n")
    assert ph.segmented_of(table, others=others).others["remnant"].count == remnant.sum()


def test_every_setting_that_changes_the_masks_changes_the_recipe(tmp_path):
    export(tmp_path, ph.rtstruct, Herd=CYST)
    changes = [{}, {"lesions": "Tumor_1"}, {"vessels": "Herd"}, {"others": {"own": "Herd"}}]
    changes += [{"ignore": "Herd"}, {"contours": "centres"}, {"trust": "outlines"}]
    recipes = {repr(find_cases(tmp_path, Structures(**change))[0][0].recipe) for change in changes}
    assert len(recipes) == len(changes)


def test_each_key_has_a_flag():
    parser = ArgumentParser()
    add_structures(parser)
    flags = "--lesions GTV* --lesions 2 --others rest=FLR --trust units --series 3 --contours edges"
    assert Structures(**given_structures(parser.parse_args(flags.split()))) == Structures(
        lesions=["GTV*", "2"], others={"rest": "FLR"}, trust="units", series=3, contours="edges"
    )
    assert get_args(Trust) == TRUSTED
    for wrong in (["--others", "FLR"], ["--others", "liver=FLR"], ["--liver", " "]):
        with pytest.raises(InputError):
            given_structures(parser.parse_args(wrong))


def test_a_draft_names_lesions_margins_labels_and_what_would_keep_a_patient_in(tmp_path):
    masks = {"Liver": None, "Tumor_1": None, "Tumor_2": None, "GTV1": LARGE, "GTV1+5mm": LIVER}
    draft = "\n".join(describe_images(export(tmp_path / "a", ph.rtstruct, **masks), "a").lines)
    assert yaml.safe_load(draft)["structures"] == {"lesions": ["GTV[0-9]*"], "ignore": ["GTV1+5mm"]}
    assert "segment_liver" in draft
    table = maps(tmp_path / "b", {1: LIVER}, {1: VESSEL, 2: LARGE})
    sitk.WriteImage(sitk.GetImageFromArray(HU), tmp_path / "b/bare.nrrd")
    table.write_text(table.read_text() + "P2,bare.nrrd,liver.nrrd,lesions.nrrd\n")
    draft = "\n".join(describe_images(table, "b").lines)
    assert "2 (1.5 ml)" in draft
    assert "# lesions: [2]" in draft
    assert "# trust: geometry  # patients left out: 1." in draft
