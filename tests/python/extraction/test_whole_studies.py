"""Small studies from images to risks: what each set finds, and what `predict` repeats."""

import pytest

import crlmrad
from crlmrad import InputError
from crlmrad.features import sets
from crlmrad.prediction import predict as prediction
from extraction.disease import (
    STUDY,
    WITH_REMNANT,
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


def test_predict_draws_a_liver_if_asked_and_says_that_training_did_not(predict, network):
    risks, problems = predict(segment_liver="missing")
    assert (sorted(risks.index), len(network)) == (["bare", "drawn"], 1)
    assert "drawn automatically, and those of the training patients by hand" in problems


def test_predict_repeats_the_studys_automatic_liver_and_structure(predict, network, tmp_path):
    study = write_cohort(tmp_path / "study", {f"P{n}": varied(n) for n in range(16)}) / "study.yml"
    study.write_text(WITH_REMNANT + "feature_sets: [rim, burden, remnant]\nsegment_liver: all\n")
    model = run_study(study) / "models/recurrence"
    network.clear()
    risks, problems = predict(model)
    assert len(network) == 2
    assert risks["bare"] == risks["drawn"]
    assert "liver" not in problems

    listed = tmp_path / "images.csv"
    listed.write_text(listed.read_text().replace("lesions,remnant", "lesions,future"))
    with pytest.raises(InputError, match="remnant"):
        predict(model)


def test_a_set_that_is_only_in_the_registry_goes_from_tables_to_a_model(
    extract, tmp_path, monkeypatch
):
    extract(write_cohort(tmp_path, {f"P{n}": varied(n) for n in range(16)}), regions=["rim"])
    toy = sets.FeatureSet("halo", "HALO", ("rim", "lmax"), lambda rim, lmax: rim - lmax)
    monkeypatch.setitem(sets.FEATURE_SETS, "halo", toy)
    study = STUDY.replace("images: images.csv", "features: tables/features.csv")
    (tmp_path / "out").rename(tmp_path / "tables")
    (tmp_path / "study.yml").write_text(study + "feature_sets: [lmax, halo]")
    out = run_study(tmp_path / "study.yml")
    rim, lmax = (table(tmp_path / f"tables/{name}.csv") for name in ("rim", "lmax"))
    mean = "original_firstorder_Mean"
    assert table(out / "features/halo.csv")[mean].tolist() == pytest.approx(rim[mean] - lmax[mean])
    assert "halo" in set(table(out / "performance.csv").feature_set)
    assert "halo" in crlmrad.load_model(out / "models/recurrence").description.sources
    assert '"HALO"' in (out / "run.json").read_text()
