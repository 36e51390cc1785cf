"""Splitting one hospital, pooling several, and comparing a cohort with discovery."""

import numpy as np
import pandas as pd
import pytest

from crlmrad.cohorts.settling import paper_outcome
from crlmrad.errors import InputError
from crlmrad.results.cohort_files import rename_measured
from crlmrad.results.csv_files import read_csv, write_csv
from crlmrad.study.settings import load_study
from tables.hospital import errors, features
from tables.synthetic import caveats, hospitals, passes, patients, stops

A, B = patients(0), patients(1)
POOL = {"role": "discovery"}
DAYS = pd.date_range("2012-01-01", periods=len(A), freq="15D")[::-1]


def test_a_random_split_is_even_and_repeatable(tmp_path):
    discovery, test = passes(tmp_path, A, a={"split": 0.3})
    assert (test.name, test.role, test.internal) == ("a-test", "validation", True)
    assert sorted([*discovery.table.index, *test.table.index]) == sorted(A["patient"])
    assert test.table["recurrence_event"].sum() == round(0.3 * A["recurred"].sum())
    assert discovery.flow.iloc[1].tolist()[2:] == [84, 36]
    fewer = passes(tmp_path, A[1:][::-1], a={"split": 0.3})[1]
    assert len(fewer.table.index.symmetric_difference(test.table.index)) <= 2
    other = passes(tmp_path, A, a={"split": 0.3}, seed=2)[1]
    assert len(other.table.index.intersection(test.table.index)) < 24


@pytest.mark.parametrize(
    ("column", "rule", "later"),
    [
        (DAYS.strftime("%d/%m/%Y"), {"test": 0.25}, np.arange(120) < 30),
        (DAYS.strftime("%Y-%m-%d"), {"since": "2015-06-01"}, DAYS >= "2015-06-01"),
        (DAYS.year, {"since": 2016}, DAYS.year >= 2016),
    ],
    ids=range(3),
)
def test_a_split_by_date_tests_on_the_latest(tmp_path, column, rule, later):
    split = {"date": "operated", "name": "later"} | rule
    discovery, test = passes(tmp_path, A.assign(operated=column), a={"split": split})
    assert (test.name, list(test.table.index)) == ("later", list(A["patient"][later]))
    assert not [name for name in discovery.table if "date" in name or name == "operated"]


@pytest.mark.parametrize(
    ("year", "message"), [(2010, "sets aside 0 of 120"), ("", "has no date, and the `split` needs")]
)
def test_a_split_that_cannot_be_made(tmp_path, year, message):
    split = {"date": "operated", "since": 2020}
    assert message in stops(tmp_path, A.assign(operated=year), a={"split": split})


def test_pooled_hospitals_may_share_ids(tmp_path):
    first, second = patients(0, prefix=""), patients(1, 60, prefix="")
    own = POOL | {"exclude": {"3": "motion"}, "min_follow_up": 40}
    (found,) = passes(tmp_path, first, second, b=own, protocol="both")
    assert (found.name, found.origin("b:7")) == ("discovery", ("b", "7"))
    assert found.groups["hospital"].value_counts().to_dict() == {"a": 120, "b": 59}
    assert found.flow.to_numpy()[:2, 2:].tolist() == [[180, 0], [179, 1]]
    assert found.size["b:7"] == second["size"][7]
    mean = "original_firstorder_Mean"
    assert found.features["lmax"][mean]["b:7"] == features(1, range(60))[f"tumor_{mean}"][7]
    unlabelled = paper_outcome(load_study(tmp_path / "study.yml"), found, "recurrence").isna()
    assert set(found.groups["hospital"][unlabelled]) == {"b"}

    regions = pd.DataFrame({"cohort": ["a", "b"], "patient": "7", "lmax_ml": [1.5, 2.5]})
    write_csv(regions, tmp_path / "regions.csv")
    rename_measured([found], tmp_path)
    renamed = read_csv(tmp_path / "regions.csv").to_numpy().tolist()
    assert renamed == [["discovery", "a:7", 1.5], ["discovery", "b:7", 2.5]]


def test_a_pooled_cohort_cannot_take_a_validation_cohorts_name(tmp_path):
    with pytest.raises(InputError, match="two cohorts called 'b'"):
        hospitals(tmp_path, A, B, a={"split": {"test": 0.3, "name": "b"}})


def test_a_column_of_hospitals(tmp_path):
    table = A.assign(centre=["North", "south", "South"] * 40)
    first, second = passes(tmp_path, table, B, hospital="centre")
    assert sorted(first.groups["hospital"].value_counts()) == [40, 80]
    assert (set(second.groups["hospital"]), second.internal) == ({"b"}, False)
    assert passes(tmp_path, table, B, b={"hospital": "north"}, hospital="centre")[1].internal
    in_mm = table.assign(size=table["size"] * np.where(table["centre"] == "North", 10, 1))
    assert "in hospital North" in stops(tmp_path, in_mm, hospital="centre")
    assert "`hospital: NAME`" in stops(tmp_path, A.assign(centre=["x", ""] * 60), hospital="centre")


@pytest.mark.parametrize(
    ("keys", "own", "internal"),
    [({}, {}, True), ({}, {"internal": False}, False), ({"hospital": "centre"}, {}, False)],
)
def test_a_cohort_from_discoverys_table_is_internal(tmp_path, keys, own, internal):
    table = pd.concat([A.assign(centre="x"), B.assign(centre="y")])
    measured = {"a.csv": table}
    found = passes(tmp_path, A, B, b={"clinical": "a.csv"} | own, measured=measured, **keys)
    assert found[1].internal is internal


@pytest.mark.parametrize("own", [{"clinical": "a.csv"}, {}], ids=["one table", "a copy"])
def test_one_patient_in_two_cohorts(tmp_path, own):
    assert "H0-100" in stops(tmp_path, A, pd.concat([A[100:], B]), b=own)


def test_two_hospitals_may_both_count_from_one(tmp_path):
    passes(tmp_path, patients(0, prefix=""), patients(1, prefix=""))


@pytest.mark.parametrize("role", ["validation", "discovery"])
@pytest.mark.parametrize(
    ("changed", "line", "setting"),
    [
        ({"size": B["size"] * 10}, "scale: {size: 0.1}", {"scale": {"size": 0.1}}),
        ({"months": B["months"] * 30.4375}, "time_unit: days", {"time_unit": "days"}),
        ({"months": B["months"] / 12}, "time_unit: years", {"time_unit": "years"}),
        (
            {"recurred": 1 - B["recurred"]},
            "event_values: {recurrence: [0]}",
            {"event_values": {"recurrence": [0]}},
        ),
    ],
    ids=range(4),
)
def test_the_line_that_a_stop_names_gives_the_right_values(tmp_path, role, changed, line, setting):
    table = B.assign(**changed)
    assert f"add `{line}` to the cohort b" in stops(tmp_path, A, table, b={"role": role})
    found = passes(tmp_path, A, table, b={"role": role} | setting)[-1].table.loc[B["patient"]]
    ours = found[["recurrence_event", "recurrence_time", "size"]]
    np.testing.assert_allclose(ours, B[["recurred", "months", "size"]])


def test_a_confirmed_difference_is_a_caveat(tmp_path):
    _, problems = hospitals(tmp_path, A, B.eval("size = size * 5"), b={"confirmed": ["size"]})
    assert not errors(problems)
    assert "The median of 'size'" in caveats(problems)


def test_yes_and_no_as_one_and_two_in_one_cohort(tmp_path):
    first, second = (one.assign(sex=(one["sex"] == "F") * 1) for one in (A, B))
    assert "recode" in stops(tmp_path, first, second.eval("sex = sex + 1"))
    assert "other values in b" in stops(tmp_path, first, second.assign(sex=[2, *second["sex"][1:]]))
    recoded = {"recode": {"sex": {1: 0, 2: 1}}}
    found = passes(tmp_path, first, second.eval("sex = sex + 1"), b=recoded)[1]
    assert list(found.predictors["sex"]) == list(second["sex"])


@pytest.mark.parametrize("seed", range(2, 8))
def test_ordinary_hospitals_raise_no_alarm(tmp_path, seed):
    rng = np.random.default_rng(seed)
    other = patients(seed, rng.integers(30, 150), follow_up=(3, rng.uniform(15, 120)))
    passes(tmp_path, A, other.assign(size=other["size"] * rng.uniform(0.5, 2)))


def test_a_far_event_rate_and_a_shifted_feature_are_caveats(tmp_path):
    shifted = features(1, list(B["patient"]))
    shifted["tumor_original_glcm_Contrast"] += 100
    rare = B.assign(recurred=B["recurred"].where(B["months"] < 10, 0))
    _, problems = hospitals(tmp_path, A, rare, measured={"bf.csv": shifted})
    assert not errors(problems)
    assert "By column 'recurred'" in caveats(problems)
    assert "1 of 5 lmax features" in caveats(problems)
