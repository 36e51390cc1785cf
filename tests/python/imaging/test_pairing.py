import re

import pytest
import SimpleITK as sitk

from crlmrad import InputError, read_image, read_structures
from crlmrad.imaging.cases import find_cases, list_structures
from crlmrad.imaging.regions import load_regions
from crlmrad.study.structures import Structures
from imaging import phantoms as ph

TRUTH = ph.phantom()
OTHER = ph.phantom(seed=5)
outlines = pytest.mark.parametrize("outline", [ph.seg, ph.rtstruct])


def moved(images, shift_mm):
    copies = {name: sitk.Image(image) for name, image in images.items()}
    for image in copies.values():
        image.SetOrigin([a + b for a, b in zip(image.GetOrigin(), shift_mm, strict=True)])
    return copies


@outlines
def test_the_referenced_phase_is_used(tmp_path, outline):
    portal = ph.ct_slices(TRUTH.ct, SeriesNumber=3)
    ph.save(tmp_path, *ph.ct_slices(OTHER.ct), *portal, *ph.ct_slices(OTHER.ct, SeriesNumber=4))
    with pytest.raises(InputError, match=r"CT series 3 \(14 slices\)"):
        read_image(tmp_path)
    ph.save(tmp_path, outline(TRUTH.masks, portal))
    ph.assert_regions(ph.regions_of(tmp_path), TRUTH)
    ph.assert_same_image(read_image(tmp_path), TRUTH.ct)


@pytest.mark.parametrize("told_by", ["AcquisitionNumber", "AcquisitionTime", "InstanceNumber"])
@pytest.mark.parametrize("wanted", [0, 1])
def test_two_acquisitions_in_one_series_are_split(tmp_path, told_by, wanted):
    truths = [TRUTH, OTHER]
    passes = [ph.ct_slices(truth.ct, SeriesInstanceUID="1.2.9") for truth in truths]
    for index, slices in enumerate(passes):
        for one in slices:
            one.InstanceNumber += 14 * index * (told_by == "InstanceNumber")
            if told_by != "InstanceNumber":
                setattr(one, told_by, f"1{index}")
    ph.save(tmp_path, *passes[0], *passes[1], ph.seg(truths[wanted].masks, passes[wanted]))
    ph.assert_regions(ph.regions_of(tmp_path), truths[wanted])


def test_contours_tell_the_acquisition_when_the_header_lists_both(tmp_path):
    first, second = (
        ph.ct_slices(truth.ct, SeriesInstanceUID="1.2.9", AcquisitionNumber=number)
        for number, truth in enumerate([OTHER, TRUTH])
    )
    structures = ph.rtstruct(TRUTH.masks, first + second)
    ph.save(tmp_path / "a", *first, *second, structures)
    assert "CT series 2, acquisition 2 (14 slices)" in ph.refusal_of(tmp_path / "a")
    contour = structures.ROIContourSequence[0].ContourSequence[0]
    contour.ContourImageSequence = ph.image_references(second[7:8])
    ph.save(tmp_path / "b", *first, *second, structures)
    ph.assert_regions(ph.regions_of(tmp_path / "b"), TRUTH)


def test_acquisitions_that_no_header_tells_apart_are_never_mixed(tmp_path):
    first, second = (ph.ct_slices(t.ct, SeriesInstanceUID="1.2.9") for t in (TRUTH, OTHER))
    ph.save(tmp_path / "a", *first, *second, ph.seg(TRUTH.masks, first + second))
    assert "positions repeat" in ph.refusal_of(tmp_path / "a")
    ph.save(tmp_path / "b", *first, *second, ph.seg(TRUTH.masks, first))
    ph.assert_regions(ph.regions_of(tmp_path / "b"), TRUTH)


@outlines
def test_broken_references_are_matched_by_position_with_a_warning(tmp_path, outline):
    chest = moved({"ct": OTHER.ct}, (0, 0, 100))["ct"]
    ph.save(tmp_path, *ph.ct_slices(TRUTH.ct), *ph.ct_slices(chest, SeriesNumber=5))
    ph.save(tmp_path, *ph.ct_slices(OTHER.ct, FrameOfReferenceUID="1.2.8"))
    ph.save(tmp_path, outline(TRUTH.masks, ph.ct_slices(TRUTH.ct)))
    (case,), (problem,) = find_cases(tmp_path, Structures())
    assert problem.severity == "warning"
    assert "CT series 2 by position" in problem.problem
    ph.assert_regions(load_regions(case), TRUTH)
    ph.save(tmp_path, *ph.ct_slices(OTHER.ct, SeriesNumber=6))
    assert "cannot be told" in ph.refusal_of(tmp_path)


@outlines
@pytest.mark.parametrize("referenced", [True, False])
def test_another_frame_of_reference_is_refused(tmp_path, outline, referenced):
    slices = ph.ct_slices(TRUTH.ct, FrameOfReferenceUID="1.2.8")
    masks = outline(TRUTH.masks, slices if referenced else ph.ct_slices(TRUTH.ct))
    path = ph.save(tmp_path, masks, *slices)[0]
    assert "another frame of reference" in ph.refusal_of(tmp_path)
    with pytest.raises(InputError, match="another frame of reference"):
        read_structures(path, read_image(tmp_path))


@outlines
@pytest.mark.parametrize("shift_mm", [(0, 0, 100), (150, 0, 0)])
def test_masks_off_the_ct_are_refused_from_headers(tmp_path, outline, shift_mm):
    slices = ph.ct_slices(TRUTH.ct)
    ph.save(tmp_path, *slices, outline(moved(TRUTH.masks, shift_mm), slices))
    assert "outside the CT" in ph.refusal_of(tmp_path)


@outlines
def test_a_ct_exported_without_its_last_slices_is_refused(tmp_path, outline):
    slices = ph.ct_slices(TRUTH.ct)
    ph.save(tmp_path, *slices[:10], outline(TRUTH.masks, slices))
    with pytest.raises(InputError, match="outside the CT"):
        load_regions(*find_cases(tmp_path, Structures())[0])


def test_the_study_chooses_between_two_segmentations(tmp_path):
    slices = ph.ct_slices(TRUTH.ct)
    automatic = ph.seg(OTHER.masks, slices, SeriesNumber=300, SeriesDescription="AI liver")
    lungs = ph.seg({"Lung": OTHER.masks["Liver"]}, slices, SeriesNumber=301)
    ph.save(tmp_path, *slices, ph.seg(TRUTH.masks, slices, SeriesDescription="Expert"), lungs)
    ph.assert_regions(ph.regions_of(tmp_path), TRUTH)
    ph.save(tmp_path, automatic)
    refusal = ph.refusal_of(tmp_path)
    assert "SEG series 300" in refusal
    code = re.search(r"SEG series 100.*?with code (\w+)", refusal)[1]
    for choice in ("100", "exp*", code):
        ph.assert_regions(ph.regions_of(tmp_path, segmentation=choice), TRUTH)
    assert "No segmentation fits 'none'" in ph.refusal_of(tmp_path, segmentation="none")


def test_liver_and_lesions_saved_apart(tmp_path):
    slices, lesions = ph.ct_slices(TRUTH.ct), dict(TRUTH.masks)
    liver = {"Liver": lesions.pop("Liver")}
    ph.save(tmp_path, *slices, ph.seg(liver, slices), ph.rtstruct(lesions, slices))
    ph.assert_regions(ph.regions_of(tmp_path), TRUTH)


def test_every_patient_is_accounted_for_and_the_rest_go_on(tmp_path):
    italian = {"Fegato": TRUTH.masks["Liver"], "met 1": TRUTH.masks["Tumor_2"]}
    for patient, masks in {"A": TRUTH.masks, "B": italian, "C": None, "": TRUTH.masks}.items():
        slices = ph.ct_slices(TRUTH.ct, PatientID=patient)
        ph.save(tmp_path, *slices, *([ph.seg(masks, slices)] if masks else []))
    ph.save(tmp_path, ph.seg(TRUTH.masks, ph.ct_slices(TRUTH.ct, PatientID="D")))
    cases, problems = find_cases(tmp_path, Structures())
    said = {problem.patient: problem.problem for problem in problems}
    assert [case.patient for case in cases] == ["A"]
    assert "'Fegato', 'met 1'" in said["B"]
    assert "no SEG or RTSTRUCT" in said["C"]
    assert "no CT series" in said["D"]
    assert "no PatientID" in said[""]
    both = Structures(liver=["liver", "fegato"], lesions=["tumor*", "MET ?"])
    assert [case.patient for case in find_cases(tmp_path, both)[0]] == ["A", "B"]
    assert list_structures(tmp_path) == dict.fromkeys(TRUTH.masks, 3) | dict.fromkeys(italian, 1)


@outlines
@pytest.mark.parametrize("offset_mm", [0.7, 1.25])
@pytest.mark.parametrize("told_by", ["AcquisitionNumber", "InstanceNumber"])
def test_two_phases_on_offset_slices_in_one_series(tmp_path, outline, offset_mm, told_by):
    early = ph.ct_slices(
        moved({"ct": OTHER.ct}, (0, 0, offset_mm))["ct"], SeriesInstanceUID="1.2.9"
    )
    portal = ph.ct_slices(TRUTH.ct, SeriesInstanceUID="1.2.9")
    for one in portal:
        setattr(one, told_by, 14 + one.InstanceNumber * (told_by == "InstanceNumber"))
    ph.save(tmp_path, *early, *portal, outline(TRUTH.masks, portal))
    ph.assert_regions(ph.regions_of(tmp_path), TRUTH)


def test_a_scan_acquired_in_blocks_is_one_series(tmp_path):
    slices = ph.ct_slices(TRUTH.ct)
    for k, one in enumerate(slices):
        one.AcquisitionNumber = k // 7
    ph.save(tmp_path, *slices)
    ph.assert_same_image(read_image(tmp_path), TRUTH.ct)


def test_a_masks_grid_chooses_the_series_and_else_a_setting_does(tmp_path):
    table = ph.write_table(tmp_path, TRUTH.ct, TRUTH.masks)
    table.write_text("patient,image,liver,lesions\nP1,dicom,Liver.nrrd,Tumor_*\n")
    folder = tmp_path / "dicom"
    ph.save(folder, *ph.ct_slices(TRUTH.ct, SeriesNumber=3, SeriesDescription="Portal 2.5"))
    ph.save(folder, *ph.ct_slices(OTHER.stored("LIP").ct[::2, ::2, ::3], SeriesNumber=4))
    ph.save(folder, *ph.ct_slices(OTHER.ct[:, :, ::2], SeriesNumber=5))
    ph.save(folder, *ph.ct_slices(OTHER.ct, SeriesNumber=6, RescaleType="MGML"))
    ph.assert_regions(ph.regions_of(table), TRUTH)
    ph.save(folder, *ph.ct_slices(OTHER.ct, SeriesNumber=7))
    assert "`structures: {series: NUMBER}`" in ph.refusal_of(table)
    ph.assert_regions(ph.regions_of(table, series=["venous", "portal*"]), TRUTH)
    ph.assert_same_image(read_image(folder, series="7"), OTHER.ct)
    table.write_text("patient,image,liver,lesions,series\nP1,dicom,Liver.nrrd,Tumor_*,3.0\n")
    ph.assert_regions(ph.regions_of(table), TRUTH)
    table.write_text(table.read_text().replace("3.0", "9"))
    assert "No series fits '9'" in ph.refusal_of(table)


def test_the_studys_series_never_moves_outlines_off_the_phase_that_they_refer_to(tmp_path):
    early, portal = ph.ct_slices(OTHER.ct), ph.ct_slices(TRUTH.ct, SeriesNumber=3)
    ph.save(tmp_path, *early, *portal, ph.seg(TRUTH.masks, portal))
    ph.assert_regions(ph.regions_of(tmp_path, series="2"), TRUTH)


def test_structures_drawn_on_different_phases(tmp_path):
    early, portal = ph.ct_slices(OTHER.ct), ph.ct_slices(TRUTH.ct, SeriesNumber=3)
    lesions = dict(TRUTH.masks)
    liver = {"Liver": lesions.pop("Liver")}
    ph.save(tmp_path, *early, *portal, ph.seg(liver, early), ph.seg(lesions, portal))
    assert "drawn on different series" in ph.refusal_of(tmp_path)
    (case,), (problem,) = find_cases(tmp_path, Structures(series="3"))
    assert "all are read on CT series 3" in problem.problem
    ph.assert_regions(load_regions(case), TRUTH)


def test_a_user_can_vouch_for_the_frame_of_reference(tmp_path):
    slices = ph.ct_slices(TRUTH.ct, FrameOfReferenceUID="1.2.8")
    ph.save(tmp_path, *slices, ph.rtstruct(TRUTH.masks, ph.ct_slices(TRUTH.ct)))
    assert "--trust frame" in ph.refusal_of(tmp_path)
    ph.assert_regions(load_regions(*find_cases(tmp_path, Structures(trust="frame"))[0]), TRUTH)
