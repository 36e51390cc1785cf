"""What a clinician reads on a patient's page."""

import json
import re
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crlmrad import load_model, predict, run_study
from crlmrad.prediction.description import Discrimination
from crlmrad.prediction.wording import above_chance, event_name

VERSION_1 = Path(__file__).parents[2] / "fixtures" / "version1"
SHAPE = ["original_shape_Sphericity", "original_shape_Flatness"]
TEXTURE = ["original_glcm_Idn", "wavelet-LLH_glszm_ZoneEntropy", "original_gldm_DependenceEntropy"]
MARKUP = "<script>alert(1)</script>"


def hospital(n=120):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(n, 5)), columns=[*SHAPE, *TEXTURE])
    site, score = rng.choice(["colon", "rectum", "both"], n), rng.integers(0, 5, n)
    months = rng.exponential(90 * np.exp(-table[TEXTURE[1]] - 0.4 * score - (site == "rectum")))
    return table.assign(
        patient=[f"p{number:03}" for number in range(n)],
        site=site,
        score=score,
        dead=(months < 50).astype(int),
        months=np.minimum(months, 50).round(2) + 0.1,
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    hospital().to_csv(folder / "d.csv", index=False)
    study = {
        "title": MARKUP,
        "synthetic": True,
        "budget": "quick",
        "endpoints": {"os": {"event": "dead", "time": "months", "horizon": 24}},
        "clinical_predictors": ["site", "score"],
        "labels": {"score": f"risk {MARKUP}", "site": {"values": {"rectum": "Rectal"}}},
        "cohorts": {"d": {"role": "discovery", "clinical": "d.csv", "features": "d.csv"}},
    }
    (folder / "study.yml").write_text(json.dumps(study))
    return run_study(folder / "study.yml", folder / "results", report=False, jobs=1) / "models/os"


@pytest.fixture(scope="module")
def out(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("new")
    new = hospital()[:3].drop(columns=["dead", "months"]).assign(site=["rectum", "colon", "both"])
    new.to_csv(folder / "new.csv", index=False)
    predict(model, folder / "new.csv", folder / "out", clinical=folder / "new.csv", jobs=1)
    return folder / "out"


def page_of(out, patient):
    return (out / "explanations" / f"patient-{patient}.html").read_text("utf-8")


def words(page):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", page)).split())


def test_it_names_the_event_the_horizon_the_model_and_its_record(model, out):
    risk = pd.read_csv(out / "predictions.csv").risk[0]
    text, (found,) = words(page_of(out, "p000")), load_model(model).description.performance
    assert f"Risk of death within 24 months: {risk:.0%}" in text
    assert "from the combined model" in text
    assert f"{found.auc:.2f} ({found.lower:.2f} to {found.upper:.2f}) yes" in text
    assert "C-index" in text
    assert "not shown" not in text


def test_users_text_stays_text_and_nothing_comes_from_a_network(out):
    page = page_of(out, "p000")
    assert f"Risk {MARKUP}" in words(page)
    assert not re.search("<script|https?:|<link", page)


def test_a_category_is_one_step_that_shows_the_patients_level(out):
    for patient, level in {"p000": "Rectal", "p001": "colon", "p002": "both"}.items():
        assert f"site {level} " in words(page_of(out, patient))


def test_the_steps_are_the_equations_terms_and_lead_to_the_risk(model, out):
    bars = pd.read_csv(out / "explanations" / "shap.csv")
    first = bars.query("patient == 'p000'").set_index("feature")
    families = {"Largest lesion: texture", "Largest lesion: size and shape"}
    assert set(first.index) == {"site", "score", *families}
    assert set(bars.scale) == {"log hazard"}
    risks = pd.read_csv(out / "predictions.csv", index_col="patient").risk
    np.testing.assert_allclose(bars.groupby("patient").risk.last(), risks)

    terms = pd.read_csv(model / "equation.csv").query("source == 'clinical' and term == 'score'")
    step = terms.coefficient.item() * (hospital().score[0] - terms["mean"].item())
    assert first.shap["score"] == pytest.approx(step)
    assert f" {np.exp(step):.2f} " in words(page_of(out, "p000"))
    assert f"3 features, led by {TEXTURE[1]}" in words(page_of(out, "p000"))


def test_the_curve_passes_through_the_risk_at_the_horizon(out):
    page, risk = page_of(out, "p001"), pd.read_csv(out / "predictions.csv").risk[1]
    line = re.search(r'id="patient" points="([^"]*)"', page)[1]
    x, y = np.array([point.split(",") for point in line.split()], dtype=float).T

    def tick(label, axis):
        return float(re.search(rf'{axis}="([\d.]+)"[^>]*>{label}</text>', page)[1])

    height = (np.interp(tick("24", "<text x"), x, y) - tick("0%", " y")) / (
        tick("100%", " y") - tick("0%", " y")
    )
    assert height == pytest.approx(risk, abs=0.002)
    assert (np.diff(y) <= 0).all()


@pytest.mark.parametrize(("lower", "warned"), [(0.49, True), (0.7, False)])
def test_a_version_1_model_says_when_it_was_not_shown_to_beat_chance(tmp_path, lower, warned):
    stored, model = VERSION_1 / "models" / "naive_bayes", tmp_path / "model"
    model.mkdir()
    (model / "arrays.npz").write_bytes((stored / "arrays.npz").read_bytes())
    record = json.loads((stored / "model.json").read_text())
    record["performance"][1] |= {"auc": 0.8, "lower": lower, "upper": 0.9}
    (model / "model.json").write_text(json.dumps(record))
    rows = predict(model, VERSION_1 / "study" / "theirs-features.csv", tmp_path / "out", jobs=1)
    page = page_of(tmp_path / "out", rows.patient[0])
    assert ("not shown to beat chance" in page) == warned
    assert "<svg" not in page


def test_the_choice_of_model_counts_against_chance():
    found = Discrimination(
        cohort="d", role="discovery", n=9, events=4, auc=0.7, lower=0.55, upper=1
    )
    assert above_chance(found)
    assert not above_chance(found.model_copy(update={"corrected": 0.6}))


@pytest.mark.parametrize(
    ("label", "event"),
    [
        ("Overall survival", "death"),
        ("Liver recurrence", "liver recurrence"),
        ("CNS relapse", "CNS relapse"),
        ("dfs", "the event that ends disease-free survival"),
    ],
)
def test_a_risk_is_never_called_the_risk_of_survival(model, label, event):
    assert event_name(load_model(model).description.model_copy(update={"label": label})) == event
