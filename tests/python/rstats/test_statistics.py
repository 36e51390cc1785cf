"""R's statistics against SciPy, scikit-learn and scikit-survival."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sksurv.compare import compare_survival
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.metrics import concordance_index_censored, cumulative_dynamic_auc
from sksurv.util import Surv

from crlmrad import rbridge
from crlmrad.evaluation.appraisal import appraise
from crlmrad.evaluation.prognosis import cox_table
from crlmrad.evaluation.scored_cohort import ScoredCohort, Verdicts
from crlmrad.results.key import Key

quick = settings(max_examples=25, deadline=None, derandomize=True)


def cohort(seed, n=90):
    """Synthetic patients whose hazard rises with `signal`."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=n)
    due, censored = rng.exponential(30 * np.exp(-signal)), rng.uniform(5, 90, n)
    return pd.DataFrame(
        {"signal": signal, "time": np.minimum(due, censored), "event": (due <= censored) * 1.0},
        index=pd.Index([f"{number:03}" for number in range(n)], name="patient"),
    )


def survival_of(patients):
    return Surv.from_arrays(patients["event"] == 1, patients["time"])


def hazard_ratio(value, patients):
    fit = CoxPHSurvivalAnalysis(ties="efron").fit(np.c_[value * 1.0], survival_of(patients))
    return np.exp(fit.coef_[0])


@quick
@given(st.integers(0, 10_000), st.integers(5, 40), st.integers(3, 300))
def test_pruning_leaves_no_correlated_pair_and_drops_nothing_needlessly(seed, n, width):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 6))[:, rng.integers(6, size=width)] + rng.normal(size=(n, width))
    x = x.round(1)
    pruning = rbridge.call("prune_features", data=x)
    rho, kept = stats.spearmanr(x).statistic, pruning["kept"].to_numpy()
    assert (np.abs(np.triu(rho[kept][:, kept], 1)) < 0.5).all()
    dropped = pruning[~kept]
    rival = dropped["displaced_by"].astype(int).to_numpy()
    assert kept[rival].all() and (rival < dropped.index).all()
    np.testing.assert_allclose(dropped["rho"], rho[rival, dropped.index])
    assert (dropped["rho"].abs() >= 0.5).all()


@quick
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 4)), min_size=1, max_size=25))
def test_auc_is_scikit_learns_whatever_the_ties_and_direction(rows):
    outcome, risk = np.array(rows).T
    auc = rbridge.call("auc_interval", outcome=outcome, risks=risk / 4).iloc[0]
    expected = roc_auc_score(outcome, risk) if len(set(outcome)) == 2 else np.nan
    assert auc["estimate"] == pytest.approx(expected, nan_ok=True)
    assert not auc["lower"] > auc["estimate"] + 1e-12 and not auc["upper"] < auc["estimate"] - 1e-12


@quick
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=5, max_size=5))
def test_fold_tests_are_scipys_exact_permutation_tests(rows):
    x, y = np.array(rows).T
    found = rbridge.call("compare_folds", x=x / 10, y=y / 10).iloc[0]
    exact = stats.PermutationMethod()
    assert found["p"] == pytest.approx(
        stats.wilcoxon(x - y, method=exact).pvalue if (x != y).any() else 1
    )
    assert found["p_rank_sum"] == pytest.approx(stats.mannwhitneyu(x, y, method=exact).pvalue)


@settings(quick, max_examples=100)
@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.integers(0, 1), st.integers(0, 2)), min_size=1, max_size=7
    )
)
def test_tiny_tied_cohorts_give_a_modest_number_or_none(rows):
    data = pd.DataFrame(rows, columns=["time", "event", "value"])
    cuts = rbridge.call("find_cutpoints", data=data).fillna({"cutpoint": 0})
    cox = rbridge.call("cox_by_cutpoint", data=data, cutpoints=cuts).iloc[0]
    assert 0.01 < cox["hr"] < 100 if cox["estimable"] else np.isnan(cox["hr"])
    scored = {"time": data["time"], "event": data["event"], "risks": data["value"]}
    for table in (
        rbridge.call("concordance_index", **scored),
        rbridge.call("time_dependent_auc", **scored, at=2),
    ):
        assert table["estimate"].dropna().between(0, 1 + 1e-12).all()


def test_the_discovery_cut_and_sd_are_applied_to_validation():
    cohorts = {"first": cohort(1), "second": cohort(2)}
    cohorts["second"]["signal"] *= 2
    values = {
        name: pd.DataFrame({"wavelet-HHH_x": c["signal"], "time": -c["signal"], "flat": 1.0})
        for name, c in cohorts.items()
    }
    values = {name: pd.concat({"lmax": table}, axis=1) for name, table in values.items()}
    values["second"] = values["second"].iloc[::-1, ::-1]
    table = cox_table(values, cohorts, "first").set_index("feature")
    row, second = table.loc["wavelet-HHH_x"], cohorts["second"]
    high = second["signal"] > row["cutpoint"]

    assert set(table["cohort"]) == {"second"} and not table["in_sample"].any()
    assert row["cutpoint"] in cohorts["first"]["signal"].to_numpy()
    assert row["hr"] == pytest.approx(hazard_ratio(high, second), rel=1e-5)
    assert row["hr"] > 1 > table.loc["time", "hr"]
    per_sd = hazard_ratio(second["signal"] / cohorts["first"]["signal"].std(), second)
    assert row["hr_per_sd"] == pytest.approx(per_sd, rel=1e-5)
    assert row["p_logrank"] == pytest.approx(compare_survival(survival_of(second), high)[1])
    np.testing.assert_allclose(table["p_adjusted"][:2], stats.false_discovery_control(table.p[:2]))
    assert not table.loc["flat", "estimable"]


def test_without_validation_times_discovery_is_tested_and_says_so():
    cohorts = {"first": cohort(1), "second": cohort(2).assign(time=np.nan)}
    values = {
        name: pd.concat({"lmax": patients[["signal"]]}, axis=1)
        for name, patients in cohorts.items()
    }
    table = cox_table(values, cohorts, "first")
    assert table[["cohort", "in_sample"]].to_numpy().tolist() == [["first", True]]
    assert cox_table(values, cohorts, "second").empty


def appraised(patients, horizon):
    """The tables of a model that is right and one that is wrong, and the risks of each."""
    risks = {
        model: stats.logistic.cdf(sign * patients["signal"]).round(2)
        for model, sign in (("size", -1), ("logit", 1))
    }
    verdicts = {
        Key("sound", "death", "lmax", False, model): Verdicts.frozen(risk, 0.5, 0.5)
        for model, risk in risks.items()
    }
    outcome = patients["event"]
    if horizon:
        by_then = (patients["time"] <= horizon) * 1.0
        outcome = by_then.mask((by_then == 1) & (outcome == 0))
    outcomes = patients.assign(outcome=outcome, competing=0.0).drop(columns="signal")
    right = list(verdicts)[1:]
    return appraise(
        ScoredCohort("v", outcomes, horizon, verdicts, patients[[]]), right, right
    ), risks


def test_every_score_gets_scikit_survivals_c_index_and_nearly_its_auc():
    patients = cohort(0)
    tables, risks = appraised(patients, 24)
    found = tables["survival_performance"].set_index(["model", "metric"])["estimate"]
    for model, risk in risks.items():
        c_index = concordance_index_censored(patients["event"] == 1, patients["time"], risk)[0]
        auc = cumulative_dynamic_auc(survival_of(patients), survival_of(patients), risk, 24)[0][0]
        assert found[model, "c_index"] == pytest.approx(c_index)
        # Its censoring weights are Kaplan-Meier's, and ours depend on the risk.
        assert found[model, "auc_t"] == pytest.approx(auc, abs=0.01)
    assert tables["risk_groups"]["hr"].item() == pytest.approx(
        hazard_ratio(risks["logit"] > 0.5, patients), rel=1e-5
    )


def test_without_times_shown_models_get_scikit_learns_calibration_and_no_risk_groups():
    patients = cohort(1).assign(time=np.nan)
    tables, risks = appraised(patients, None)
    found = tables["calibration"].set_index("metric")["estimate"]
    logit = np.c_[stats.logistic.ppf(risks["logit"])]
    slope = LogisticRegression(C=1e12, tol=1e-10).fit(logit, patients["event"]).coef_[0, 0]
    assert found["slope"] == pytest.approx(slope, rel=1e-5)
    assert found["brier"] == pytest.approx(brier_score_loss(patients["event"], risks["logit"]))
    assert set(tables["decision_curve"]["model"]) == {"logit"}
    assert not {"risk_groups", "survival_performance"} & set(tables)
