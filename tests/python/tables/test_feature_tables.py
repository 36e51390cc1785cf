import pytest

from crlmrad.cohorts.feature_tables import recorded_settings
from crlmrad.study.feature_table import FeatureTable
from tables.hospital import (
    FEATURES,
    PREFIXED,
    accepted,
    assert_clean,
    batch_output,
    clinical,
    cohort,
    features,
    read,
    refused,
    region,
    save,
    two_hospitals,
)

BY_ROWS = {
    "file": "features.csv",
    "region_column": "Mask",
    "lesion_region": "*tumor.nrrd",
    "background_region": "*liver.nrrd",
}


def test_pyradiomics_batch_output(tmp_path):
    files = {"features.csv": batch_output()}
    assert_clean(accepted(tmp_path, files, cohorts={"a": cohort(features=BY_ROWS)}))
    assert "region_column" in refused(
        tmp_path, files, cohorts={"a": cohort(features="features.csv")}
    )


def test_recorded_settings(tmp_path):
    save(tmp_path, {"features.csv": batch_output()})
    found = recorded_settings(FeatureTable(file=tmp_path / "features.csv"), "patient")
    assert found == ["{'binWidth': 25, 'label': 1}"]
    save(tmp_path, {"features.csv": features()})
    assert recorded_settings(FeatureTable(file=tmp_path / "features.csv"), "patient") == []


def test_names_mangled_by_r_and_in_another_order(tmp_path):
    mangled = features().rename(columns=lambda name: name.replace("-", ".")).iloc[:, ::-1]
    assert_clean(accepted(tmp_path, {"features.csv": mangled}))
    files = {"features.csv": features(1), "b.csv": clinical(), "b-features.csv": mangled}
    found = accepted(tmp_path, files, cohorts=two_hospitals())
    assert_clean(found)
    assert list(found.features["lmax"].columns) == list(found.features["ratio"].columns) == FEATURES


def test_ids_outcomes_and_predictors_are_never_features(tmp_path):
    table = clinical(notes="text", accession_id=range(24), logit_1=0.3, general_info_VoxelNum=9)
    layout = {"file": "clinical.csv", "ignore": "LOGIT_*"}
    files = {"clinical.csv": table.merge(region("tumor"))}
    found = accepted(tmp_path, files, cohorts={"a": cohort(features=layout)})
    assert {name: list(frame) for name, frame in found.features.items()} == {"lmax": FEATURES}


def test_a_stray_numeric_column_is_pointed_out(tmp_path):
    files = {"features.csv": region("tumor").assign(age=range(24, 0, -1))}
    _, problems = read(tmp_path, files, cohorts={"a": cohort(features="features.csv")})
    assert any("not named like the rest: age" in str(problem) for problem in problems)


def test_a_feature_that_the_background_lacks_is_pointed_out(tmp_path):
    fewer = features().drop(columns="liver_original_glcm_Contrast")
    _, problems = read(tmp_path, {"features.csv": fewer})
    assert any("no ratio: original_glcm_Contrast" in str(problem) for problem in problems)


def test_a_zero_background_gives_a_gap(tmp_path):
    measured = features()
    measured.loc[0, "liver_original_glcm_Contrast"] = 0
    ratio = accepted(tmp_path, {"features.csv": measured}).features["ratio"]
    assert ratio.isna().sum(axis=None) == 1


@pytest.mark.parametrize("size", ["original_glcm_Contrast", "tumor_original_glcm_Contrast"])
def test_size_may_be_a_feature(tmp_path, size):
    found = accepted(tmp_path, size=size)
    assert list(found.size) == list(features()["tumor_original_glcm_Contrast"])


def test_size_may_be_a_feature_with_any_name(tmp_path):
    measured = region("tumor").rename(columns={"original_glcm_Contrast": "volume"})
    keys = {"cohorts": {"a": cohort(features="features.csv")}}
    found = accepted(tmp_path, {"features.csv": measured}, size="volume", **keys)
    assert list(found.size) == list(measured["volume"])
    assert "neither a clinical column nor a feature" in refused(tmp_path, size="diameter")


def test_a_wrong_prefix_shows_the_columns(tmp_path):
    cohorts = {"a": cohort(features=PREFIXED | {"lesion_prefix": "lesion_"})}
    message = refused(tmp_path, cohorts=cohorts)
    assert "starts with 'lesion_'" in message
    assert "tumor_original_shape_MeshVolume" in message


def test_a_feature_that_validation_lacks_is_refused(tmp_path):
    fewer = features(1).drop(columns="tumor_original_glcm_Contrast")
    message = refused(
        tmp_path, {"b.csv": clinical(), "b-features.csv": fewer}, cohorts=two_hospitals()
    )
    assert "lmax features of a are absent: original_glcm_Contrast" in message


def test_the_ratio_needs_a_background_in_every_cohort(tmp_path):
    files = {"b.csv": clinical(), "b-features.csv": features(1)}
    cohorts = two_hospitals(features={"file": "b-features.csv", "lesion_prefix": "tumor_"})
    (first, _), problems = read(tmp_path, files, cohorts=cohorts)
    assert list(first.features) == ["lmax"]
    assert any("no cohort uses the ratio" in str(problem) for problem in problems)
    assert "no background" in refused(tmp_path, files, cohorts=cohorts, feature_sets=["ratio"])


def test_a_study_wide_code_erases_no_ordinary_value(tmp_path):
    mean, table = "original_firstorder_Mean", region("tumor")
    table[mean] = [85 + at * 7 % 24 for at in range(24)]
    table.loc[0, "original_glcm_Contrast"] = 99
    table.loc[1, FEATURES] = [99, 99, 99, 99, 2.5]
    keys = {"cohorts": {"a": cohort(features="features.csv")}}
    lmax = accepted(tmp_path, {"features.csv": table}, missing=[99], **keys).features["lmax"]
    assert lmax.loc["P03", mean] == 99
    assert lmax.isna().sum(axis=1).tolist() == [1, 4] + [0] * 22
    cohorts = {"a": cohort(features={"file": "features.csv", "missing": 99})}
    found = accepted(tmp_path, {"features.csv": table}, cohorts=cohorts)
    assert found.features["lmax"].isna().sum(axis=1).tolist() == [1, 4, 1] + [0] * 21


def test_a_value_that_looks_like_a_code_can_be_confirmed(tmp_path):
    table = features()
    table.loc[0, "tumor_original_glcm_Contrast"] = 9999
    assert "`confirmed:`" in refused(tmp_path, {"features.csv": table})
    cohorts = {"a": cohort(features=PREFIXED | {"confirmed": "*Contrast"})}
    found = accepted(tmp_path, {"features.csv": table}, cohorts=cohorts)
    assert found.features["lmax"].loc["P01", "original_glcm_Contrast"] == 9999


@pytest.mark.parametrize(("protocol", "n"), [("sound", 24), ("both", 24), ("paper", 23)])
def test_only_the_paper_leaves_out_a_patient_without_a_background(tmp_path, protocol, n):
    table = features()
    table.loc[0, table.columns.str.startswith("liver_")] = None
    (found,), problems = read(tmp_path, {"features.csv": table}, protocol=protocol)
    assert len(found.table) == n
    assert found.features["ratio"].isna().all(axis=1).sum() == n - 23
    assert any(problem.patient == "P01" for problem in problems)


def test_a_set_that_most_patients_lack_is_refused(tmp_path):
    table = features()
    table.loc[:14, table.columns.str.startswith("liver_")] = None
    assert "`feature_sets: [lmax]`" in refused(tmp_path, {"features.csv": table})
    assert len(accepted(tmp_path, {"features.csv": table}, feature_sets=["lmax"]).table) == 24
