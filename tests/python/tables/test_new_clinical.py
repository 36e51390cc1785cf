"""A frozen model's `Reading`, and new patients' clinical table read by it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from crlmrad.errors import InputError
from crlmrad.prediction.new_clinical import compare_features, read_clinical_table
from crlmrad.prediction.reading import Reading
from crlmrad.study.settings import load_study
from tables.hospital import errors
from tables.synthetic import DEATH, RECURRENCE, caveats, died_first, passes, patients

ALL = ("clinical", "size", "outcomes")
NEW = patients(1)


def trained(folder, table=None, **keys):
    discovery = passes(folder, patients(0) if table is None else table, **keys)[0]
    reading = Reading.of(load_study(folder / "study.yml"), discovery, "recurrence")
    return Reading.model_validate_json(reading.model_dump_json()), discovery


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("study"))


def applied(folder, reading, table, settings=None, ids=None, wanted=ALL):
    table.to_csv(folder / "new.csv", index=False)
    ids = pd.Index(NEW["patient"][: len(table)] if ids is None else ids)
    return read_clinical_table(reading.with_settings(settings), folder / "new.csv", ids, wanted)


def test_new_patients_are_read_as_a_validation_cohort_is(tmp_path):
    endpoints = {"recurrence": RECURRENCE, "os": DEATH}
    _, validation = passes(tmp_path, patients(0), NEW, endpoints=endpoints)
    reading, _ = trained(tmp_path, endpoints=endpoints)
    found = applied(tmp_path, reading, NEW)
    assert not found.problems
    np.testing.assert_array_equal(found.predictors, validation.predictors)
    assert list(found.outcomes["competing"]) == list(died_first(NEW))
    np.testing.assert_array_equal(found.outcomes["outcome"], validation.table["recurrence_outcome"])
    without = applied(tmp_path, reading, NEW.drop(columns=["died", "survival"]))
    assert "does not show who died first" in errors(without.problems)


def test_the_record_holds_no_id_or_path(model):
    text = model[0].model_dump_json()
    assert "H0-" not in text
    assert ".csv" not in text


def test_the_card_can_state_columns_coding_and_units(model):
    said = dict(model[0].expected(["clinical", "size"]) + model[0].expected_outcomes())
    assert list(said) == ["patient", "fong", "sex", "size", "recurred", "months"]
    assert "M (the reference), F" in said["sex"]
    assert f"median was {patients(0)['size'].median():.3g}" in said["size"]
    assert said["months"].endswith("in months")


def test_one_patient_is_coded_by_discoverys_categories(tmp_path, model):
    found = applied(tmp_path, model[0], NEW[:1].assign(sex="f", fong=5, size=9.0))
    assert not errors(found.problems)
    assert found.predictors.to_dict("records") == [{"fong": 5, "sex=F": 1}]


@pytest.mark.parametrize(
    ("table", "setting"),
    [
        (NEW.assign(size=NEW["size"] * 10), "scale: {size: 0.1}"),
        (NEW[:1].assign(size=NEW["size"][0] * 10), "scale: {size: 0.1}"),
        (NEW.assign(months=NEW["months"] * 30.4375), "time_unit: days"),
        (NEW.assign(months=NEW["months"] / 12), "time_unit: years"),
        (NEW.assign(recurred=1 - NEW["recurred"]), "event_values: {recurrence: [0]}"),
    ],
    ids=range(5),
)
def test_the_flag_that_a_stop_names_gives_the_right_values(tmp_path, model, table, setting):
    assert f"--set '{setting}'" in errors(applied(tmp_path, model[0], table).problems)
    found, right = applied(tmp_path, model[0], table, [setting]), NEW[: len(table)]
    assert not errors(found.problems)
    np.testing.assert_allclose(found.size, right["size"])
    np.testing.assert_allclose(found.outcomes[["event", "time"]], right[["recurred", "months"]])


def test_a_code_in_one_patients_score(tmp_path, model):
    table = NEW[:1].assign(fong=9)
    assert "missing: {fong: [9]}" in errors(applied(tmp_path, model[0], table).problems)
    found = applied(tmp_path, model[0], table, {"missing": {"fong": 9}})
    assert found.predictors["fong"].isna().all()


def test_ids_that_mostly_do_not_join(tmp_path, model):
    table = NEW.assign(patient=NEW["patient"].mask(NEW.index >= 40, "X" + NEW["patient"]))
    assert "80 of 120 patients have no row" in errors(applied(tmp_path, model[0], table).problems)
    found = applied(tmp_path, model[0], table, "confirmed: [patient]")
    assert (errors(found.problems), found.outcomes["event"].count()) == ("", 40)
    assert "80 of 120" in caveats(found.problems)


def test_renamed_columns(tmp_path, model):
    names = {"recurred": "relapse", "months": "ttr", "fong": "crs"}
    table = NEW.rename(columns=names)
    message = errors(applied(tmp_path, model[0], table).problems)
    assert "columns: {recurred: ITS NAME, months: ITS NAME}" in message
    assert "no column 'fong'" in message
    found = applied(tmp_path, model[0], table, {"columns": names})
    assert list(found.outcomes["event"]) == list(NEW["recurred"])


def test_a_table_without_outcomes_or_without_predictors_is_ordinary(tmp_path, model):
    found = applied(tmp_path, model[0], NEW[["patient", "size", "fong", "sex"]])
    assert (errors(found.problems), found.outcomes) == ("", None)
    found = applied(tmp_path, model[0], NEW[["patient", "recurred", "months"]])
    assert (found.problems, found.predictors, len(found.outcomes)) == ([], None, 120)


@pytest.mark.parametrize("where", ["cohort", "endpoint"])
def test_discoverys_own_coding_is_not_assumed(tmp_path, where):
    endpoint = {"event": "recurred"} | ({"event_values": [0]} if where == "endpoint" else {})
    own = {"event_values": {"recurrence": [0]}} if where == "cohort" else {}
    table = patients(0).eval("recurred = 1 - recurred")
    reading, _ = trained(tmp_path, table, a=own, endpoints={"recurrence": endpoint})
    assert "the event could be" in errors(applied(tmp_path, reading, NEW).problems)
    found = applied(tmp_path, reading, NEW, "event_values: {recurrence: [1]}")
    assert list(found.outcomes["event"]) == list(NEW["recurred"])


@pytest.mark.parametrize("shift", [0, 1])
def test_a_coding_that_the_values_settle_needs_no_flag(tmp_path, shift):
    own = {"event_values": {"recurrence": [2]}}
    reading, _ = trained(tmp_path, patients(0).eval("recurred = recurred + 1"), a=own)
    found = applied(tmp_path, reading, NEW.assign(recurred=NEW["recurred"] + shift))
    assert not errors(found.problems)
    assert list(found.outcomes["event"]) == list(NEW["recurred"])


def test_features_that_are_blank_or_far_from_discoverys(model):
    reading, discovery = model
    lmax, name = discovery.features["lmax"], "original_glcm_Contrast"
    assert not compare_features(reading, {"lmax": lmax})
    assert name in caveats(
        compare_features(reading, {"lmax": lmax.assign(**{name: lmax[name] + 99})})
    )
    blank = {"lmax": lmax.assign(**{name: np.nan})}
    assert "--set 'confirmed: [lmax]'" in errors(compare_features(reading, blank))
    assert not errors(compare_features(reading.with_settings("confirmed: lmax"), blank))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("scale:{size:0.1}", "a space after"),
        ("scal: {size: 0.1}", "Did you mean 'scale'"),
        ("scale: {sise: 0.1}", "Did you mean 'size'"),
        ("event_values: {os: 1}", "no endpoint 'os'"),
    ],
)
def test_a_bad_setting_is_explained(model, line, message):
    with pytest.raises(InputError, match=message):
        model[0].with_settings([line])


def test_version_1s_record_opens():
    file = Path(__file__).parents[2] / "fixtures/version1/models/clinical_radiomics/model.json"
    reading = Reading.model_validate(json.loads(file.read_bytes())["reading"])
    assert reading.columns == ["case", "recurred", "months", "fong", "primary", "size_cm"]
    assert (reading.horizon, reading.encoder.levels["primary"][0]) == (24, "colon")
    assert reading.layout(Path("new.csv")).lesion_prefix == "lesion_"
