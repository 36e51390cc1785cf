"""The default analysis of the synthetic tables that version 1 was pinned with."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from crlmrad import InputError, load_model, predict, read_results, run_study
from stored.version1 import FIXTURES, TABLES


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = shutil.copytree(FIXTURES / "study", tmp_path_factory.mktemp("default") / "study")
    for name in ("ours", "theirs"):
        clinical = pd.read_csv(folder / f"{name}.csv", dtype=str)
        clinical.loc[5, "size_cm"] = "0"
        clinical.assign(early=(clinical.months.astype(float) < 15) * 1).to_csv(
            folder / f"{name}.csv", index=False
        )
    (folder / "study.yml").write_text(
        TABLES.replace("endpoints:", "endpoints:\n  early: {event: early}")
    )
    return folder


@pytest.fixture(scope="module")
def results(study):
    return read_results(run_study(study / "study.yml", study / "out", report=False, jobs=1))


def risks_of(results, endpoint, model):
    wanted = "endpoint == @endpoint and model == @model and feature_set == 'all'"
    return (
        results["predictions"].query(wanted + " and cohort == 'theirs'").set_index("patient").risk
    )


def features_of(results):
    return {
        name: results[f"features/{name}"]
        .query("cohort == 'theirs'")
        .set_index("patient")
        .iloc[:, 1:]
        for name in ("lmax", "ratio")
    }


def test_the_combined_model_is_selected_and_nothing_is_searched(results):
    selected = results["performance"].query("selected")
    assert set(zip(selected.model, selected.feature_set, strict=True)) == {("combined", "all")}
    assert selected.estimate_corrected.isna().all()
    assert set(selected.query("metric == 'c_index'").endpoint) == {"recurrence"}
    assert "search" not in results


@pytest.mark.parametrize("endpoint", ["recurrence", "early"])
def test_plain_r_repeats_the_frozen_risks_from_the_printed_model(results, endpoint, tmp_path):
    table = results["cohort"].query("cohort == 'theirs'").set_index("patient")
    table = table.join([one.add_prefix(f"{name}.") for name, one in features_of(results).items()])
    table.to_csv(tmp_path / "patients.csv")
    script, model = Path(__file__).with_name("plain_equation.R"), results.path / "models" / endpoint
    said = subprocess.check_output(["Rscript", script, model, tmp_path / "patients.csv"], text=True)
    assert table.fong.isna().any()
    assert results["equation"].query("endpoint == @endpoint").coefficient.iloc[-1] > 0
    expected = risks_of(results, endpoint, "combined")[table.index]
    np.testing.assert_allclose(np.array(said.split(), float), expected, rtol=1e-9)


@pytest.mark.parametrize("model", ["combined", "radiomic"])
def test_predict_validates_in_the_study_s_terms_or_says_that_it_used_the_score(
    results, study, model, tmp_path
):
    rows = predict(
        results.path / "models" / "recurrence",
        study / "theirs-features.csv",
        tmp_path,
        clinical=study / "theirs.csv" if model == "combined" else None,
        report=False,
    ).set_index("patient")
    np.testing.assert_allclose(rows.risk, risks_of(results, "recurrence", model)[rows.index])
    assert set(rows.model) == {model}
    assert set(rows.warning.str.contains("radiomic score alone")) == {model == "radiomic"}
    if model == "combined":
        assert rows.warning.str.contains("median: fong").sum() == 1
        own = results["performance"].query(
            "selected and cohort == 'theirs' and endpoint == 'recurrence'"
        )
        columns = ["metric", "estimate", "lower", "upper"]
        again = read_results(tmp_path / "validation")["performance"].query("selected")
        assert_frame_equal(
            again[columns].reset_index(drop=True), own[columns].reset_index(drop=True)
        )


def test_a_loaded_model_takes_features_alone_and_draws_a_curve(results):
    model, features = load_model(results.path / "models" / "recurrence"), features_of(results)
    risk = model.predict(features).risk
    np.testing.assert_allclose(risk, risks_of(results, "recurrence", "radiomic")[risk.index])
    with pytest.raises(InputError, match=r"'lmax': \.\.\., 'ratio'"):
        model.predict(features["ratio"])
    curve = model.curve(0.3)
    assert (curve[0], curve[24]) == pytest.approx((0, 0.3))
    assert curve.is_monotonic_increasing


@pytest.mark.parametrize("part", ["arrays.npz", "radiomic"])
def test_a_part_of_another_model_is_refused(results, part, tmp_path):
    folder = shutil.copytree(results.path / "models" / "recurrence", tmp_path / "model")
    (folder / part).rename(tmp_path / "removed")
    other = results.path / "models" / "early" / part
    (shutil.copytree if other.is_dir() else shutil.copy)(other, folder / part)
    with pytest.raises(InputError, match="damaged"):
        load_model(folder)


def test_the_paper_protocol_keeps_the_numbers_of_version_1(tmp_path):
    out = run_study(FIXTURES / "study" / "both.yml", tmp_path, report=False, jobs=1)
    for stem in ("performance", "predictions", "folds", "search"):
        # The clinical network's predictors are no longer clipped.
        now, then = (
            read_results(folder)[stem].query("protocol == 'paper' and model != 'clinical_mlp'")
            for folder in (out, FIXTURES / "results")
        )
        assert len(then) > 10
        assert_frame_equal(now[then.columns], then, check_dtype=False, rtol=1e-6)
