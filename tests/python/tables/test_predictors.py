"""Clinical predictors: categories, codes for unknown, and outcomes in disguise."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.cohorts.encoder import Encoder
from crlmrad.errors import InputError
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.codes import undeclared_codes
from tables.hospital import errors, features
from tables.synthetic import caveats, hospitals, passes, patients, stops

A, B = patients(0), patients(1)


def column(values):
    return A.assign(x=np.resize(values, len(A)))


@pytest.mark.parametrize(
    ("values", "indicators"),
    [
        (["-", "-", "+"], ["+"]),
        (["0-2", "0-2", "3-5"], ["3-5"]),
        (["1", "1", "2", "3+"], ["2", "3+"]),
        (["<5 cm", "<5 cm", ">=5 cm"], [">=5 cm"]),
        (["no"] * 10 + ["FOLFOX", "FOLFIRI"], ["FOLFIRI", "FOLFOX"]),
        (["0"] * 10 + ["FOLFOX", "FOLFIRI"], ["FOLFIRI", "FOLFOX"]),
    ],
)
def test_what_is_read_as_categories(tmp_path, values, indicators):
    (found,) = passes(tmp_path, table := column(values), clinical_predictors=["x"])
    assert list(found.predictors) == [f"x={level}" for level in indicators]
    np.testing.assert_array_equal(found.predictors.T, [table["x"] == one for one in indicators])


def test_a_cohort_with_only_minus_signs_has_no_gaps(tmp_path):
    found = passes(tmp_path, column(["+", "+", "-"]), B.assign(x="-"), clinical_predictors=["x"])
    assert set(found[1].predictors["x=-"]) == {1}


def test_a_band_that_overlaps_the_numbers_is_no_category(tmp_path):
    assert "`categories: [x]`" in stops(
        tmp_path, column(["1", "2", "3", "2-3"]), clinical_predictors=["x"]
    )


@pytest.mark.parametrize(
    ("declared", "columns"), [(["x"], ["x=1", "x=3"]), ({"x": [3]}, ["x=2", "x=1"])]
)
def test_numbers_that_the_study_declares_categories(tmp_path, declared, columns):
    (found,) = passes(
        tmp_path, column([2, 2, 1, 3]), clinical_predictors=["x"], categories=declared
    )
    assert list(found.predictors) == columns


@pytest.mark.parametrize("value", ["yes", "FOLFOX"])
def test_a_predictor_that_yields_nothing(tmp_path, value):
    table = column([value, ""])
    assert """`recode: {x: {"": no}}`""" in stops(tmp_path, table, clinical_predictors=["x"])
    (found,) = passes(tmp_path, table, clinical_predictors=["x"], a={"recode": {"x": {"": "no"}}})
    assert found.predictors.sum().tolist() == [60]


def test_categories_are_fitted_on_the_final_discovery_patients(tmp_path):
    table = A.assign(sex=["M"] * 65 + ["F"] * 55)
    measured = {"af.csv": features(0, list(A["patient"][20:]))}
    for found in passes(tmp_path, table, B, measured=measured):
        assert list(found.predictors) == ["fong", "sex=M"]


def test_a_rare_category_may_fall_in_the_test_cohort(tmp_path):
    table = A.assign(sex=["X", *A["sex"][1:]], year=[2020] * 30 + [2010] * 90)
    split = {"split": {"date": "year", "since": 2020}}
    (_, test), problems = hospitals(tmp_path, table, a=split)
    assert (errors(problems), test.predictors["sex=F"].isna().sum()) == ("", 1)
    assert "treated as unknown" in caveats(problems)


@given(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1, max_size=30))
def test_the_encoder_agrees_with_pandas(cells):
    table = pd.DataFrame({"x": pd.Series(["a", "b", *cells], dtype="str")})
    encoder = Encoder.fit(table, {}, ProblemLog())
    counts = table["x"].value_counts()
    assert counts[encoder.levels["x"][0]] == counts.max()
    expected = pd.get_dummies(table, prefix_sep="=", dtype=float).mask(table["x"].isna())
    found = encoder.encode(table, ProblemLog())
    assert len(found.columns) == len(counts) - 1
    pd.testing.assert_frame_equal(found, expected[found.columns])


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([0, 1, 2, 3, 4, 5] * 5 + [9], [9]),
        ([0, 1] * 9 + [8, 9], [8, 9]),
        ([0, 1, 2, 3] * 5 + [88, 99], [88, 99]),
        ([0, 1, 2, 3] * 5 + [-1], [-1]),
        ([*range(35, 86)] + [99] * 6, [99]),
        ([*range(35, 86), 88, 99], []),
        ([6] * 9 + [7] * 20 + [8] * 8 + [9] * 12, []),
        ([1] * 30 + [2] * 15 + [3] * 8 + [4, 4, 5, 6, 9], []),
        ([-1, 1] * 9, []),
        ([-2, -1, 0, 1, 2] * 5, []),
        ([1.5, 2.2, 7.1, 20.4] * 5 + [88], []),
    ],
    ids=range(11),
)
def test_which_numbers_are_taken_for_codes(values, codes):
    values = np.array(values, dtype=float)
    assert sorted(set(values[undeclared_codes(values, clinical=True)])) == codes


@pytest.mark.parametrize("code", [9, 88, -1])
def test_a_code_is_declared_by_column_or_confirmed(tmp_path, code):
    table = A.assign(fong=A["fong"].mask(A.index < 5, code), size=A["size"].mask(A.index < 5, 9))
    assert f"`missing: {{fong: [{code}]}}`" in stops(tmp_path, table)
    for keys in ({"missing": [-999, {"fong": code}]}, {"a": {"missing": {"fong": [code]}}}):
        (found,) = passes(tmp_path, table, **keys)
        assert found.table[["fong", "size"]].isna().sum().tolist() == [5, 0]
    assert passes(tmp_path, table, confirmed="fong")[0].predictors["fong"].iloc[0] == code


def test_a_study_wide_code_never_erases_an_ordinary_value(tmp_path):
    table = A.assign(fong=A["fong"].mask(A.index < 5, 99), months=[99, 110, *A["months"][2:]])
    assert "in 'months' it could be a true value" in stops(tmp_path, table, missing=99)
    (found,) = passes(tmp_path, table, missing=99, confirmed="months")
    assert (found.table["fong"].isna().sum(), found.table["recurrence_time"].iloc[0]) == (5, 99)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("vital_status", A["died"]),
        ("x", A["died"].map({0: "Alive", 1: "Dead"})),
        ("x", A["survival"]),
        ("x", (A["survival"] * 30.4375).round()),
        ("x", A["recurred"] | A["died"]),
        ("x", A["recurred"] & (A.index % 3 > 0)),
    ],
    ids=range(6),
)
def test_another_endpoints_outcome_is_no_predictor(tmp_path, name, values):
    table = A.assign(**{name: values})
    assert "seems to be an outcome" in stops(tmp_path, table, clinical_predictors=[name])
    passes(tmp_path, table, clinical_predictors=[name], confirmed=[name])


@pytest.mark.parametrize(
    "name", ["disease_free_interval", "prior_recurrence", "progression on chemo"]
)
def test_the_past_is_a_predictor(tmp_path, name):
    passes(tmp_path, A.assign(**{name: B["months"]}), clinical_predictors=[name])


def test_an_outcome_cannot_be_renamed_into_a_predictor(tmp_path):
    with pytest.raises(InputError, match="cannot be a predictor"):
        hospitals(tmp_path, A, a={"columns": {"fong": "months"}})


def test_recurrence_from_dates_needs_its_own_date(tmp_path):
    table = A.assign(
        start="2010-01-01", end=pd.Timestamp("2010") + pd.to_timedelta(A["months"] * 30, "D")
    )
    dates = {"event": "recurred", "start_date": "start", "last_contact_date": "end"}
    assert "`event_date: end`" in stops(tmp_path, table, endpoints={"recurrence": dates})
    (found,) = passes(tmp_path, table, endpoints={"recurrence": dates | {"event_date": "end"}})
    np.testing.assert_allclose(
        found.table["recurrence_time"], A["months"] * 30 / 30.4375, atol=0.04
    )
    passes(tmp_path, table, endpoints={"os": dates | {"event": "died"}})
