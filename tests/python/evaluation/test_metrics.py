import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp
from sklearn import metrics as reference

from crlmrad.evaluation.metrics import metrics, youden_threshold
from crlmrad.evaluation.scored_cohort import ScoredCohort, Verdicts
from crlmrad.evaluation.subgroups import subgroup_rows
from crlmrad.evaluation.transfer import feature_shift
from crlmrad.protocols.patients import assign_folds
from crlmrad.results.key import Key

seeds = st.integers(0, 10**6)


def scored(seed, n=60):
    rng = np.random.default_rng(seed)
    outcome = rng.permutation(np.arange(n) < rng.integers(15, n - 15)).astype(int)
    risk = np.round(0.2 * outcome + 0.8 * rng.random(n), rng.integers(1, 4))
    return pd.DataFrame({"outcome": outcome, "risk": risk, "predicted": (risk >= 0.5) * 1})


def by_scikit_learn(rows):
    return [
        reference.roc_auc_score(rows.outcome, rows.risk),
        reference.average_precision_score(rows.outcome, rows.risk),
        reference.accuracy_score(rows.outcome, rows.predicted),
        reference.recall_score(rows.outcome, rows.predicted),
        reference.recall_score(rows.outcome, rows.predicted, pos_label=0),
    ]


@given(seeds)
def test_metrics_equal_scikit_learns_with_ties(seed):
    rows = scored(seed)
    assert metrics(rows).tolist() == pytest.approx(by_scikit_learn(rows))


@given(seeds)
def test_a_weight_counts_a_patient_that_often(seed):
    rows = scored(seed).assign(weight=np.random.default_rng(seed).integers(1, 4, 60))
    drawn = rows.loc[rows.index.repeat(rows.weight)]
    assert metrics(rows).tolist() == pytest.approx(by_scikit_learn(drawn))


@given(seeds)
def test_youdens_threshold_reaches_the_top_of_the_roc_curve(seed):
    rows = scored(seed)
    false, true, _ = reference.roc_curve(rows.outcome, rows.risk)
    positive = rows.risk >= youden_threshold(rows.outcome.to_numpy(float), rows.risk.to_numpy())
    reached = positive[rows.outcome == 1].mean() - positive[rows.outcome == 0].mean()
    assert reached == pytest.approx((true - false).max())


def test_one_class_has_no_auc():
    assert np.isnan(metrics(scored(1).assign(outcome=1))["auc"])


@given(seeds)
def test_folds_share_out_events_non_events_and_unknowns(seed):
    outcome = np.random.default_rng(seed).choice([0, 1, np.nan], 83)
    counts = pd.crosstab(np.nan_to_num(outcome, nan=2), assign_folds(outcome, 5, seed))
    assert counts.shape == (3, 5)
    assert (counts.max(axis=1) - counts.min(axis=1)).max() <= 1


def test_a_subgroup_has_its_own_auc_unless_it_is_too_small():
    rows, key = scored(3), Key("sound", "e", "all", False, "radiomic")
    outcomes = rows[["outcome"]].assign(time=np.nan, event=rows.outcome, competing=0)
    groups = pd.DataFrame({"scanner": ["a"] * 52 + ["b"] * 7 + [None]})
    cohort = ScoredCohort(
        "v", outcomes, None, {key: Verdicts.frozen(rows.risk.to_numpy(), 0.5, 0.5)}, groups
    )
    table = subgroup_rows(cohort, key, 1).set_index("level")
    assert table.n.to_dict() == {"a": 52, "b": 7}
    assert table.auc["a"] == pytest.approx(by_scikit_learn(rows[:52])[0])
    assert np.isnan(table.auc["b"])


def test_shift_is_validation_minus_discovery_in_pooled_sds():
    discovery = pd.DataFrame({"moved": [1, 2, 3.0], "flat": 1.0, "same": [0, 1, np.nan]})
    table = feature_shift(discovery, discovery.assign(moved=[4, 5, 6.0])).set_index("feature")
    assert table.standardised_difference.to_dict() == {"moved": 3, "same": 0}
    assert table.ks.to_dict() == {"moved": 1, "same": 0}


@given(seeds)
def test_the_shift_is_scipys_test_of_each_feature_with_ties_and_gaps(seed):
    rng = np.random.default_rng(seed)
    discovery, validation = (
        pd.DataFrame(rng.normal(size=(n, 30)).round(1)).mask(rng.random((n, 30)) < 0.03)
        for n in (20, 12)
    )
    expected = ks_2samp(discovery, validation, nan_policy="omit")
    table = feature_shift(discovery, validation)
    assert table.ks.tolist() == pytest.approx(expected.statistic)
    assert table.p.tolist() == pytest.approx(expected.pvalue)
