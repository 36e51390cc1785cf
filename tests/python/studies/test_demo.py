"""The synthetic demo, from DICOM to a frozen model and back to a new patient's scan."""

import shutil

import numpy as np
import pytest

from crlmrad.demo import write_demo
from pipeline.tiny_study import crlmrad
from studies.real_studies import narrowed, read, rows_of_selected, run


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="module")
def results(demo, tmp_path_factory):
    study = narrowed(
        demo,
        tmp_path_factory.mktemp("study"),
        protocol="sound",
    )
    return run(study, "--no-report")


def test_the_planted_contrast_is_found(results, demo):
    added = rows_of_selected(results, "comparison", "recurrence").query(
        "reference == 'base' and metric == 'c_index'"
    )
    assert (added.difference > 0.03).tolist() == [True, True]
    assert added.reference_estimate.between(0.55, 0.75).all()
    score = (
        read(results, "scores")
        .query("endpoint == 'recurrence' and cohort == 'validation'")
        .set_index("patient")
        .score
    )
    assert score.corr(read(demo.parent, "truth").set_index("patient").contrast) > 0.6
    groups = rows_of_selected(results, "risk_groups", "recurrence").query("cohort == 'validation'")
    assert groups.lower.item() > 1


def test_hazard_ratios_point_the_way_that_each_feature_follows_the_planted_contrast(results, demo):
    contrast = read(demo.parent, "truth").set_index("patient").contrast
    ratios = read(results, "features/ratio").set_index("patient")
    cox = read(results, "cox").query(
        "estimable and feature_set == 'ratio' and endpoint == 'recurrence'"
    )
    rho = ratios[cox.feature].corrwith(contrast, method="spearman").to_numpy()
    strong = np.abs(rho) > 0.5
    assert strong.sum() >= 5
    assert (np.sign(np.log(cox.hr[strong])) == np.sign(rho[strong])).all()


def test_a_moved_model_repeats_a_patient_s_risk_from_the_scan(results, demo, tmp_path):
    moved = shutil.copytree(results / "models" / "recurrence", tmp_path / "model")
    scan = demo.parent / "validation" / "SYNTHETIC-V002"
    clinical = "--clinical", demo.parent / "validation.csv"
    crlmrad("predict", moved, scan, "--lesions", "GTV*", *clinical, "--out", tmp_path / "out")
    expected = rows_of_selected(results, "predictions", "recurrence").set_index("patient").risk
    assert read(tmp_path / "out", "predictions").risk.item() == pytest.approx(expected[scan.name])
    page = (tmp_path / "out" / "explanations" / f"patient-{scan.name}.html").read_text()
    for part in ("For research use only", "synthetic data", "data:image/png"):
        assert part in page


@pytest.mark.parametrize("extraction", ["hounsfield", "paper"])
def test_extracted_tables_are_taken_only_under_the_model_s_settings(
    results, demo, tmp_path, extraction
):
    scan, tables = demo.parent / "validation" / "SYNTHETIC-V002", tmp_path / "tables"
    crlmrad("extract", scan, "--lesions", "GTV*", "--extraction", extraction, "--out", tables)
    call = "predict", results / "models/recurrence", tables / "ratio.csv", "--out", tmp_path / "out"
    if extraction == "paper":
        assert "other settings" in crlmrad(*call, status=2).stderr
    else:
        crlmrad(*call)
        rows = rows_of_selected(results, "predictions", "recurrence", "explained")
        expected = rows.set_index("patient").risk
        risk = read(tmp_path / "out", "predictions").risk.item()
        assert risk == pytest.approx(expected[scan.name])
