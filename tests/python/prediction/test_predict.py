"""Frozen models of a synthetic table study, on tables as another hospital would bring them."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from crlmrad import InputError, load_model, predict, run_study
from crlmrad.models.combat import MIN_PATIENTS
from manuscript import small_study
from studies.real_studies import read, rows_of_selected


def hospital(prefix, n, seed, offset=0.0):
    rng = np.random.default_rng(seed)
    event = np.arange(n) % 2
    table = pd.DataFrame(rng.normal(offset, size=(n, 6))).add_prefix("texture_")
    table["texture_0"] += 2 * event
    return table.assign(
        patient=[f"{prefix}{number:03}" for number in range(n)],
        dead=event,
        machine=rng.choice(["a", "b"], n),
        score=rng.integers(0, 5, n) + event,
        site=np.where(rng.random(n) < 0.3 + 0.4 * event, "colon", rng.choice(["rectum", "x"], n)),
    )


def study_in(folder, jobs=1, **settings):
    hospital("d", 80, 1).to_csv(folder / "d.csv", index=False)
    hospital("v", 40, 2, offset=1.5).to_csv(folder / "v.csv", index=False)
    study = {
        "synthetic": True,
        "budget": "quick",
        "reduced": [False],
        "scanner": "machine",
        "endpoints": {"death": {"event": "dead"}},
        "cohorts": {
            name: {
                "role": role,
                "clinical": f"{name}.csv",
                "features": {"file": f"{name}.csv", "ignore": ["score", "site"]},
            }
            for name, role in {"d": "discovery", "v": "validation"}.items()
        },
    }
    (folder / "study.yml").write_text(json.dumps(study | settings))
    return run_study(folder / "study.yml", folder / f"results-{jobs}", report=False, jobs=jobs)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return study_in(tmp_path_factory.mktemp("plain"))


def predicted(results, table, folder, **options):
    table.to_csv(folder / "new.csv", index=False)
    rows = predict(results / "models" / "death", folder / "new.csv", folder / "out", **options)
    return rows.set_index("patient")


def validation_risks(results):
    rows = rows_of_selected(results, "predictions", "death").query("cohort == 'v'")
    return rows.set_index("patient").risk


def test_the_order_of_rows_and_columns_changes_no_risk(plain, tmp_path):
    table = hospital("v", 40, 2, offset=1.5).drop(columns="dead").iloc[::-1, ::-1]
    expected = validation_risks(plain)
    np.testing.assert_allclose(predicted(plain, table, tmp_path).risk[expected.index], expected)


def test_each_waterfall_leads_from_the_base_to_the_risk(plain, tmp_path):
    risks = predicted(plain, hospital("n", 5, 3), tmp_path).risk
    bars = read(tmp_path / "out" / "explanations", "shap").groupby("patient")
    np.testing.assert_allclose(1 / (1 + np.exp(-bars.base.first() - bars.shap.sum())), risks)


def test_a_patient_unlike_the_training_data_gets_a_warning(plain, tmp_path):
    table = hospital("n", 30, 3)
    table.loc[0, "texture_0"] = 40
    table.loc[1, ["texture_1", "texture_2", "texture_3"]] = np.nan
    rows = predicted(plain, table, tmp_path)
    assert "Unlike" in rows.warning["n000"]
    assert "50% of the model's inputs are missing" in rows.warning["n001"]
    assert rows.unusual[2:].sum() <= 2


def test_a_patient_without_values_gets_no_risk(plain, tmp_path):
    table = hospital("n", 4, 3)
    table.iloc[2, :6] = np.nan
    assert list(predicted(plain, table, tmp_path).index) == ["n000", "n001", "n003"]
    assert "n002" in set(read(tmp_path / "out", "problems").patient)


def test_an_absent_feature_is_named(plain, tmp_path):
    with pytest.raises(InputError, match=r"absent.*texture_0"):
        predicted(plain, hospital("n", 4, 3).drop(columns="texture_0"), tmp_path)


def test_an_id_stays_text_in_pages_and_file_names(plain, tmp_path):
    predicted(plain, hospital("../<b>", 1, 3), tmp_path)
    (page,) = (tmp_path / "out" / "explanations").glob("*.html")
    assert "../&lt;b&gt;000" in page.read_text()


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("arrays.npz", lambda content: content[: len(content) // 2], "damaged"),
        ("model.json", lambda content: content[:50], "damaged"),
        ("model.json", lambda text: text.replace(b'version": 2', b'version": 99'), "Upgrade"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(plain, tmp_path, file, change, message):
    folder = shutil.copytree(plain / "models" / "death", tmp_path / "model")
    (folder / file).write_bytes(change((folder / file).read_bytes()))
    with pytest.raises(InputError, match=message):
        load_model(folder)


def test_combat_aligns_a_new_hospital_and_refuses_too_few_patients(plain, tmp_path):
    results = study_in(tmp_path, combat=True)
    table, expected = hospital("v", 40, 2, offset=1.5), validation_risks(results)
    assert expected.mean() == pytest.approx(0.5, abs=0.1)
    assert validation_risks(plain).mean() > 0.7
    np.testing.assert_allclose(predicted(results, table, tmp_path).risk[expected.index], expected)
    with pytest.raises(InputError, match=str(MIN_PATIENTS)):
        predicted(results, table[: MIN_PATIENTS - 1], tmp_path)


def test_clinical_plus_radiomics_repeats_its_risks_for_a_single_patient(tmp_path):
    results = study_in(
        tmp_path, models=["clinical_radiomics"], clinical_predictors=["score", "site"]
    )
    table, expected = hospital("v", 40, 2, offset=1.5), validation_risks(results)
    for _, one in table.drop_duplicates("site").groupby("site"):
        assert predicted(results, one, tmp_path).risk.item() == pytest.approx(
            expected[one.patient.item()]
        )
    with pytest.raises(InputError, match="--clinical"):
        predicted(results, table.drop(columns="site"), tmp_path)


def test_outcomes_are_read_from_the_feature_table_only_if_it_is_named(plain, tmp_path):
    table = hospital("n", 30, 3)
    predicted(plain, table, tmp_path, report=False)
    assert not (tmp_path / "out" / "validation").exists()
    risks = predicted(plain, table, tmp_path, clinical=tmp_path / "new.csv", report=False)
    auc = read(tmp_path / "out" / "validation", "performance").query("metric == 'auc'")
    assert auc.estimate.item() == pytest.approx(roc_auc_score(table.dead, risks.risk))


def test_new_patients_are_judged_as_a_validation_cohort_is(tmp_path):
    results = study_in(tmp_path, clinical_predictors=["score", "site"])
    table = hospital("v", 40, 2, offset=1.5)
    predicted(results, table, tmp_path, clinical=tmp_path / "new.csv", report=False)
    for stem, keys, figure in (
        ("performance", ["model", "metric"], "lower"),
        ("comparison", ["model", "reference", "metric"], "difference_lower"),
        ("adjusted", ["source", "term", "analysis"], "ratio"),
    ):
        found = read(tmp_path / "out" / "validation", stem).set_index(keys)[figure]
        expected = read(results, stem).query("cohort == 'v'").set_index(keys)[figure]
        assert len(found) > 1
        assert found.tolist() == pytest.approx(expected[found.index].tolist(), nan_ok=True)


def test_features_extracted_with_other_settings_than_discoverys_are_refused(tmp_path):
    def record(file, width):
        settings = {"diagnostics_Configuration_Settings": str({"binWidth": width})}
        pd.read_csv(file).assign(**settings).to_csv(file, index=False)
        return file

    study = small_study.write_study(tmp_path)
    record(tmp_path / "table.csv", 25)
    model = run_study(study, tmp_path / "out", report=False, jobs=1) / "models" / "death"
    new = small_study.write_table(tmp_path / "new.csv", seed=2)
    assert len(predict(model, record(new, 25), tmp_path / "alike")) == 60
    with pytest.raises(InputError, match="binWidth is 10, not 25"):
        predict(model, record(new, 10), tmp_path / "unlike")
