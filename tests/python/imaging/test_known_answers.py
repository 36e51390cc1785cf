"""Real files, against answers that other programs gave."""

import numpy as np
import pytest
import SimpleITK as sitk

from crlmrad import InputError, read_image, read_structures
from imaging.phantoms import array, assert_same_image, like, regions_of, write_table


def test_regions_of_a_real_liver(reference_data):
    regions = regions_of(reference_data / "liver/images.csv")
    assert (round(regions.lmax_ml, 1), round(regions.background_ml, 1)) == (85.6, 1154.8)
    assert (regions.lesion_count, regions.warnings) == (2, ())


@pytest.mark.parametrize(
    "spoil",
    [
        *(lambda voxels, axis=axis: np.flip(voxels, axis) for axis in range(3)),
        lambda voxels: voxels.swapaxes(1, 2),
        lambda voxels: np.roll(voxels, 4, axis=1),
    ],
    ids=["slices", "rows", "columns", "transposed", "12 mm"],
)
def test_misplaced_masks_under_right_headers_are_noticed(reference_data, tmp_path, spoil):
    ct, liver, lesion = (
        sitk.ReadImage(reference_data / f"liver/{name}.nrrd")[::4, ::4, ::2]
        for name in ("ct", "liver", "tumor-1")
    )
    masks = {"Liver": like(ct, spoil(array(liver))), "Tumor_1": like(ct, spoil(array(lesion)))}
    try:
        said = " ".join(regions_of(write_table(tmp_path, ct, masks)).warnings)
    except InputError as error:
        said = str(error)
    assert "misplaced" in said


def test_tcia_series_whose_files_run_against_z(reference_data):
    image = read_image(reference_data / "tcia/CRLM-CT-1004")
    assert image.GetSize() == (512, 512, 41)
    assert array(image).mean() == pytest.approx(-1111.785597, abs=1e-6)
    files = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(reference_data / "tcia/CRLM-CT-1004")
    assert_same_image(image, sitk.ReadImage(files))


def test_seg_written_by_dcmqi(reference_data):
    folder = reference_data / "seg"
    image = read_image(folder / "ct-3slice")
    liver = read_structures(folder / "liver.dcm", image)["Liver"]
    assert array(liver).sum() == 107_098
    assert_same_image(liver, sitk.ReadImage(folder / "liver_seg.nrrd"))
    masks = read_structures(folder / "partial_overlaps.dcm", image)
    for label, name in enumerate(["GREEN", "ORANGE", "PURPLE", "LIGHT_BLUE", "DARK_BLUE"], start=1):
        layer = sitk.ReadImage(folder / f"partial_overlaps-{label if label < 4 else 1}.nrrd")
        assert_same_image(masks[name], layer == label)


def test_pinnacle_contours_against_plastimatch(reference_data):
    folder = reference_data / "pinnacle"
    masks = read_structures(folder, read_image(folder))
    expected = {"Tumor_c40": 23_611, "LN_c40": 2_237, "Carina_c40": 170, "Vertebra_c40": 3_448}
    counts = {name: int(array(mask).sum()) for name, mask in masks.items()}
    assert counts == pytest.approx(expected, rel=0.005)
