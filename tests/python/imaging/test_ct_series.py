import pickle
import shutil

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid
from pydicom.fileset import FileSet

from crlmrad import InputError, read_image
from crlmrad.imaging.acquisition import Acquisition
from crlmrad.imaging.cases import find_cases
from crlmrad.imaging.regions import load_regions
from crlmrad.study.structures import Structures
from imaging import phantoms as ph

TRUTH = ph.phantom()


def test_stray_files_copies_scouts_and_dicomdir_are_skipped(tmp_path):
    slices = ph.ct_slices(TRUTH.ct)
    scout = ph.ct_slices(TRUTH.stored("LIP").ct, SeriesInstanceUID=slices[0].SeriesInstanceUID)[:2]
    for one in scout:
        one.ImageType = ["ORIGINAL", "PRIMARY", "LOCALIZER"]
    dose_report = ph.instance(uid.SecondaryCaptureImageStorage, "CT", Rows=8, Columns=8)
    ph.save(tmp_path / "a", *slices[::2], *scout, dose_report)
    ph.save(tmp_path / "b/c", *slices[1::2], slices[0], ph.seg(TRUTH.masks, slices))
    directory = FileSet()
    directory.add(slices[3])
    directory.write(tmp_path / "cd")
    directory._stage["t"].cleanup()  # pydicom leaves its staging folder to the collector.
    (tmp_path / "README.txt").write_text("Export")
    (tmp_path / "empty").touch()
    (tmp_path / "viewer.exe").write_bytes(np.random.default_rng(0).bytes(5000))
    (tmp_path / "loop").symlink_to(tmp_path)
    ph.assert_regions(ph.regions_of(tmp_path), TRUTH)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda k, x, y, z: (x, y, z + 2.5 * (k > 5)), "jump from -197.5 to -192.5 mm"),
        (lambda k, x, y, z: (x, y, z + 0.3 * (k == 5)), "spacing is uneven"),
        (lambda k, x, y, z: (x, y, z + 0.5 * max(k - 7, 0)), "spacing is uneven"),
        (lambda k, x, y, z: (x, y + 0.04 * k, z), "gantry tilt"),
    ],
)
def test_a_volume_that_is_not_a_regular_box_is_refused(tmp_path, spoil, cause):
    slices = ph.ct_slices(TRUTH.ct)
    for k, one in enumerate(slices):
        one.ImagePositionPatient = ph.decimals(spoil(k, *one.ImagePositionPatient))
    ph.save(tmp_path, *slices, ph.seg(TRUTH.masks, slices))
    assert "CT series 2" in ph.refusal_of(tmp_path)
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path)


def test_positions_rounded_to_two_decimals_are_even(tmp_path):
    ct = ph.phantom(spacing=(1, 1, 0.625)).ct
    slices = ph.ct_slices(ct)
    for one in slices:
        one.ImagePositionPatient = [f"{value:.2f}" for value in one.ImagePositionPatient]
    ph.save(tmp_path, *slices)
    assert read_image(tmp_path).GetSpacing() == pytest.approx(ct.GetSpacing(), abs=1e-3)


@pytest.mark.parametrize(
    "syntax", [uid.RLELossless, uid.JPEG2000Lossless, uid.JPEGLSLossless, uid.JPEGLosslessSV1]
)
def test_compressed_slices(tmp_path, syntax):
    slices = ph.ct_slices(TRUTH.ct)
    for one in slices:
        if syntax == uid.JPEGLosslessSV1:  # pydicom cannot write it, but ITK can.
            plain = sitk.GetImageFromArray(one.pixel_array)
            sitk.WriteImage(plain, tmp_path / "one.dcm", useCompression=True, compressor="JPEG")
            packed = pydicom.dcmread(tmp_path / "one.dcm")
            one["PixelData"] = packed["PixelData"]
            one.file_meta.TransferSyntaxUID = packed.file_meta.TransferSyntaxUID
        else:
            one.compress(syntax)
        assert one.file_meta.TransferSyntaxUID == syntax
    ph.save(tmp_path / "ct", *slices)
    ph.assert_same_image(read_image(tmp_path / "ct"), TRUTH.ct)


@pytest.mark.parametrize("form", ["no header", "implicit", "deflated"])
@pytest.mark.parametrize("outline", [ph.seg, ph.rtstruct])
def test_other_encodings(tmp_path, form, outline):
    slices = ph.ct_slices(TRUTH.ct)
    for number, one in enumerate([*slices, outline(TRUTH.masks, slices)]):
        one.file_meta.TransferSyntaxUID = (
            uid.DeflatedExplicitVRLittleEndian if form == "deflated" else uid.ImplicitVRLittleEndian
        )
        if form == "no header":
            del one.file_meta
        one.save_as(
            tmp_path / str(number),
            implicit_vr=form != "deflated",
            enforce_file_format=form != "no header",
        )
    ph.assert_regions(ph.regions_of(tmp_path), TRUTH)


def test_slope_and_intercept_that_vary_by_slice(tmp_path):
    hu = ph.array(TRUTH.ct).astype(float)
    hu[9] += 0.5
    slices = ph.ct_slices(TRUTH.ct)
    for k, one in enumerate(slices):
        one.RescaleSlope, one.RescaleIntercept = (0.5 if k % 2 else 1), -1100 - k
        ph.set_pixels(one, (hu[k] - one.RescaleIntercept) / one.RescaleSlope)
    ph.save(tmp_path, *slices)
    np.testing.assert_array_equal(ph.array(read_image(tmp_path)), hu)


def test_acquisition_facts(tmp_path):
    classic, enhanced = ph.ct_slices(TRUTH.ct), ph.enhanced_ct(TRUTH.ct, range(14))
    enhanced.PatientID = "P2"
    ph.save(tmp_path, *classic, ph.seg(TRUTH.masks, classic))
    ph.save(tmp_path, enhanced, ph.seg(TRUTH.masks, [enhanced]))
    first, second = (case.acquisition for case in find_cases(tmp_path, Structures())[0])
    assert first == Acquisition("Synthetic One", 120, 2.5, "SOFT")
    assert second == Acquisition("", 100, 2.5, "")


def test_a_file_cut_short_is_named(tmp_path):
    slices = ph.ct_slices(TRUTH.ct)
    path = ph.save(tmp_path, *slices, ph.seg(TRUTH.masks, slices))[4]
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match=rf"CT series 2, slice 5 \({path.name}\): It is damaged"):
        ph.regions_of(tmp_path)


def test_a_series_past_the_size_limit_is_refused_from_headers(tmp_path):
    slices = ph.ct_slices(TRUTH.ct)
    for one in slices:
        one.Rows = one.Columns = 20_000
    ph.save(tmp_path, *slices, ph.seg(TRUTH.masks, slices))
    assert "the limit is 1,000,000,000" in ph.refusal_of(tmp_path)


def test_a_moved_and_renamed_export_is_the_same_case(tmp_path):
    slices = ph.ct_slices(TRUTH.ct)
    files = [*slices, ph.seg(TRUTH.masks, slices)]
    ph.save(tmp_path / "a", *files, seed=1)
    ph.save(tmp_path / "b", *files, seed=2)
    first, second = (find_cases(tmp_path / name, Structures())[0][0] for name in "ab")
    assert first.recipe == second.recipe
    assert [f.read_bytes() for f in first.files] == [f.read_bytes() for f in second.files]
    shutil.rmtree(tmp_path / "a")
    ph.assert_regions(load_regions(pickle.loads(pickle.dumps(second))), TRUTH)


def test_a_folder_without_dicom(tmp_path):
    with pytest.raises(InputError, match="No DICOM"):
        find_cases(tmp_path, Structures())


@pytest.mark.parametrize(
    "headers",
    [
        {"RescaleType": "MGML"},
        {"RescaleType": "Z_EFF"},
        {"RescaleType": "US", "ImageType": ["DERIVED", "PRIMARY", "AXIAL", "MAT_SPECIFIC"]},
    ],
)
def test_a_map_that_is_not_in_hounsfield_units_is_refused(tmp_path, headers):
    slices = ph.ct_slices(TRUTH.ct, **headers)
    ph.save(tmp_path, *slices, ph.seg(TRUTH.masks, slices))
    assert "not Hounsfield units" in ph.refusal_of(tmp_path)
    with pytest.raises(InputError, match="not Hounsfield units"):
        read_image(tmp_path)
    ph.assert_same_image(read_image(tmp_path, trust="units"), TRUTH.ct)


def test_lossy_compression_is_flagged_for_the_report(tmp_path):
    slices = ph.ct_slices(TRUTH.ct, LossyImageCompression="01", RescaleType="US")
    ph.save(tmp_path, *slices, ph.seg(TRUTH.masks, slices))
    (_,), (problem,) = find_cases(tmp_path, Structures())
    assert problem.severity == "warning"
    assert "compressed with loss" in problem.caveat


def test_a_dose_page_without_a_position_is_skipped(tmp_path):
    slices = ph.ct_slices(TRUTH.ct)
    page = ph.instance(uid.CTImageStorage, "CT", Rows=8, Columns=8, ImagePositionPatient=None)
    ph.save(tmp_path, *slices, page, ph.instance(uid.CTImageStorage, "CT", Rows=8, Columns=8))
    ph.assert_same_image(read_image(tmp_path), TRUTH.ct)


@pytest.mark.parametrize(("modality", "name"), [("MR", "MRI"), ("PT", "PET")])
def test_other_modalities_are_refused_by_name(tmp_path, modality, name):
    slices = ph.ct_slices(TRUTH.ct)
    for one in slices:
        one.Modality = modality
    ph.save(tmp_path, *slices, ph.seg(TRUTH.masks, slices))
    assert f"The images are {name}" in ph.refusal_of(tmp_path)
    with pytest.raises(InputError, match="only CT is read"):
        read_image(tmp_path)
