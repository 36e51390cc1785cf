"""Volume files as nibabel and ITK write them, zip files, and masks stored as DICOM images."""

import shutil
import zipfile

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from pydicom import uid
from scipy import ndimage

from crlmrad import InputError, read_image, read_structures
from crlmrad.imaging.cases import find_cases
from crlmrad.study.structures import Structures
from imaging import phantoms as ph

TRUTH = ph.phantom()
AFFINE = np.array([[-1.5, 0, 0, 31.5], [0, -1.25, 0, 120.25], [0, 0, 2.5, -210], [0, 0, 0, 1]])
SHIFTED = AFFINE + 6 * np.eye(4, k=3)


def by_nibabel(folder, edit=lambda name, image: None, kind=nibabel.Nifti1Image, suffix=".nii.gz"):
    for name, image in {"ct": TRUTH.ct, **TRUTH.masks}.items():
        volume = kind(ph.array(image).T, AFFINE)
        edit(name, volume)
        volume.to_filename(folder / f"{name}{suffix}")
    row = f"P1,ct{suffix},Liver{suffix},Tumor_*"
    (folder / "images.csv").write_text(f"patient,image,liver,lesions\n{row}\n")
    return folder / "images.csv"


@pytest.mark.parametrize("suffix", [".mhd", ".nhdr", ".hdr", ".img", ".mha"])
def test_a_header_and_its_data_file(tmp_path, suffix):
    table = ph.write_table(tmp_path, TRUTH.ct, TRUTH.masks, suffix)
    ph.assert_regions(ph.regions_of(table), TRUTH)
    (case,), _ = find_cases(table, Structures())
    assert set(case.files) == set(tmp_path.iterdir()) - {table}


@pytest.mark.parametrize(
    ("kind", "suffix"), [(nibabel.Nifti2Image, ".nii"), (nibabel.Nifti1Pair, ".hdr")]
)
def test_kinds_of_nifti(tmp_path, kind, suffix):
    ph.assert_regions(ph.regions_of(by_nibabel(tmp_path, kind=kind, suffix=suffix)), TRUTH)


def test_analyze_keeps_its_voxel_size(tmp_path):
    regions = ph.regions_of(by_nibabel(tmp_path, kind=nibabel.AnalyzeImage, suffix=".hdr"))
    assert regions.lmax_ml == pytest.approx(TRUTH["Tumor_2"].sum() * 1.5 * 1.25 * 2.5 / 1000)
    assert regions.lmax_mean_hu == pytest.approx(ph.array(TRUTH.ct)[TRUTH["Tumor_2"]].mean())


@pytest.mark.parametrize("qform_code", [0, 1])
def test_a_stale_pixdim_does_not_set_the_voxel_size(tmp_path, qform_code):
    def edit(name, image):
        image.set_qform(AFFINE, qform_code)
        image.header.set_zooms((1, 1, 1))

    ph.assert_regions(ph.regions_of(by_nibabel(tmp_path, edit)), TRUTH)


def test_sform_and_qform_that_disagree(tmp_path):
    def with_forms(sform, qform):
        def edit(name, image):
            if name == "Tumor_2":
                image.set_qform(qform, 1)
                image.set_sform(sform, 2)

        return by_nibabel(tmp_path, edit)

    ph.assert_regions(ph.regions_of(with_forms(AFFINE, SHIFTED)), TRUTH)
    table = with_forms(SHIFTED, AFFINE)
    assert "--trust sform" in ph.refusal_of(table)
    ph.assert_regions(ph.regions_of(table, trust="qform"), TRUTH)
    table = with_forms(AFFINE, AFFINE * [-1, 1, 1, 1])
    assert "mirror images" in ph.refusal_of(table)
    ph.assert_regions(ph.regions_of(table, trust="sform"), TRUTH)


def test_axes_slightly_off_square_are_read_and_can_be_saved_again(tmp_path, capfd):
    skewed = AFFINE + 0.002 * np.eye(4, k=1) * [0, 1, 1, 0]
    regions = ph.regions_of(by_nibabel(tmp_path, lambda _, image: image.set_sform(skewed)))
    np.testing.assert_array_equal(ph.array(regions.lmax), TRUTH["Tumor_2"])
    sitk.WriteImage(regions.lmax, tmp_path / "again.nii.gz")
    assert capfd.readouterr().err == ""


def test_big_endian_values_and_a_fourth_axis_of_one(tmp_path):
    header = nibabel.Nifti1Header(endianness=">")
    header.set_data_dtype(">i2")
    volume = nibabel.Nifti1Image(ph.array(TRUTH.ct).T[..., None], AFFINE, header)
    volume.to_filename(tmp_path / "ct.nii")
    ph.assert_same_image(read_image(tmp_path / "ct.nii"), TRUTH.ct)


@pytest.mark.parametrize("suffix", [".nrrd", ".nii.gz", ".mha"])
def test_lost_geometry_is_refused_unless_vouched_for(tmp_path, suffix):
    ct, *masks = (sitk.GetImageFromArray(ph.array(x)) for x in (TRUTH.ct, *TRUTH.masks.values()))
    table = ph.write_table(tmp_path, ct, dict(zip(TRUTH.masks, masks, strict=True)), suffix)
    assert "`structures: {trust: geometry}` (`--trust geometry`" in ph.refusal_of(table)
    assert ph.regions_of(table, trust="geometry").lmax_ml == TRUTH["Tumor_2"].sum() / 1000
    with pytest.raises(InputError, match='trust="geometry"'):
        read_image(tmp_path / f"ct{suffix}")
    assert read_image(tmp_path / f"ct{suffix}", trust="geometry").GetSpacing() == (1, 1, 1)


@pytest.mark.parametrize(
    ("full", "order", "kind", "shift"),
    [
        (255, 1, np.uint8, (0.3, 0.4, 0.2)),
        (255, 1, np.uint8, (0.5, 0, 0)),
        (255, 3, np.float32, (0.3, 0.4, 0.2)),
        (100, 1, np.int16, (0.3, 0.4, 0.2)),
    ],
)
def test_interpolated_edges_are_cut_at_one_half(tmp_path, full, order, kind, shift):
    soft = ndimage.shift(TRUTH["Tumor_2"] * float(full), shift, order=order).round().astype(kind)
    sitk.WriteImage(ph.like(TRUTH.ct, soft), tmp_path / "mask.nrrd")
    (mask,) = read_structures(tmp_path / "mask.nrrd", TRUTH.ct).values()
    np.testing.assert_array_equal(ph.array(mask), soft >= full / 2)


def test_high_label_numbers_are_not_taken_for_an_edge(tmp_path):
    labels = np.where(TRUTH["Tumor_2"], 255, 127 * TRUTH["Liver"]).astype(np.uint8)
    sitk.WriteImage(ph.like(TRUTH.ct, labels), tmp_path / "mask.nrrd")
    assert list(read_structures(tmp_path / "mask.nrrd", TRUTH.ct)) == ["127", "255"]


def test_itk_prints_no_path(tmp_path, capfd):
    folder = tmp_path / "exemplum"
    ph.write_table(folder, TRUTH.ct, TRUTH.masks, ".mhd")
    (folder / "ct.raw").unlink()
    by_nibabel(folder, lambda _, image: image.header.set_zooms((1, 1, 1)))
    read_image(folder / "ct.nii.gz")
    with pytest.raises(InputError, match="not in one file beside it") as refusal:
        read_image(folder / "ct.mhd")
    assert "exemplum" not in f"{refusal.value} {capfd.readouterr()}"


def zipped(folder):
    shutil.make_archive(str(folder), "zip", folder)
    shutil.rmtree(folder)
    return folder.with_suffix(".zip")


def test_zipped_patients_among_folders(tmp_path):
    for patient in ("P1", "P2"):
        slices = ph.ct_slices(TRUTH.ct, PatientID=patient)
        ph.save(tmp_path / patient / "inner", *slices, ph.seg(TRUTH.masks, slices))
    archive = zipped(tmp_path / "P1")
    (tmp_path / "exemplum.zip").write_bytes(archive.read_bytes()[:-500])
    (tmp_path / "P4.7z").write_bytes(b"7z")
    with zipfile.ZipFile(tmp_path / "P5.zip", "w") as outer:
        outer.write(archive, "P6.zip")
    cases, problems = find_cases(tmp_path, Structures())
    assert [case.patient for case in cases] == ["P1", "P2"]
    assert set(cases[0].files) == {archive}
    assert sorted(problem.file for problem in problems) == ["*.zip", "P4.7z", "P6.zip"]
    ph.assert_regions(ph.regions_of(archive), TRUTH)
    (tmp_path / "images.csv").write_text("patient,image,liver,lesions\nP1,P1.zip,P1.zip,P1.zip\n")
    ph.assert_regions(ph.regions_of(tmp_path / "images.csv"), TRUTH)


@pytest.mark.parametrize("kind", ["plain", "the CT's intercept", "secondary capture"])
def test_masks_as_folders_of_dicom_images(tmp_path, kind):
    ph.save(tmp_path / "ct", *ph.ct_slices(TRUTH.ct))
    for name in TRUTH.masks:
        slices = ph.ct_slices(TRUTH.ct, FrameOfReferenceUID="1.2.77")
        for one, pixels in zip(slices, TRUTH[name], strict=True):
            ph.set_pixels(one, pixels * 255)
            one.RescaleIntercept = -1024 * (kind == "the CT's intercept")
            if kind == "secondary capture":
                one.Modality, one.SOPClassUID = "OT", uid.SecondaryCaptureImageStorage
        ph.save(tmp_path / "masks" / name, *slices)
    table = tmp_path / "images.csv"
    table.write_text("patient,image,liver,lesions\nP1,ct,masks/Liver,masks/Tumor*\n")
    ph.assert_regions(ph.regions_of(table), TRUTH)
