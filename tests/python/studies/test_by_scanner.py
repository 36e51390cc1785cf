"""TCIA, trained on one scanner model and validated on the others, under both protocols."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sksurv.metrics import concordance_index_censored

from pipeline.tiny_study import crlmrad
from studies.real_studies import (
    assert_rendered,
    narrowed,
    read,
    report_text,
    rows_of_selected,
    run,
)

MODELS = ["lda", "mlp_sklearn", "cox_net", "average", "combined"]
COLUMNS = {
    "recurrence": ("months_to_DFS_progression", "progression_or_recurrence"),
    "os": ("overall_survival_months", "vital_status"),
}


@pytest.fixture(scope="module")
def tcia(reference_data):
    return reference_data / "tcia"


@pytest.fixture(scope="module")
def results(tcia, tmp_path_factory):
    folder = tmp_path_factory.mktemp("by-scanner")
    return run(
        narrowed(tcia / "by-scanner.yml", folder, protocol="both", models=MODELS, reduced=[True])
    )


@pytest.fixture(scope="module")
def raw(tcia):
    clinical = pd.read_excel(tcia / "clinical.xlsx", engine="openpyxl").set_index("Patient-ID")
    table = pd.read_csv(tcia / "features.csv", index_col=0)
    table = table.join(clinical[clinical.columns.difference(table.columns)]).copy()
    return table.assign(discovery=table.index.isin((tcia / "lightspeed16.txt").read_text().split()))


def test_the_manuscript_is_whole(results):
    assert_rendered(results)
    text = report_text(results)
    for part in ("Table 4", "Figure 5", "TRIPOD+AI", "CLEAR", "METRICS", "Brier", "C-index"):
        assert part in text
    figures = {file.stem for file in (results / "figures").glob("*.png")}
    assert len(figures) > 10
    assert figures == {file.stem for file in (results / "figures").glob("*.pdf")}


def test_cutpoints_and_hazard_ratios_are_those_of_plain_r(results, raw, tmp_path):
    cox = read(results, "cox")
    asked = cox[["feature_set", "feature"]].assign(
        time=[COLUMNS[name][0] for name in cox.endpoint],
        event=[COLUMNS[name][1] for name in cox.endpoint],
    )
    files = [tmp_path / name for name in ("patients.csv", "asked.csv", "answers.csv")]
    raw.astype({"discovery": int}).to_csv(files[0])
    asked.to_csv(files[1], index=False)
    subprocess.run(["Rscript", Path(__file__).with_name("plain_cox.R"), *files], check=True)
    plain = pd.read_csv(files[2])
    np.testing.assert_allclose(cox.cutpoint, plain.cutpoint, rtol=1e-9)
    assert cox.estimable.sum() > 40
    for column in ("hr", "lower", "upper", "p"):
        np.testing.assert_allclose(
            cox[column][cox.estimable], plain[column][cox.estimable], rtol=1e-6
        )


def test_the_size_baseline_is_the_c_index_of_the_raw_sizes(results, raw):
    held_out, (time, event) = raw[~raw.discovery], COLUMNS["os"]
    expected = concordance_index_censored(
        held_out[event] == 1, held_out[time], held_out.max_tumor_size
    )
    reported = (
        read(results, "performance")
        .query("model == 'size' and endpoint == 'os' and cohort == 'other-scanners'")
        .query("metric == 'c_index'")
    )
    # A size of zero ties with the smallest positive one.
    assert reported.estimate.item() == pytest.approx(expected[0], abs=0.002)


@pytest.mark.parametrize("endpoint", COLUMNS)
@pytest.mark.parametrize("role", ["selected", "explained"])
def test_moved_models_repeat_the_validation_risks(results, tcia, tmp_path, endpoint, role):
    frozen = results / "models" / endpoint
    if role == "explained" and (frozen / "radiomic").exists():
        frozen /= "radiomic"
    moved = shutil.copytree(frozen, tmp_path / "elsewhere")
    clinical = pd.read_excel(tcia / "clinical.xlsx", engine="openpyxl")
    clinical = clinical.drop(columns=clinical.filter(regex="months|vital|progression").columns)
    clinical.to_csv(tmp_path / "clinical.csv", index=False)
    options = "--clinical", tmp_path / "clinical.csv", "--out", tmp_path / "out"
    crlmrad("predict", moved, tcia / "features.csv", *options)
    risks = read(tmp_path / "out", "predictions").set_index("patient").risk
    expected = rows_of_selected(results, "predictions", endpoint, role).query(
        "cohort == 'other-scanners'"
    )
    assert len(expected) == 55
    np.testing.assert_allclose(risks[expected.patient], expected.risk, atol=1e-9)


def test_frozen_models_hold_no_patient_and_no_pickle(results, raw):
    for file in (results / "models").rglob("*"):
        if file.suffix == ".npz":
            with np.load(file, allow_pickle=False) as stored:
                assert not [name for name in stored if "CRLM-CT" in str(stored[name].tolist())]
                assert not [name for name in stored if 142 in stored[name].shape[:-1]]
        elif file.is_file():
            assert file.suffix in (".json", ".md", ".csv")
            assert "CRLM-CT" not in file.read_text()
            assert str(results.parent) not in file.read_text()


def test_outcomes_give_an_external_validation_with_the_study_s_own_figures(results, tcia, tmp_path):
    held_out = (tcia / "other-scanners.txt").read_text().split()
    pd.read_csv(tcia / "features.csv", index_col=0).loc[held_out].to_csv(tmp_path / "new.csv")
    options = "--clinical", tcia / "clinical.xlsx", "--out", tmp_path / "out"
    crlmrad("predict", results / "models" / "os", tmp_path / "new.csv", *options)
    assert_rendered(tmp_path / "out")
    for stem in ("performance", "calibration", "risk_groups"):
        own = rows_of_selected(results, stem, "os").query("cohort == 'other-scanners'")
        limits = rows_of_selected(tmp_path / "out" / "validation", stem, "os")[["lower", "upper"]]
        np.testing.assert_allclose(limits, own[["lower", "upper"]], atol=1e-6)


def test_an_unchanged_study_computes_nothing_again(results):
    before = (results / "performance.csv").read_bytes()
    said = crlmrad("run", results.with_name("study.yml"), "--out", results).stderr
    assert "Nothing has changed" in said
    assert json.loads((results / "run.json").read_text())["tasks"]["computed"] == 0
    assert (results / "performance.csv").read_bytes() == before
