"""The paper's cohort, and two lung hospitals' tables, against published figures and pandas."""

import numpy as np
import pandas as pd
import pytest

from crlmrad.cohorts.assemble import read_cohorts
from crlmrad.study.settings import load_study
from tables.hospital import errors


def cohorts_of(path):
    study = load_study(path)
    cohorts, problems = read_cohorts(study)
    assert not errors(problems)
    return cohorts


def test_the_papers_cohort(reference_data):
    (tcia,) = cohorts_of(reference_data / "tcia" / "all-patients.yml")
    table = tcia.table
    assert (len(table), table["recurrence_event"].sum(), table["os_event"].sum()) == (
        197,
        131,
        107,
    )
    assert ((table["clinrisk_score"] >= 3).sum(), table["clinrisk_score"].isna().sum()) == (51, 29)
    for name, quartiles in {
        "os": [34.40, 66.10, 96.87],
        "recurrence": [9.67, 22.33, 69.33],
    }.items():
        found = table[f"{name}_time"].quantile([0.25, 0.5, 0.75])
        assert list(found) == pytest.approx(quartiles, abs=0.005)

    raw = pd.read_csv(reference_data / "tcia" / "features.csv", index_col=0).loc[table.index]
    names = tcia.features["ratio"].columns
    assert len(names) == 93
    np.testing.assert_allclose(tcia.features["lmax"], raw["tumor_" + names])
    expected = raw["tumor_" + names] / raw["liver_" + names].to_numpy()
    np.testing.assert_allclose(tcia.features["ratio"], expected.replace([np.inf, -np.inf], np.nan))


def test_the_split_by_scanner(reference_data):
    discovery, validation = cohorts_of(reference_data / "tcia" / "by-scanner.yml")
    assert (len(discovery.table), len(validation.table)) == (142, 55)
    assert discovery.table.index.intersection(validation.table.index).empty


def test_the_lung_tables(reference_data):
    cohorts = cohorts_of(reference_data / "lung" / "study.yml")
    for found, file in zip(cohorts, ["Moffitt.csv", "M-SPORE.csv"], strict=True):
        raw = pd.read_csv(reference_data / "lung" / file, dtype={"id": str}).set_index("id")
        assert sorted(found.table.index) == sorted(raw.index)
        raw, lmax = raw.loc[found.table.index], found.features["lmax"]
        assert list(found.table["death_in_two_years_event"]) == list(1 - raw["surv2yr"])
        assert list(lmax.columns) == list(cohorts[0].features["lmax"].columns)
        assert lmax.shape[1] == 1004
        np.testing.assert_allclose(lmax, raw[lmax.columns])
