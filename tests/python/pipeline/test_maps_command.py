"""`crlmrad maps`, and the figure of a study's leading feature."""

import json

import nibabel
import numpy as np
import pytest
from nibabel.affines import apply_affine
from PIL import Image
from scipy import ndimage

from crlmrad import run_study
from crlmrad.cli.arguments import parser
from crlmrad.errors import InputError
from pipeline.tiny_study import STUDY, table, write_study

MEAN = "original_firstorder_Mean"


@pytest.fixture
def data(tmp_path):
    return write_study(tmp_path / "data", ["001", "002", "003"]).parent


def maps(data, *arguments):
    settings = "--extraction", data / "parameters.yaml", "--out", data / "maps", "--jobs", 1
    options = parser().parse_args(["maps", *map(str, (*arguments, *settings))])
    options.main(options)
    return sorted(f.relative_to(data / "maps").as_posix() for f in (data / "maps").rglob("*.gz"))


@pytest.mark.parametrize("order", ["LPS", "RAS", "SRA"])
def test_a_map_lies_over_its_ct_for_another_reader(data, order):
    turn = nibabel.orientations
    for name in ("ct", "lesion"):
        stored = nibabel.load(data / f"001-{name}.nii.gz")
        change = turn.ornt_transform(turn.io_orientation(stored.affine), turn.axcodes2ornt(order))
        nibabel.save(stored.as_reoriented(change), data / f"{name}.nii")
    written = maps(data, data / "ct.nii", data / "lesion.nii", "--feature", "*_Maximum")
    assert written == ["original_firstorder_Maximum.nii.gz"]

    ct, made = nibabel.load(data / "ct.nii"), nibabel.load(data / "maps" / written[0])
    inside = nibabel.load(data / "lesion.nii").get_fdata() > 0
    expected = ndimage.maximum_filter(np.where(inside, ct.get_fdata(), -np.inf), 3)[inside]
    places = apply_affine(np.linalg.inv(made.affine) @ ct.affine, np.argwhere(inside))
    np.testing.assert_allclose(places, places.round(), atol=1e-4)
    np.testing.assert_array_equal(made.get_fdata()[tuple(places.round().astype(int).T)], expected)


def test_patients_regions_and_features_are_chosen(data):
    every = maps(data, data / "images.csv")
    assert len(every) == 3 * 5 and f"patient-002/lmax/{MEAN}.nii.gz" in every
    chosen = data / "images.csv", "--patient", "003", "--feature", MEAN, "--region"
    assert maps(data, *chosen, "rim") == [f"patient-003/rim/{MEAN}.nii.gz"]
    assert maps(data, *chosen, "lesions") == [f"patient-003/lesion-1/{MEAN}.nii.gz"]
    assert json.loads((data / "maps/run.json").read_text())["voxelSetting"]["kernelRadius"] == 1


def test_a_damaged_patient_is_left_out_and_the_rest_are_mapped(data):
    scan = data / "002-ct.nii.gz"
    scan.write_bytes(scan.read_bytes()[:9000])
    written = maps(data, data / "images.csv", "--feature", MEAN)
    assert [name.split("/")[0] for name in written] == ["patient-001", "patient-003"]
    problems = table(data / "maps/problems.csv")
    assert problems.loc[problems["severity"] == "excluded", "patient"].tolist() == ["002"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--feature", "original_glcm_Contrast"], "no map called original_glcm_Contrast"),
        (["--patient", "1"], "nobody is called '1'"),
        (["--region", "rims"], "Did you mean 'rim'"),
        (["mask.nii", "--region", "rim"], "the mask is the region"),
    ],
)
def test_a_wrong_request_is_refused_and_earlier_maps_stay(data, arguments, message):
    before = maps(data, data / "images.csv", "--patient", "001", "--feature", MEAN)
    with pytest.raises(InputError, match=message):
        maps(data, data / "images.csv", *arguments)
    assert (data / "maps" / before[0]).exists()


def test_a_study_maps_its_leading_feature_in_a_low_and_a_high_risk_patient(tmp_path):
    study = write_study(tmp_path / "data")
    study.write_text(STUDY.replace("models: [logit]\n", ""))
    out = run_study(study, tmp_path / "results", jobs=1, report=False)
    [entry] = json.loads((out / "run.json").read_text())["maps"]
    # The even patients recur, and their lesions are darker.
    leading = table(out / "importance.csv")["feature"][0]
    assert leading in (MEAN, "original_firstorder_Maximum")
    assert (entry["feature"], entry["region"], entry["kernel_mm"]) == (leading, "lmax", 6)
    assert [int(entry[side]["patient"]) % 2 for side in ("low", "high")] == [1, 0]
    risks = table(out / "predictions.csv").query("model == 'radiomic'")["risk"].sort_values()
    assert [entry["low"]["risk"], entry["high"]["risk"]] == pytest.approx(risks.iloc[[2, 17]])
    pixels = np.asarray(Image.open(out / entry["file"]).convert("RGB"))
    low, high = (pixels[424:524, x : x + 100, 1].mean() for x in (360, 1196))
    assert low > high + 30
