"""Small studies from images to risks: what each set finds, and what `predict` repeats."""

import pytest

import crlmrad
from crlmrad.prediction import predict as prediction
from extraction.disease import (
    InProcess,
    planted_study,
    varied,
    without_pictures,
    write_cohort,
)
from pipeline.tiny_study import table

PATIENTS = 40


def run_study(study):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("crlmrad.pipeline.run.Runner", InProcess)
        without_pictures(patch)
        return crlmrad.run_study(study, study.parent / "out", report=False)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run_study(planted_study(tmp_path_factory.mktemp("study"), PATIENTS, "parameters.yaml"))


@pytest.mark.parametrize("place", ["rim", "lesions"])
def test_a_signal_is_found_by_its_own_set_and_missed_by_the_others(results, place):
    rows = table(results / "performance.csv").query("model == 'radiomic' & metric == 'auc'")
    auc = rows[rows.endpoint == f"in_{place}"].set_index("feature_set")
    assert auc.estimate[place] > 0.9
    assert auc.lower["all"] > 0.5
    for other in {"lmax", "rim", "lesions"} - {place}:
        assert auc.lower[other] < 0.5
        assert auc.estimate[other] < 0.7


@pytest.fixture
def predict(results, tmp_path, monkeypatch):
    """The rim model's risks for a patient who is listed with a liver, and again without one."""
    monkeypatch.setattr(prediction, "Runner", InProcess)
    write_cohort(tmp_path, {"drawn": varied(100), "bare": varied(100)}, without_liver=["bare"])

    def run(model=results / "models/in_rim", source="images.csv", **options):
        rows = crlmrad.predict(model, tmp_path / source, tmp_path / "risks", **options)
        return rows.set_index("patient").risk, (tmp_path / "risks/problems.csv").read_text()

    return run


def test_images_and_their_extracted_tables_give_the_same_risk(predict, extract, tmp_path):
    risks, problems = predict()
    assert list(risks.index) == ["drawn"]
    assert "--segment-liver" in problems
    extract(tmp_path, regions=["rim", "lesions"])
    assert predict(source="out/features.csv")[0]["drawn"] == pytest.approx(risks["drawn"])
