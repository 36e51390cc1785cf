"""Horizons, follow-up, exclusions, and the flow that counts them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.cohorts.cohort import cohort_table
from crlmrad.cohorts.outcomes import binary_outcome
from crlmrad.cohorts.settling import paper_outcome
from crlmrad.cohorts.sources import with_image_features
from crlmrad.errors import Problem
from crlmrad.features.sets import with_sets
from crlmrad.study.settings import load_study
from tables.hospital import (
    IDS,
    N,
    accepted,
    clinical,
    cohort,
    features,
    read,
    refused,
    two_hospitals,
    with_cell,
)

NAN = np.nan
RECURRENCE = {"event": "recurred", "time": "months"}


def steps(found, endpoint="all"):
    return found.flow[found.flow["endpoint"] == endpoint].to_numpy()[:, 1:].tolist()


@pytest.mark.parametrize(
    ("horizon", "follow_up", "expected"),
    [
        (None, None, [1, 1, 1, 0, 0, 0, 1, 0, NAN]),
        (24, None, [1, 1, 0, NAN, 0, 0, NAN, NAN, NAN]),
        (None, 24, [1, 1, 1, NAN, 0, 0, 1, NAN, NAN]),
        (12, 30, [1, 0, 0, NAN, NAN, 0, NAN, NAN, NAN]),
    ],
)
def test_the_label_of_the_binary_task(horizon, follow_up, expected):
    event = pd.Series([1, 1, 1, 0, 0, 0, 1, 0, NAN])
    time = pd.Series([6, 24, 40, 6, 24, 40, NAN, NAN, 40])
    np.testing.assert_array_equal(binary_outcome(event, time, horizon, follow_up), expected)


@given(st.lists(st.tuples(*[st.integers(0, 50)] * 2), min_size=1), st.integers(1, 50))
def test_censoring_may_hide_a_label_but_never_changes_it(patients, horizon):
    true_time, last_contact = (pd.Series(part, dtype=float) for part in zip(*patients, strict=True))
    event, time = (true_time <= last_contact).astype(float), np.minimum(true_time, last_contact)
    label = binary_outcome(event, time, horizon, None)
    assert (label == (true_time <= horizon))[label.notna()].all()
    assert label[last_contact >= horizon].notna().all()


def test_early_censoring_leaves_only_the_papers_binary_task(tmp_path):
    endpoints = {"recurrence": RECURRENCE | {"horizon": 24}}
    (sound,), _ = read(tmp_path, endpoints=endpoints)
    assert steps(sound, "recurrence") == [["In the analysis", 24, 0]]
    assert sound.table["recurrence_outcome"].count() == 19
    (found,), _ = read(tmp_path, endpoints=endpoints, protocol="paper")
    assert steps(found, "recurrence") == [
        ["Censored before 24 months", 19, 5],
        ["In the binary task", 19, 0],
    ]
    assert found.table["recurrence_outcome"].sum() == 5
    assert list(found.table["recurrence_time"]) == list(clinical()["months"])


@pytest.mark.parametrize(("protocol", "kept"), [("both", 24), ("paper", 17)])
def test_min_follow_up_is_the_cohorts_own_under_the_papers_protocol(tmp_path, protocol, kept):
    files = {"b.csv": clinical(), "b-features.csv": features(1)}
    cohorts = two_hospitals(min_follow_up=24)
    (first, second), _ = read(tmp_path, files, protocol=protocol, cohorts=cohorts)
    study = load_study(tmp_path / "study.yml")
    assert paper_outcome(study, first, "recurrence").count() == N
    assert list(second.table.index[~second.short_follow_up]) == IDS[7:]
    assert paper_outcome(study, second, "recurrence")[IDS[7:]].count() == 16
    assert len(second.table) == steps(second)[-1][1] == kept


@pytest.mark.parametrize("protocol", ["sound", "both"])
def test_min_follow_up_keeps_every_known_status_under_sound(tmp_path, protocol):
    keys = {"endpoints": {"recurrence": RECURRENCE | {"horizon": 12}}, "protocol": protocol}
    (found,), _ = read(tmp_path, cohorts={"a": cohort(min_follow_up=36)}, **keys)
    np.testing.assert_array_equal(
        found.table["recurrence_outcome"], [NAN, 1, NAN, 1, NAN] + [0] * 19
    )


def test_every_way_of_leaving_is_counted_once(tmp_path):
    table = clinical().astype(object)
    table.loc[3, ["recurred", "died"]] = table.loc[6, "recurred"] = ""
    measured = features().drop(4)
    measured.loc[5, measured.columns.str.startswith("tumor_")] = NAN
    exclude = {"P01": "no contrast", "p02": "motion", "P03": "no contrast"}
    files = {"clinical.csv": table, "features.csv": measured}
    (found,), problems = read(tmp_path, files, cohorts={"a": cohort(exclude=exclude)})
    assert steps(found) == [
        ["In the clinical table", 24, 0],
        ["Excluded: no contrast", 22, 2],
        ["Excluded: motion", 21, 1],
        ["No outcome known", 20, 1],
        ["No features", 19, 1],
        ["No lesion features", 18, 1],
    ]
    assert steps(found, "recurrence")[0] == ["Outcome unknown", 17, 1]
    assert sorted(p.patient for p in problems if p.severity == "excluded") == IDS[:6]
    assert list(cohort_table([found])["patient"]) == IDS[6:]


def test_an_excluded_patients_faults_do_not_count(tmp_path):
    files = {
        "clinical.csv": with_cell(clinical(), 1, "months", -3),
        "features.csv": with_cell(features(), 1, "tumor_original_glcm_Contrast", "failed"),
    }
    accepted(tmp_path, files, cohorts={"a": cohort(exclude={"P02": "bad record"})})


def test_a_misspelt_exclusion_is_refused(tmp_path):
    assert "not in this table: P2" in refused(tmp_path, cohorts={"a": cohort(exclude={"P2": "x"})})


@pytest.mark.parametrize(("subgroups", "scanner"), [([], "DICOM's"), (["scanner"], "table's")])
def test_images_join_by_id(tmp_path, subgroups, scanner):
    files = {"clinical.csv": clinical(scanner="table's")}
    cohorts = {"a": cohort(features=None, images="dicom")}
    (found,), _ = read(tmp_path, files, cohorts=cohorts, subgroups=subgroups)
    lmax = pd.DataFrame({"original_shape_MeshVolume": np.arange(2.0, N)}, index=IDS[2:])[::-1]
    failed = [Problem(patient="P02", severity="excluded", problem="No lesion.")]
    study, scanners = load_study(tmp_path / "study.yml"), pd.Series("DICOM's", index=IDS)
    found, _ = with_image_features(
        study, found, with_sets({"lmax": lmax, "background": lmax * 4}), scanners, failed
    )
    assert steps(found)[1:] == [["No images", 23, 1], ["Images not usable", 22, 1]]
    assert list(found.size) == list(range(2, N))
    assert (found.features["ratio"] == 0.25).all(axis=None)
    assert set(found.groups["scanner"]) == {scanner}
