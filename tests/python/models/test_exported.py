"""Each predictor gives the risks of the library model that it stands for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.util import Surv

from crlmrad.models.registry import family
from crlmrad.models.samples import Sample
from models.examples import PARAMETERS, sample

WIDTHS = [1, 9, 100]


def tree_arguments(width):
    offered = round(width**0.5)
    return {"n_estimators": 8, "max_features": offered, "min_samples_leaf": 4, "random_state": 3}


LIBRARY_MODELS = {
    "lda": lambda width: LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.6),
    "logit": lambda width: LogisticRegression(C=1 / (0.2 * width), tol=1e-10, max_iter=1000),
    "clinical": lambda width: LogisticRegression(tol=1e-10, max_iter=1000),
    "naive_bayes": lambda width: GaussianNB(var_smoothing=0.5),
    "random_forest": lambda width: RandomForestClassifier(**tree_arguments(width)),
    "gradient_boosting": lambda width: GradientBoostingClassifier(
        learning_rate=0.15, max_depth=3, subsample=0.7, **tree_arguments(width)
    ),
}


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", LIBRARY_MODELS)
def test_classifiers_equal_scikit_learn(name, width):
    train, new = sample(width=width), sample(width=width, seed=1).x
    ours = family(name).fit(PARAMETERS.get(name, {}), train, 3)
    theirs = LIBRARY_MODELS[name](width).fit(train.x, train.outcome)
    tolerance = 1e-4 if name in ("logit", "clinical") else 1e-9
    assert_allclose(ours.risk(new), theirs.predict_proba(new)[:, 1], atol=tolerance)


def test_trees_round_a_value_on_a_threshold_as_scikit_learn_does():
    train = sample(width=1)
    ours = family("random_forest").fit(PARAMETERS["random_forest"], train, 3)
    theirs = LIBRARY_MODELS["random_forest"](1).fit(train.x, train.outcome)
    edges = ours.threshold[:, None]
    assert_allclose(ours.risk(edges), theirs.predict_proba(edges)[:, 1], atol=1e-12)


@pytest.mark.parametrize("first_offered", [1, 1500])
def test_the_lasso_equals_another_solver_and_empties_at_a_fraction_of_one(
    first_offered, monkeypatch
):
    monkeypatch.setattr("crlmrad.models.linear._LASSO_START", first_offered)
    train = sample(width=20)
    empties = np.abs((train.outcome - train.outcome.mean()) @ train.x).max()
    theirs = LogisticRegression(
        C=1 / (0.2 * empties), l1_ratio=1, solver="saga", tol=1e-8, max_iter=5000, random_state=0
    ).fit(train.x, train.outcome)
    ours = family("logit").fit({"l1_fraction": 0.2}, train, 3)
    assert_allclose(ours.risk(train.x), theirs.predict_proba(train.x)[:, 1], atol=0.02)
    kept = [family("logit").fit({"l1_fraction": f}, train, 3).linear.any() for f in (0.95, 1.05)]
    assert kept == [True, False]


def test_a_stage_of_boosting_equals_a_shorter_fit():
    train, boosting = sample(), family("gradient_boosting")
    stages = [PARAMETERS["gradient_boosting"] | {"n_estimators": n} for n in (3, 8)]
    for parameters, model in zip(stages, boosting.fit_all(stages, train, 3), strict=True):
        assert_allclose(model.risk(train.x), boosting.fit(parameters, train, 3).risk(train.x))


@pytest.mark.parametrize("width", WIDTHS)
def test_cox_risk_is_scikit_survivals_at_the_horizon(width):
    train, new = sample(width=width, horizon=1.0), sample(width=width, seed=1).x
    y = Surv.from_arrays(train.event, train.time)
    largest = CoxnetSurvivalAnalysis(l1_ratio=0.3, n_alphas=3).fit(train.x, y).alphas_[0]
    theirs = CoxnetSurvivalAnalysis(
        alphas=[0.2 * largest], l1_ratio=0.3, tol=1e-12, fit_baseline_model=True
    ).fit(train.x, y)
    expected = [1 - curve(1.0) for curve in theirs.predict_survival_function(new)]
    ours = family("cox_net").fit(PARAMETERS["cox_net"], train, 3)
    assert_allclose(ours.risk(new), expected, atol=0.01)


@pytest.mark.parametrize("width", WIDTHS)
def test_forest_risk_is_scikit_survivals_at_the_horizon(width):
    # Times on a grid this coarse are their own intervals, so both forests see the same order.
    x, new = sample(width=width).x, sample(width=width, seed=1).x
    time = np.argsort(np.argsort(-x[:, 0])) // 15 + 1.0
    event = np.arange(60) % 5 != 0
    theirs = RandomSurvivalForest(**tree_arguments(width)).fit(x, Surv.from_arrays(event, time))
    expected = [1 - curve(2) for curve in theirs.predict_survival_function(new)]
    train = Sample(x, event.astype(float), time, event.astype(float), horizon=2.0)
    ours = family("survival_forest").fit(PARAMETERS["survival_forest"], train, 3)
    assert_allclose(ours.risk(new), expected, atol=1e-12)
