"""What is refused before any fitting, and how clinical predictors are coded."""

import gzip

import pytest

from crlmrad.errors import InputError
from crlmrad.tables.text import read_text
from tables.hospital import (
    N,
    accepted,
    assert_clean,
    clinical,
    cohort,
    errors,
    features,
    read,
    refused,
    two_hospitals,
    with_cell,
)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            with_cell(clinical(), 1, "months", -2.5),
            "P02, clinical.csv: The time to recurrence is neg",
        ),
        (
            with_cell(clinical(), 3, "months", 40),
            "P04, clinical.csv: The event of recurrence comes",
        ),
        (clinical(died=0), "os has 0 events among 24 patients"),
        (clinical(died=[1] * 7 + [0] * 17), "7 events among 24 patients: the folds need 8"),
        (clinical(fong=""), "'fong' has no values"),
        (clinical(fong=clinical()["died"]), "'fong' equals the outcome or time of os"),
        (clinical(site=[f"site {n}" for n in range(N)]), "24 categories"),
        (clinical(site=["yes", "no"] * 11 + ["yes", "maybe"]), "but also 'maybe'"),
    ],
    ids=range(8),
)
def test_clinical_faults(tmp_path, table, message):
    assert message in refused(tmp_path, {"clinical.csv": table})


@pytest.mark.parametrize(
    "copy", [clinical()["recurred"], 1 - clinical()["recurred"], clinical()["months"] * 30.4]
)
def test_a_feature_that_equals_the_outcome(tmp_path, copy):
    message = refused(tmp_path, {"features.csv": features().assign(tumor_score=copy)})
    assert "'score' equals the outcome or time of recurrence" in message


def test_the_same_feature_row_in_two_cohorts(tmp_path):
    second = features(1)
    second.iloc[7, 1:] = features().iloc[2, 1:]
    files = {"b.csv": clinical(), "b-features.csv": second.iloc[:, ::-1]}
    message = refused(tmp_path, files, cohorts=two_hospitals())
    assert "b, P08: The features equal those of P03 in a" in message


def test_the_same_scans_in_two_cohorts(tmp_path):
    first = cohort(features=None, images="dicom")
    cohorts = {"a": first, "b": first | {"role": "validation"}}
    assert "The same scan is also in a" in refused(tmp_path, cohorts=cohorts)


def test_all_problems_come_at_once(tmp_path):
    table = with_cell(with_cell(clinical(died=0), 1, "months", -2.5), 5, "patient", "P01")
    files = {
        "clinical.csv": with_cell(table, 2, "fong", -999),
        "features.csv": with_cell(features(), 3, "liver_original_glcm_Contrast", "error"),
    }
    message = errors(read(tmp_path, files, cohorts=two_hospitals())[1])
    for part in ("negative", "repeated", "0 events", "-999", "'error'", "b.csv", "b-features.csv"):
        assert part in message


def test_categories_are_coded_as_in_discovery(tmp_path):
    files = {
        "b.csv": clinical(site=["CITTÀ", "", "città", "nord"] * 6),
        "b-features.csv": features(1),
    }
    found = accepted(tmp_path, files, cohorts=two_hospitals())
    assert list(found.predictors.columns) == ["fong", "site=Città"]
    assert list(found.predictors["site=Città"].fillna(-1)[:4]) == [1, -1, 1, 0]


@pytest.mark.parametrize(
    ("site", "message"),
    [("Sud", "which no discovery patient has"), (2, "recode: {site: {2: CATEGORY}}")],
)
def test_another_coding_in_validation_is_refused(tmp_path, site, message):
    files = {"b.csv": clinical(site=site), "b-features.csv": features(1)}
    assert message in refused(tmp_path, files, cohorts=two_hospitals())


def test_a_packed_table(tmp_path):
    packed = gzip.compress(clinical().to_csv(index=False).encode())
    cohorts = {"a": cohort(clinical="c.csv.gz")}
    assert_clean(accepted(tmp_path, {"c.csv.gz": packed}, cohorts=cohorts))
    assert "cannot be read" in refused(tmp_path, {"c.csv.gz": packed[:-20]}, cohorts=cohorts)
    (tmp_path / "large.gz").write_bytes(gzip.compress(bytes(2_000_000)))
    with pytest.raises(InputError, match="unpacks to over 1 MB"):
        read_text(tmp_path / "large.gz", 1)
