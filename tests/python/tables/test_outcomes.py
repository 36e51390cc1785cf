"""Events, times and dates."""

from datetime import date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.tables.dates import parse_date
from tables.hospital import (
    N,
    accepted,
    assert_clean,
    clinical,
    dated,
    features,
    read,
    refused,
    two_hospitals,
    with_cell,
)

STATES = [
    "Alive with disease",
    "Died of other causes",
    "No evidence of disease",
    "Dead of disease",
]
DATED = {"start_date": "surgery", "event_date": "relapse", "last_contact_date": "seen"}


def recoded(column, no, yes):
    return clinical(**{column: np.where(clinical()[column], yes, no)})


def assert_dated(found):
    assert list(found.table["recurrence_event"]) == [0, 1] * (N // 2)
    np.testing.assert_allclose(found.table["recurrence_time"], [48, 12] * (N // 2), atol=0.01)


@pytest.mark.parametrize(
    ("no", "yes"),
    [("0.0", "1.0"), ("no", "Yes"), ("Alive", "DEAD"), ("FALSE", "TRUE"), ("censored", "event")],
)
def test_spellings_of_events(tmp_path, no, yes):
    assert_clean(accepted(tmp_path, {"clinical.csv": recoded("died", no, yes)}))


def test_the_papers_states_serve_each_endpoint(tmp_path):
    endpoints = {name: {"event": "state"} for name in ("os", "recurrence")}
    files = {"clinical.csv": clinical(state=STATES * 6)}
    table = accepted(tmp_path, files, endpoints=endpoints).table
    assert list(table["os_event"][:4]) == [0, 1, 0, 1]
    assert list(table["recurrence_event"][:4]) == [1, 0, 0, 1]
    (found,), _ = read(tmp_path, files, endpoints={"dfs": {"event": "state"}})
    assert list(found.table["dfs_event"][:4]) == [1, 1, 0, 1]
    assert "not clear" in refused(tmp_path, files, endpoints={"primary": {"event": "state"}})


@pytest.mark.parametrize(("no", "yes"), [(1, 2), (2, 1), ("A", "D"), ("alive", "yes")])
def test_ambiguous_events_need_a_mapping(tmp_path, no, yes):
    files = {"clinical.csv": recoded("died", no, yes)}
    assert "event_values" in refused(tmp_path, files)
    found = accepted(tmp_path, files, endpoints={"os": {"event": "died", "event_values": [yes]}})
    assert list(found.table["os_event"]) == list(clinical()["died"])


def test_a_mapping_does_not_turn_a_code_into_no_event(tmp_path):
    files = {"clinical.csv": with_cell(clinical(), 1, "died", -999)}
    endpoints = {"os": {"event": "died", "event_values": [1]}}
    assert "looks like a code" in refused(tmp_path, files, endpoints=endpoints)


def test_a_column_named_for_survival_is_queried(tmp_path):
    files = {"clinical.csv": clinical().rename(columns={"died": "alive"})}
    message = refused(tmp_path, files, endpoints={"os": {"event": "alive"}})
    assert "`event_values: {os: [1]}`" in message
    found = accepted(tmp_path, files, endpoints={"os": {"event": "alive", "event_values": [0]}})
    assert list(found.table["os_event"]) == list(1 - clinical()["died"])


def test_days_become_months(tmp_path):
    endpoints = {"os": {"event": "died", "time": "days", "time_unit": "days", "horizon": 48}}
    found = accepted(tmp_path, {"clinical.csv": clinical(days=1461)}, endpoints=endpoints)
    np.testing.assert_allclose(found.table["os_time"], 48)


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d-%b-%Y", "%Y-%m-%d %H:%M:%S"]
)
def test_times_from_dates(tmp_path, form):
    assert_dated(accepted(tmp_path, {"clinical.csv": dated(form)}, endpoints={"recurrence": DATED}))


def test_doubt_about_day_and_month_is_refused_until_the_study_says(tmp_path):
    doubtful = dated("%d/%m/%Y", "2015-03-04", to_relapse=31)
    files = {"clinical.csv": dated(), "b.csv": doubtful, "b-features.csv": features(1)}
    keys = {"endpoints": {"recurrence": DATED}}
    assert "date_order" in refused(tmp_path, files, cohorts=two_hospitals(), **keys)
    for order, days in {"day_first": 31, "month_first": 1}.items():
        found = accepted(tmp_path, files, cohorts=two_hospitals(date_order=order), **keys)
        assert found.table["recurrence_time"]["P02"] == pytest.approx(days / 30.4375)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("01/25/2016", "day first and others the month"),
        ("31/02/2016", "whole dates"),
        ("2016", "whole dates"),
        ("March 2016", "whole dates"),
        ("2016-13-05", "whole dates"),
        ("unknown", "on an unknown day"),
        ("20/01/2014", "negative"),
    ],
)
def test_a_bad_date_is_refused(tmp_path, cell, message):
    files = {"clinical.csv": with_cell(dated("%d/%m/%Y"), 1, "relapse", cell)}
    assert message in refused(tmp_path, files, endpoints={"recurrence": DATED})


def test_an_event_and_its_date_must_agree(tmp_path):
    files = {"clinical.csv": with_cell(dated(), 1, "recurred", 0)}
    message = refused(tmp_path, files, endpoints={"recurrence": DATED | {"event": "recurred"}})
    assert "P02, clinical.csv: 'recurred' says no recurrence, but 'relapse' has a date" in message


@given(st.dates(date(1960, 1, 1), date(2060, 1, 1)))
def test_any_day_returns_from_any_spelling(day):
    expected = datetime(day.year, day.month, day.day)
    assert parse_date(f"{day.day}/{day.month}/{day.year}", "day_first") == expected
    assert parse_date(f"{day:%m-%d-%Y}", "month_first") == expected
    assert parse_date(day.isoformat(), "day_first") == expected
    assert parse_date(str((day - date(1900, 1, 1)).days + 2), "day_first") == expected


def test_each_hospital_has_its_own_names_and_codes(tmp_path):
    names = {"patient": "Paziente", "died": "stato", "fong": "CRS", "months": "mesi"}
    files = {
        "clinical.csv": clinical(),
        "features.csv": features(1),
        "b.csv": recoded("died", 1, 2).rename(columns=names),
        "b-features.csv": features().rename(columns=names),
    }
    cohorts = two_hospitals(columns=names, event_values={"os": [2]})
    assert_clean(accepted(tmp_path, files, cohorts=cohorts))


def test_one_hospital_may_have_dates_where_another_has_times(tmp_path):
    (_, found), _ = read(
        tmp_path,
        {"b.csv": dated().drop(columns=["recurred", "months"]), "b-features.csv": features(1)},
        endpoints={"recurrence": {"event": "recurred", "time": "months", "horizon": 6}},
        cohorts=two_hospitals(endpoints={"recurrence": DATED}),
    )
    assert_dated(found)
    assert set(found.table["recurrence_outcome"]) == {0}  # The study's horizon holds there too.


@pytest.mark.parametrize("swapped", ["2016-03-04", "42433"])
def test_dates_that_a_spreadsheet_half_converted_are_refused(tmp_path, swapped):
    files = {"clinical.csv": with_cell(dated("%d/%m/%Y"), 1, "relapse", swapped)}
    message = refused(tmp_path, files, endpoints={"recurrence": DATED})
    assert "swapped their day and month" in message


def test_two_spellings_of_dates_may_mix(tmp_path):
    files = {"clinical.csv": with_cell(dated("%d/%m/%Y"), 1, "relapse", "2016-01-20")}
    assert_dated(accepted(tmp_path, files, endpoints={"recurrence": DATED}))


def test_a_code_for_an_unknown_date_is_not_taken_for_no_event(tmp_path):
    files = {"clinical.csv": with_cell(dated(), 1, "relapse", "-999")}
    message = refused(tmp_path, files, endpoints={"recurrence": DATED}, missing=[-999])
    assert "on an unknown day" in message


def test_a_blank_last_contact_is_named(tmp_path):
    files = {"clinical.csv": dated().assign(seen="")}
    assert "'seen' is blank" in str(read(tmp_path, files, endpoints={"recurrence": DATED})[1])
