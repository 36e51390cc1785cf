"""Horizons, and deaths that come before the event."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sksurv.nonparametric import cumulative_incidence_competing_risks, kaplan_meier_estimator

from crlmrad.cohorts.assemble import read_cohorts
from crlmrad.cohorts.outcomes import default_horizon
from crlmrad.study.endpoint import Endpoint
from crlmrad.study.settings import load_study
from tables.hospital import errors
from tables.synthetic import (
    DEATH,
    RECURRENCE,
    caveats,
    died_first,
    hospitals,
    passes,
    patients,
    stops,
)

A, B = patients(0), patients(1)
BOTH = {"recurrence": RECURRENCE, "os": DEATH}


def with_states(table):
    states = np.array([["No evidence of disease", "Died of other causes"], ["AWD", "DOD"]])
    return table.assign(state=states[table["recurred"], table["died"]])


def scanned_earlier(table):
    """Follow-up for recurrence ends at a last scan, long before death."""
    return table.assign(
        months=table["months"].mask(died_first(table), table["months"] - 6).clip(0.1)
    )


@given(st.lists(st.floats(0.1, 130), min_size=1, max_size=40))
def test_the_default_horizon_is_the_longest_with_a_quarter_at_risk(times):
    horizon = default_horizon(pd.Series([*times, np.nan]))
    usual = [h for h in (6, 12, 24, 36, 60) if np.mean(np.array(times) >= h) >= 0.25]
    assert horizon == usual[-1] if usual else 0 < horizon < 6
    assert np.mean(np.array(times) >= horizon - 1e-9) >= 0.25


def test_discoverys_horizon_holds_where_follow_up_ends_before_it(tmp_path):
    (first, second), problems = hospitals(tmp_path, A, patients(1, follow_up=(6, 20)))
    assert not errors(problems)
    assert first.horizons == second.horizons == {"recurrence": 24}
    assert second.flow["n"].iloc[-1] == 120
    assert "figures for that time cannot be estimated" in caveats(problems)


def test_a_horizon_beyond_discoverys_follow_up(tmp_path):
    endpoints = {"recurrence": RECURRENCE | {"horizon": 200}}
    assert "another `horizon`" in stops(tmp_path, A, endpoints=endpoints)


@pytest.mark.parametrize(
    "endpoints",
    [
        BOTH,
        {"recurrence": RECURRENCE | {"event": "state"}},
        {"recurrence": RECURRENCE | {"event": "state", "event_values": ["AWD", "DOD"]}},
        {"recurrence": RECURRENCE | {"event": "code", "competing_values": [2]}},
    ],
    ids=["death endpoint", "states", "declared states", "competing_values"],
)
def test_every_way_of_recording_gives_the_same_competing_events(tmp_path, endpoints):
    table = with_states(A).assign(code=A["recurred"] + 2 * died_first(A))
    (found,) = passes(tmp_path, table, endpoints=endpoints)
    ours = found.table[[f"recurrence_{part}" for part in ("event", "time", "competing")]]
    np.testing.assert_allclose(ours.T, [A["recurred"], A["months"], died_first(A)])
    early = (died_first(A) & (A["months"] < 24)).to_numpy()
    assert set(found.table["recurrence_outcome"][early]) == {0}
    assert "os_competing" not in found.table


@pytest.mark.parametrize("event", ["recurred", "state"])
def test_a_death_that_follow_up_does_not_reach_does_not_compete(tmp_path, event):
    table = with_states(A)
    late = died_first(A) & (A["months"] > 20)
    table.loc[late, "months"] -= 6
    endpoints = BOTH | {"recurrence": RECURRENCE | {"event": event}}
    (found,), problems = hospitals(tmp_path, table, endpoints=endpoints)
    assert list(found.table["recurrence_competing"]) == list(died_first(A) & ~late)
    assert f"{late.sum()} patients died without recurrence after" in caveats(problems)


def test_follow_up_ends_at_death(tmp_path):
    table = A.assign(months=A["months"] + 10 * died_first(A))
    (found,) = passes(tmp_path, table, endpoints=BOTH)
    np.testing.assert_allclose(found.table["recurrence_time"], A["months"])
    assert "after the patient's death" in stops(tmp_path, table, endpoints=BOTH, protocol="both")


def test_every_cohort_must_record_deaths_alike(tmp_path):
    assert "`competing: false`" in stops(tmp_path, A, scanned_earlier(B), endpoints=BOTH)
    by_state = {"recurrence": RECURRENCE | {"event": "state"}}
    plain = B.assign(state=B["recurred"])
    assert "competing_values" in stops(tmp_path, with_states(A), plain, endpoints=by_state)
    by_state["recurrence"]["competing"] = False
    for found in passes(tmp_path, with_states(A), plain, endpoints=by_state):
        assert "recurrence_competing" not in found.table


def test_the_papers_protocol_keeps_status_at_last_contact(tmp_path):
    (found,) = passes(tmp_path, A, endpoints=BOTH, protocol="paper")
    assert "recurrence_competing" not in found.table
    assert found.horizons == {"recurrence": None, "os": None}
    assert list(found.table["recurrence_outcome"]) == list(A["recurred"])


def test_a_death_from_the_disease_leaves_other_deaths_to_compete(tmp_path):
    table, death = with_states(A), DEATH | {"event": "state"}
    (found,), problems = hospitals(tmp_path, table, endpoints={"cancer_death": death})
    assert list(found.table["cancer_death_event"]) == list(table["state"] == "DOD")
    assert list(found.table["cancer_death_competing"]) == list(died_first(A))
    assert "taken to be of `kind: death_from_disease`" in str(problems)
    assert "its `kind`" in stops(tmp_path, table, endpoints={"crlm_death": death})
    (found,) = passes(tmp_path, table, endpoints={"crlm_death": death | {"kind": "death"}})
    assert list(found.table["crlm_death_event"]) == list(A["died"])


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("overall_recurrence", "recurrence"),
        ("recurrence_free_survival", "recurrence_or_death"),
        ("OverallSurvival", "death"),
        ("disease_specific_survival", "death_from_disease"),
        ("primary", None),
    ],
)
def test_what_a_name_says(name, kind):
    assert Endpoint(event="e").kind_as(name) == kind


def test_liver_recurrence_in_tcia(reference_data):
    study = load_study(reference_data / "tcia" / "all-patients.yml")
    liver = Endpoint(
        event="progression_or_recurrence_liveronly", time="months_to_liver_DFS_progression"
    )
    (tcia,), _ = read_cohorts(
        study.model_copy(update={"endpoints": study.endpoints | {"ihr": liver}})
    )
    event, time, competing = (tcia.table[f"ihr_{p}"] for p in ("event", "time", "competing"))
    months, risks = cumulative_incidence_competing_risks((event + 2 * competing).astype(int), time)
    assert (tcia.horizons["ihr"], round(risks[1][months <= 60][-1], 2)) == (60, 0.40)
    assert round(tcia.table["ihr_outcome"][(competing == 0) | (time >= 60)].mean(), 2) == 0.47
    months, free = kaplan_meier_estimator(event == 1, time)
    assert 1 - free[months <= 60][-1] > 0.41
