import struct

import numpy as np
import pytest
import SimpleITK as sitk

from crlmrad import InputError, read_image, read_structures
from crlmrad.imaging.cases import find_cases, list_structures
from crlmrad.study.structures import Structures
from imaging import phantoms as ph

TRUTH = ph.phantom()
LITS = (1 * TRUTH["Liver"] + (TRUTH["Tumor_1"] | TRUTH["Tumor_2"])).astype(np.uint8)


def changed(mask, origin_mm=0.0, spacing=1.0):
    mask = sitk.Image(mask)
    mask.SetOrigin(np.add(mask.GetOrigin(), origin_mm).tolist())
    mask.SetSpacing(np.multiply(mask.GetSpacing(), spacing).tolist())
    return mask


def table_with(folder, change, suffix=".nii.gz"):
    masks = {name: change(mask) for name, mask in TRUTH.masks.items()}
    return ph.write_table(folder, TRUTH.ct, masks, suffix)


@pytest.mark.parametrize(
    "change",
    [
        lambda mask: mask[1:-3, 1:-2, 1:],
        lambda mask: sitk.ConstantPad(mask, (3, 0, 2), (1, 4, 2)),
        lambda mask: changed(mask, origin_mm=0.04, spacing=1.0001),
        lambda mask: mask * 255,
        lambda mask: sitk.Cast(mask, sitk.sitkFloat32) * 0.99999,
        lambda mask: sitk.Cast(mask, sitk.sitkFloat64) * 0.5 + 0.2,
    ],
    ids=["cropped", "padded", "rounded", "255", "float", "probability"],
)
def test_ordinary_variants_of_a_mask(tmp_path, change):
    ph.assert_regions(ph.regions_of(table_with(tmp_path, change)), TRUTH)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda mask: changed(mask, origin_mm=(3, 0, 0)), "displaced from it by 3.0 mm"),
        (lambda mask: changed(mask, spacing=1.01), "are not the CT's"),
        (lambda mask: sitk.GetImageFromArray(ph.array(mask)), "lost the geometry"),
        (lambda mask: changed(mask, origin_mm=(0, 0, 100)), "outside the CT"),
        (lambda mask: mask[:, :, 3], "2 dimensions"),
        (lambda mask: sitk.Compose(mask, mask), "several values"),
    ],
)
def test_a_mask_that_does_not_fit_is_refused_from_its_header(tmp_path, change, cause):
    refusal = ph.refusal_of(table_with(tmp_path, change))
    assert cause in refusal
    assert "Liver.nii.gz" in refusal


def test_a_ct_stored_with_a_slope(tmp_path):
    path = tmp_path / "ct.nii"
    sitk.WriteImage((TRUTH.ct + 1024) * 2, path)
    with path.open("r+b") as file:
        file.seek(112)
        file.write(struct.pack("<2f", 0.5, -1024))
    ph.assert_same_image(read_image(path), TRUTH.ct)


def test_a_displaced_mask_is_flagged_or_refused(tmp_path):
    table = table_with(tmp_path, lambda mask: changed(mask, origin_mm=(3, 0, 0)))
    (_,), problems = find_cases(table, Structures(trust="placement"))
    assert "displaced from it by 3.0 mm" in problems[0].problem
    table_with(tmp_path, lambda mask: changed(mask, origin_mm=(30, 0, 0))[1:])
    with pytest.raises(InputError, match="outside the CT"):
        read_structures(tmp_path / "Liver.nii.gz", TRUTH.ct)


def label_table(folder, labels):
    masks = {"labels": ph.like(TRUTH.ct, labels.astype(np.uint8))}
    return ph.write_table(folder, TRUTH.ct, masks, liver="labels", lesions="labels")


def test_one_label_map_as_in_lits(tmp_path):
    regions = ph.regions_of(label_table(tmp_path, LITS))
    ph.assert_regions(regions, TRUTH)
    assert (regions.lesion_count, regions.warnings) == (2, ())
    assert list(read_structures(tmp_path / "labels.nrrd", TRUTH.ct)) == ["1", "2"]
    with pytest.raises(InputError, match="No lesions"):
        ph.regions_of(label_table(tmp_path, LITS > 0))


def test_other_label_numbers_must_be_given(tmp_path):
    table = label_table(tmp_path, 5 * TRUTH["Liver"] + TRUTH["Tumor_1"] + 2 * TRUTH["Tumor_2"])
    with pytest.raises(InputError, match=r"labels 5 \(20.9 ml, 110 HU\), 6 .*--lesions NUMBER"):
        ph.regions_of(table)
    ph.assert_regions(ph.regions_of(table, liver=["5"], lesions=["[6-7]"]), TRUTH)


def test_a_lone_label_other_than_the_one_named_is_not_taken(tmp_path):
    table = table_with(tmp_path, lambda mask: mask)
    with pytest.raises(InputError, match="No lesions found"):
        ph.regions_of(table, lesions="2")


def test_a_label_map_named_only_as_lesions_never_makes_the_liver_a_lesion(tmp_path):
    masks = {"Liver": TRUTH.masks["Liver"], "Tumor_all": ph.like(TRUTH.ct, LITS)}
    table = ph.write_table(tmp_path, TRUTH.ct, masks)
    with pytest.raises(InputError, match="covers the liver"):
        ph.regions_of(table)
    ph.assert_regions(ph.regions_of(table, lesions="2"), TRUTH)


@pytest.mark.parametrize("layers", [1, 2])
def test_slicer_segments(tmp_path, layers):
    lesions = 2 * TRUTH["Tumor_1"] + 3 * TRUTH["Tumor_2"]
    liver, lesions, flat = (
        ph.like(TRUTH.ct, voxels.astype(np.uint8))[1:, 1:, 1:]
        for voxels in (TRUTH["Liver"], lesions, np.maximum(TRUTH["Liver"], lesions))
    )
    image = sitk.Compose(liver, lesions) if layers == 2 else flat
    for index, name in enumerate(TRUTH.masks):
        fields = {"Name": name, "LabelValue": index + 1, "Layer": min(index, layers - 1)}
        for field, value in fields.items():
            image.SetMetaData(f"Segment{index}_{field}", str(value))
    table = ph.write_table(tmp_path, TRUTH.ct, {"a.seg": image}, liver="a.seg", lesions="a.seg")
    ph.assert_regions(ph.regions_of(table), TRUTH)
    assert list_structures(table) == dict.fromkeys(TRUTH.masks, 1)


def test_a_table_may_mix_dicom_with_other_formats(tmp_path):
    table = table_with(tmp_path, lambda mask: mask)
    slices = ph.ct_slices(TRUTH.ct)
    ph.save(tmp_path / "ct", *slices)
    ph.save(tmp_path / "seg", ph.seg(TRUTH.masks, slices))
    table.write_text(f"Patient;Image;Liver;Lesions\nP1;ct;seg/IM0000;{tmp_path}/Tumor_*\n")
    ph.assert_regions(ph.regions_of(table), TRUTH)


def test_bad_rows_are_reported_together(tmp_path):
    table = table_with(tmp_path, lambda mask: mask, ".nrrd")
    (tmp_path / "ct3.nrrd").write_text("not an image")
    rows = {
        "007": "ct.nrrd,Liver.nrrd,Tumor_*",
        "absent": "ct2.nrrd,Liver.nrrd,Tumor_*",
        "damaged": "ct3.nrrd,Liver.nrrd,Tumor_*",
        "no lesion": "ct.nrrd,Liver.nrrd,met*",
        "blank": "ct.nrrd,Liver.nrrd,",
        "twice": "ct.nrrd,Liver.nrrd,Tumor_1.nrrd\ntwice,ct.nrrd,Liver.nrrd,Tumor_2.nrrd",
    }
    table.write_text("patient,image,liver,lesions\n" + "\n".join(map(",".join, rows.items())))
    cases, problems = find_cases(table, Structures())
    assert [case.patient for case in cases] == ["007"]
    assert {p.patient: (p.severity, p.file) for p in problems} == {
        "absent": ("excluded", "ct2.nrrd"),
        "damaged": ("excluded", "ct3.nrrd"),
        "no lesion": ("excluded", "met*"),
        "blank": ("excluded", "column `lesions`"),
        "twice": ("error", "images.csv"),
    }


def test_a_mask_cut_short_is_refused(tmp_path):
    table = table_with(tmp_path, lambda mask: mask, ".nii")
    path = tmp_path / "Liver.nii"
    path.write_bytes(path.read_bytes()[:-9000])
    with pytest.raises(InputError, match=r"Liver\.nii: It is damaged"):
        ph.regions_of(table)


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz", ".nrrd", ".mha"])
def test_a_file_cut_short_is_refused(tmp_path, suffix):
    path = tmp_path / f"ct{suffix}"
    sitk.WriteImage(TRUTH.ct, path)
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(InputError, match="damaged"):
        read_image(path)


@pytest.mark.parametrize(
    ("offset", "patch", "cause"),
    [
        (42, struct.pack("<3h", 2000, 2000, 2000), "the limit is"),
        (304, struct.pack("<f", 0.6), "sheared"),
        (252, struct.pack("<2h", 0, 0), "orientation"),
    ],
    ids=["dim", "srow_y", "no qform or sform"],
)
def test_nifti_headers_that_are_refused(tmp_path, offset, patch, cause):
    table = table_with(tmp_path, lambda mask: mask, ".nii")
    with (tmp_path / "ct.nii").open("r+b") as file:
        file.seek(offset)
        file.write(patch)
    assert cause in ph.refusal_of(table)


def test_a_table_typed_on_windows(tmp_path):
    (tmp_path / "scans").mkdir()
    table_with(tmp_path / "scans", lambda mask: mask, ".nrrd")
    row = r"P1;scans\ct.nrrd;scans\Liver.nrrd;.\scans\Tumor_*"
    (tmp_path / "list.csv").write_text(f"Patient;Image;Liver;Lesions\n{row}\n")
    ph.assert_regions(ph.regions_of(tmp_path / "list.csv"), TRUTH)


def test_ids_of_a_table_are_given_and_distinct_in_any_letter_case(tmp_path):
    table = tmp_path / "list.csv"
    table.write_text("patient,image,liver,lesions\nP1,a,b,c\np1,d,e,f\n")
    assert "repeated in 2 rows" in str(find_cases(table, Structures())[1])
    table.write_text("patient,image,liver,lesions\nP1,a,b,c\n,d,e,f\n")
    with pytest.raises(InputError, match=r"row 3: .* patient id"):
        find_cases(table, Structures())
