"""Small studies from images to risks: what each set finds, and what `predict` repeats."""

import pytest

import crlmrad
from crlmrad import InputError
from crlmrad.prediction import predict as prediction
from extraction.disease import InProcess, planted_study, varied, write_cohort
from pipeline.tiny_study import table

PATIENTS = 40


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """For each place where a signal is planted, the results of its study."""
    found = {}
    for place in ("rim", "lesions"):
        study = planted_study(tmp_path_factory.mktemp(place), place, PATIENTS, "parameters.yaml")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("crlmrad.pipeline.run.Runner", InProcess)
            found[place] = crlmrad.run_study(study, study.parent / "out", report=False)
    return found


@pytest.mark.parametrize("place", ["rim", "lesions"])
def test_a_signal_is_found_by_its_own_set_and_missed_by_the_others(results, place):
    rows = table(results[place] / "performance.csv").query("model == 'radiomic' & metric == 'auc'")
    auc = rows.set_index("feature_set")
    assert auc.estimate[place] > 0.9
    assert auc.lower["all"] > 0.5
    for other in {"lmax", "rim", "lesions"} - {place}:
        assert auc.lower[other] < 0.5 < auc.upper[other]


@pytest.fixture
def predict(results, tmp_path, monkeypatch):
    """The rim model's risks for a patient who is listed with a liver, and again without one."""
    monkeypatch.setattr(prediction, "Runner", InProcess)
    write_cohort(tmp_path, {"drawn": varied(100), "bare": varied(100)}, without_liver=["bare"])

    def run(model=results["rim"] / "models/recurrence", source="images.csv", **options):
        rows = crlmrad.predict(model, tmp_path / source, tmp_path / "risks", **options)
        return rows.set_index("patient").risk, (tmp_path / "risks/problems.csv").read_text()

    return run


def test_images_and_their_extracted_tables_give_the_same_risk(predict, extract, tmp_path):
    risks, problems = predict()
    assert list(risks.index) == ["drawn"]
    assert "--segment-liver" in problems
    extract(tmp_path, regions=["rim", "lesions"])
    assert predict(source="out/features.csv")[0]["drawn"] == pytest.approx(risks["drawn"])


def test_predict_draws_a_liver_if_asked_and_says_that_training_did_not(predict, network):
    risks, problems = predict(segment_liver="missing")
    assert (sorted(risks.index), len(network)) == (["bare", "drawn"], 1)
    assert "drawn automatically, and those of the training patients by hand" in problems


def test_predict_repeats_the_studys_automatic_liver_and_structure(
    predict, network, tmp_path, monkeypatch
):
    monkeypatch.setattr("crlmrad.pipeline.run.Runner", InProcess)
    study = planted_study(tmp_path / "study", "rim", 16, "parameters.yaml")
    text = study.read_text().replace("csv}", "csv, structures: {others: {remnant: remnant}}}")
    study.write_text(text.replace("lesions]", "burden, remnant]") + "segment_liver: all\n")
    model = crlmrad.run_study(study, study.parent / "out", report=False) / "models/recurrence"
    network.clear()
    risks, problems = predict(model)
    assert len(network) == 2
    assert risks["bare"] == risks["drawn"]
    assert "liver" not in problems

    listed = tmp_path / "images.csv"
    listed.write_text(listed.read_text().replace("lesions,remnant", "lesions,future"))
    with pytest.raises(InputError, match="remnant"):
        predict(model)
