"""What is done with the network's outline. A stand-in draws it, on phantoms too small for it."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk

from crlmrad import InputError
from crlmrad.study.measurement import LiverDrawing
from extraction.disease import STUDY, disease, varied, write_cohort
from pipeline.tiny_study import table

TRUTH = disease()
VOXEL_ML = 2 * 1.2 * 1.1 / 1000
MISSING = LiverDrawing(segment_liver="missing")


@pytest.fixture
def folder(tmp_path):
    return write_cohort(tmp_path, {"drawn": TRUTH, "bare": TRUTH}, without_liver=["bare"])


def regions(out):
    return table(out / "regions.csv").set_index("patient")


def background_ml(liver):
    return replace(TRUTH, liver=sitk.GetArrayFromImage(liver) > 0).background.sum() * VOXEL_ML


def test_only_missing_livers_are_drawn_and_they_are_marked(folder, extract, network):
    out = extract(folder, drawing=MISSING, save_regions=True)
    (liver,) = network
    assert regions(out).liver_drawn_by.to_dict() == {"drawn": "hand", "bare": "automatic"}
    assert regions(out).background_ml.to_dict() == pytest.approx(
        {"drawn": TRUTH.background.sum() * VOXEL_ML, "bare": background_ml(liver)}
    )
    assert regions(out).background_ml.nunique() == 2
    assert (out / "review.html").read_text().count(">automatic liver<") == 1
    record = json.loads((out / "run.json").read_text())["regions"]
    (counts,) = record["liver_drawn_by"]
    assert (counts["hand"], counts["automatic"], record["liver_drawn_alike"]) == (1, 1, False)
    assert "not all drawn in the same way" in (out / "problems.csv").read_text()
    assert [file.parent.name for file in out.glob("regions/*/liver.nii.gz")] == ["patient-bare"]


def test_all_draws_every_liver_alike(folder, extract, network):
    out = extract(folder, drawing=LiverDrawing(segment_liver="all"))
    assert set(regions(out).liver_drawn_by) == {"automatic"}
    assert regions(out).background_ml.tolist() == pytest.approx([background_ml(network[0])] * 2)
    assert table(out / "problems.csv").empty


@pytest.mark.parametrize("name", ["liver.nii.gz", "liver.seg.nrrd"])
def test_a_saved_outline_is_corrected_and_read_back(folder, extract, network, name):
    drawing = LiverDrawing(segment_liver="all")
    saved = shutil.copytree(extract(folder, drawing=drawing, save_regions=True), folder / "copy")
    corrected = sitk.DICOMOrient(TRUTH.image(TRUTH.liver), "RAS")
    sitk.WriteImage(corrected, saved / "regions/patient-bare" / name)
    drawing = drawing.model_copy(update={"corrected_livers": saved / "regions"})
    found = regions(extract(folder, drawing=drawing))
    assert found.liver_drawn_by.to_dict() == {"drawn": "automatic", "bare": "corrected"}
    assert found.background_ml["bare"] == pytest.approx(TRUTH.background.sum() * VOXEL_ML)


def test_a_folder_with_no_corrections_in_it_is_refused(folder, extract, network):
    with pytest.raises(InputError, match="holds no `patient-<id>` folder"):
        extract(folder, drawing=MISSING.model_copy(update={"corrected_livers": folder}))


def test_an_outline_that_fails_a_check_is_saved_for_correction(folder, extract, network):
    hu = np.where(np.arange(TRUTH.hu.shape[2]) < 32, -90, TRUTH.hu).astype(np.int16)
    sitk.WriteImage(TRUTH.image(hu), folder / "bare-ct.nrrd")
    out = extract(folder, drawing=MISSING, save_regions=True)
    assert list(regions(out).index) == ["drawn"]
    assert table(out / "problems.csv").query("severity == 'excluded'").patient.tolist() == ["bare"]
    assert [file.name for file in (out / "regions/patient-bare").iterdir()] == ["liver.nii.gz"]


def test_absent_weights_stop_the_run_and_exclude_nobody(folder, extract):
    with pytest.raises(InputError, match="crlmrad fetch liver"):
        extract(folder, drawing=MISSING.model_copy(update={"liver_weights": folder}))


def test_a_cohort_of_automatic_livers_beside_drawn_ones_is_flagged(
    tmp_path, extract, measured, network
):
    write_cohort(tmp_path, {f"P{seed}": varied(seed) for seed in range(16)})
    later = {f"Q{seed}": varied(seed) for seed in range(20, 26)}
    extract(write_cohort(tmp_path / "later", later, without_liver=later), drawing=MISSING)
    layout = "lesion_prefix: lmax_, background_prefix: background_"
    source = f"clinical: later/clinical.csv, features: {{file: later/out/features.csv, {layout}}}"
    inputs, out = measured(tmp_path, f"  later: {{role: validation, {source}}}\n", STUDY)
    assert not inputs.record["regions"]["liver_drawn_alike"]
    said = (out / "problems.csv").read_text()
    assert "16 by hand and 0 automatically in ours; 0 by hand and 6 automatically in later" in said
