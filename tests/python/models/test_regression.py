"""The regressions and the score, against R and scikit-learn."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import truncnorm
from sklearn.linear_model import LogisticRegression, Ridge
from sksurv.metrics import concordance_index_censored

from crlmrad.models import regression
from crlmrad.models.likelihoods import FollowUp, Status
from crlmrad.models.radiomic_score import RIDGE, Ridges
from crlmrad.models.search import concordance

COX = """
library(survival)
d <- with(%s, data.frame(
  time = %s, event = %s, competing = 0, scale(cbind(a = age, b = log1p(nodes)))
))
fit <- coxph(Surv(time, event) ~ ridge(a, b, theta = 1, scale = FALSE), d, ties = "breslow")
risk <- 1 - summary(survfit(fit, d), times = 1500)$surv[1, ]
write.csv(cbind(d, risk, residual = resid(coxph(Surv(time, event) ~ 1, d, ties = "breslow"))))
"""
FINE_GRAY = """
d <- with(na.omit(survival::mgus2), data.frame(
  time = ptime, event = pstat, competing = death * (1 - pstat), scale(cbind(a = age, b = mspike))
))
fit <- cmprsk::crr(d$time, d$event + 2 * d$competing, d[c("a", "b")], gtol = 1e-10)
curves <- predict(fit, as.matrix(d[c("a", "b")]))
write.csv(cbind(d, risk = curves[max(which(curves[, 1] <= 120)), -1]))
"""


def in_r(code, horizon):
    table = pd.read_csv(io.BytesIO(subprocess.check_output(["Rscript", "-"], input=code.encode())))
    flags = (table[name].to_numpy() == 1 for name in ("event", "competing"))
    return table, FollowUp(table.time.to_numpy(float), *flags, horizon)


def our_risks(table, outcomes):
    x = table[["a", "b"]].to_numpy()
    score = x @ regression.coefficients(x, outcomes)
    return 1 - np.exp(-np.exp(score + outcomes.intercept(score)))


@pytest.mark.parametrize("cohort", [("gbsg", "rfstime", "status"), ("rotterdam", "dtime", "death")])
def test_cox_risks_and_residuals_are_those_of_coxph(cohort):
    table, outcomes = in_r(COX % cohort, 1500)
    assert_allclose(our_risks(table, outcomes), table.risk, rtol=1e-5)
    assert_allclose(outcomes.residuals(np.zeros(len(table))), table.residual, atol=1e-10)


def test_fine_gray_risks_are_those_of_cmprsk(monkeypatch):
    monkeypatch.setattr(regression, "PENALTY", 0)
    table, outcomes = in_r(FINE_GRAY, 120)
    assert outcomes.competing.sum() > 500
    assert_allclose(our_risks(table, outcomes), table.risk, rtol=1e-5)


@given(st.integers(0, 10**6), st.sampled_from([0, 1, 50]))
def test_logistic_coefficients_are_scikit_learns_even_under_separation(seed, effect):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(40, 3))
    outcomes = Status((effect * x[:, 0] + rng.logistic(size=40) > 0) * 1.0)
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(x, outcomes.outcome)
    beta = regression.coefficients(x, outcomes)
    assert_allclose(
        [*beta, outcomes.intercept(x @ beta)], [*theirs.coef_[0], *theirs.intercept_], atol=1e-6
    )


def test_a_rising_slope_is_the_plain_one_where_that_is_sure_and_never_negative():
    rng = np.random.default_rng(0)
    score = 3 * rng.normal(size=4000)
    outcomes = Status((0.4 * score + rng.logistic(size=4000) > 0) * 1.0)
    assert regression.rising_slope(score, outcomes) == pytest.approx(0.4, rel=0.05)
    assert 0 < regression.rising_slope(-score, outcomes) < 0.002
    blind = regression.rising_slope(np.tile([-1.0, 1], 50), Status(np.repeat([0.0, 1], 50)))
    assert blind == pytest.approx(truncnorm.mean(0, np.inf, scale=(100 / 4 + 1) ** -0.5))


@given(st.integers(0, 10**6), st.sampled_from([3, 25, 90]))
def test_the_score_is_the_mean_of_two_ridges_whichever_way_it_is_solved(seed, width):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(30, width + 8)), rng.normal(size=30)
    x, y = (x - x.mean(axis=0)) / x.std(axis=0), (y - y.mean()) / y.std()
    even = np.r_[np.full(width, 1 / width), np.full(8, 1 / 8)]
    expected = 0
    for variance in (even, even * np.corrcoef(y, x.T)[0, 1:] ** 4):
        scale = np.sqrt(variance / variance.sum())
        expected += Ridge(RIDGE).fit(x * scale, y).coef_ * scale / 2
    tables = {"a": x[:, :width], "b": x[:, width:]}
    everyone = np.ones(30, dtype=bool)
    found = Ridges(tables).coefficients(everyone, 3 * y + 1, [("a", "b"), ("a",)])
    assert_allclose(found["a", "b"], expected, atol=1e-10)
    alone = Ridges({"a": tables["a"]}).coefficients(everyone, y, [("a",)])
    assert_allclose(found["a",], alone["a",])


@given(st.integers(0, 10**6), st.sampled_from([3, 90]))
def test_the_patients_outside_a_fold_have_no_part_in_its_score(seed, width):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(30, width)), rng.normal(size=30)
    shared = Ridges({"a": x})
    for rows in rng.random((3, 30)) < 0.8:
        alone = Ridges({"a": x[rows]}).coefficients(rows[rows], y[rows], [("a",)])
        assert_allclose(shared.coefficients(rows, y[rows], [("a",)])["a",], alone["a",], atol=1e-12)


@pytest.mark.parametrize("factors", [2, 200])
def test_single_precision_moves_the_scores_of_a_large_table_by_under_a_ten_thousandth_sd(
    factors, monkeypatch
):
    rng = np.random.default_rng(factors)
    x = np.tile(rng.normal(size=(900, factors)), 6000 // factors)
    x = (x + 0.1 * rng.normal(size=x.shape)) / np.sqrt(1.01)
    rows, y = np.arange(900) < 700, x[:700, 0] + rng.normal(size=700)
    single = x @ Ridges({"a": x}).coefficients(rows, y, [("a",)])["a",]
    monkeypatch.setattr("crlmrad.models.radiomic_score.SINGLE_PRECISION_CELLS", x.size)
    double = x @ Ridges({"a": x}).coefficients(rows, y, [("a",)])["a",]
    assert 0 < np.abs(single - double).max() < 1e-4 * double.std()


@given(st.integers(0, 10**6))
def test_the_c_index_of_tuning_is_scikit_survivals_with_ties(seed):
    time, event, risk = np.random.default_rng(seed).integers([[9], [2], [5]], size=(3, 40))
    expected = concordance_index_censored(event == 1, time + 1, risk)[0]
    assert concordance(time, event, risk) == pytest.approx(expected)
