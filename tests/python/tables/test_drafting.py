"""`crlmrad init`: a draft must load, and run where the names allow a guess."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from crlmrad.cli import main
from crlmrad.cohorts.assemble import read_cohorts
from crlmrad.errors import InputError
from crlmrad.pipeline.run import run_study
from crlmrad.pipeline.survey import survey
from crlmrad.study.drafting.yaml_text import quote
from crlmrad.study.settings import load_study
from tables.hospital import IDS, batch_output, clinical, dated, errors, features, save
from tables.synthetic import patients


def init(folder, **inputs):
    path = folder / "drafts" / "study.yml"
    options = [f"--{name}={value}" for name, value in inputs.items()]
    assert main(["init", *options, f"--out={path}"]) == 0
    return path


def patients_scored(draft):
    """Runs the draft with its search narrowed, and nothing else changed."""
    text = draft.read_text(encoding="utf-8").replace("budget: standard", "budget: quick")
    draft.write_text(text + "feature_sets: [ratio]\n", encoding="utf-8")
    out = run_study(draft, draft.with_name("results"), report=False, jobs=1)
    predictions = pd.read_csv(out / "predictions.csv").query("model == 'combined'")
    return predictions.groupby("endpoint")["risk"].count().to_dict()


def test_the_draft_of_a_dicom_export_runs(tmp_path, small_demo):
    draft = init(tmp_path, images=small_demo / "discovery", clinical=small_demo / "discovery.csv")
    text = draft.read_text(encoding="utf-8")
    assert '#   "Liver": 32' in text
    assert "SYNTHETIC-D" not in text
    assert patients_scored(draft) == {"recurrence": 32, "os": 32}


def test_the_draft_of_the_tcia_tables_has_every_endpoint(tmp_path, reference_data):
    tcia = reference_data / "tcia"
    draft = init(tmp_path, features=tcia / "features.csv", clinical=tcia / "clinical.xlsx")
    ours, papers = load_study(draft), load_study(tcia / "all-patients.yml")
    for key in ("id", "missing", "clinical_predictors", "size"):
        assert getattr(ours, key) == getattr(papers, key)
    liver = "months_to_liver_DFS_progression"
    assert {name: (*one.columns, one.horizon) for name, one in ours.endpoints.items()} == {
        **{name: (*one.columns, 60) for name, one in papers.endpoints.items()},
        "dfs": ("vital_status_DFS", "months_to_DFS_progression", 60),
        "liver_recurrence": ("progression_or_recurrence_liveronly", liver, 60),
        "liver_dfs": ("vital_status_liver_DFS", liver, 60),
    }
    assert not errors(survey(ours).problems)


def drafted(folder, table):
    save(folder, {"c.csv": table, "f.csv": features(0, list(table["patient"]))})
    study = load_study(init(folder, clinical=folder / "c.csv", features=folder / "f.csv"))
    (found,), problems = read_cohorts(study)
    assert not errors(problems), errors(problems)
    return found.table


def test_the_draft_settles_codes_days_and_a_column_of_survivors(tmp_path):
    right = patients(0)
    table = right.drop(columns=["months", "died", "survival"]).assign(
        fong=right["fong"].mask(right.index < 9, 9),
        time_to_recurrence=right["months"] * 30.4375,
        alive=1 - right["died"],
        follow_up_months=right["survival"],
    )
    found = drafted(tmp_path, table)
    assert found["fong"].isna().sum() == 9
    ours = found[["recurrence_time", "os_event", "os_time", "size"]]
    np.testing.assert_allclose(ours, right[["months", "died", "survival", "size"]])


def test_the_date_of_recurrence_is_found_by_who_has_one(tmp_path):
    table = dated().rename(columns={"seen": "last contact", "relapse": "first failure"})
    found = drafted(
        tmp_path, table[["patient", "surgery", "recurred", "first failure", "last contact"]]
    )
    assert list(found["recurrence_time"].round()[:2]) == [48, 12]


def test_one_column_of_states_gives_two_endpoints(tmp_path):
    found = drafted(
        tmp_path, clinical(state=["AWD", "DOC", "NED", "DOD"] * 6)[["patient", "state"]]
    )
    assert found[["recurrence_event", "os_event"]][:4].T.to_numpy().tolist() == [
        [1, 0, 0, 1],
        [0, 1, 0, 1],
    ]


def test_structure_names_that_differ_between_patients(tmp_path, small_demo):
    draft = init(tmp_path, images=small_demo / "validation", clinical=small_demo / "validation.csv")
    study = load_study(draft)
    assert study.cohorts["discovery"].structures.lesions == ["GTV[0-9]*", "met [0-9]*"]
    assert len(survey(study).cases["discovery"]) == 6


def test_dates_and_a_row_for_each_region(tmp_path):
    table = dated().rename(columns={"seen": "last contact"})
    table = table[["patient", "surgery", "relapse", "last contact"]]
    save(tmp_path, {"c.csv": table, "f.csv": batch_output()})
    found = survey(
        load_study(init(tmp_path, clinical=tmp_path / "c.csv", features=tmp_path / "f.csv"))
    )
    assert not errors(found.problems)
    (cohort,) = found.cohorts
    assert list(cohort.table["recurrence_time"].round()[:2]) == [48, 12]
    assert list(cohort.size) == list(features()["tumor_original_shape_MeshVolume"])


def test_one_table_may_hold_everything(tmp_path):
    save(tmp_path, {"all.csv": clinical().merge(features())})
    found = survey(load_study(init(tmp_path, features=tmp_path / "all.csv")))
    assert not errors(found.problems)
    assert list(found.cohorts[0].table.index) == IDS


def test_what_cannot_be_guessed_must_be_filled_in(tmp_path):
    with pytest.raises(InputError, match=r"(?s)name the column.*clinical: this key is required"):
        load_study(init(tmp_path))


def test_a_columns_name_cannot_add_a_setting(tmp_path):
    table = clinical(**{"x\nprotocol: paper\n#": 1, "fong: [a], #b": [1, 2] * 12})
    save(tmp_path, {"c.csv": table, "f.csv": features()})
    study = load_study(init(tmp_path, clinical=tmp_path / "c.csv", features=tmp_path / "f.csv"))
    assert (study.protocol, study.clinical_predictors) == ("sound", ["fong", "fong: [a], #b"])


@given(st.text(st.characters(max_codepoint=0xFFFF, exclude_categories=["Cs"])))
def test_any_text_stays_text(text):
    assert YAML(typ="safe", pure=True).load(f"# {quote(text)}\nkey: {quote(text)}") == {"key": text}
