"""The paper's discovery cohort under the published procedure, with all nine models."""

import pytest

from studies.real_studies import assert_rendered, narrowed, read, report_text, run

PUBLISHED = [
    *("lda", "logit", "naive_bayes", "random_forest", "gradient_boosting", "tabnet"),
    *("mlp_sklearn", "mlp_ga", "mlp_bayes"),
]


@pytest.fixture(scope="module")
def results(reference_data, tmp_path_factory):
    study = reference_data / "tcia" / "all-patients.yml"
    return run(narrowed(study, tmp_path_factory.mktemp("all"), protocol="paper"))


def test_the_cohort_table_gives_the_published_figures(results):
    assert_rendered(results)
    text = report_text(results)
    for figure in (
        "131 (66.5%)",
        "107 (54.3%)",
        "66.10 (34.40 to 96.87)",
        "22.33 (9.67 to 69.33)",
    ):
        assert figure in text
    cohort = read(results, "cohort")
    assert (len(cohort), cohort.clinrisk_score.between(3, 5).sum()) == (197, 51)


def test_all_72_configurations_are_fitted_on_the_oversampled_rows(results):
    auc = read(results, "performance").query(
        "metric == 'auc' and voting == 'none' and model in @PUBLISHED"
    )
    assert auc.groupby(["endpoint", "n"]).size().to_dict() == {
        ("os", 214): 36,
        ("recurrence", 262): 36,
    }
    assert set(auc.model) == set(PUBLISHED)
    assert auc.estimate.between(0, 1).all()


def test_the_report_says_that_it_is_optimistic_and_not_validated(results):
    text = report_text(results)
    assert "optimistic" in text
    assert "no validation cohort" in text
    assert read(results, "cox").in_sample.all()


def test_the_default_analysis_reaches_the_published_c_index(reference_data, tmp_path):
    results = run(narrowed(reference_data / "tcia" / "all-patients.yml", tmp_path), "--no-report")
    found = read(results, "performance").query(
        "metric == 'c_index' and feature_set in ['none', 'all']"
    )
    found = found.set_index(["endpoint", "model"]).estimate
    assert found["os", "size"] == pytest.approx(0.598, abs=0.006)
    assert found["os", "combined"] > 0.61
    assert found["recurrence", "combined"] > 0.6
    cox = read(results, "cox")
    assert len(cox) == 40
    assert cox[["p", "lower", "p_per_sd"]].isna().all(axis=None)
