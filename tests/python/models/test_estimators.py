"""The steps and the models inside scikit-learn's own tools."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from crlmrad.errors import InputError
from crlmrad.models.estimators import Classifier, Clipper, ComBat, Preparer, Pruner
from models.examples import FAMILIES, sample

PATIENTS = sample(120, 4)
FEATURES = pd.DataFrame(PATIENTS.x, columns=list("abcd")).assign(twice_a=lambda f: 2 * f["a"])
FEATURES.loc[::17, "b"] = np.nan
SCANNERS = FEATURES.assign(scanner=["GE", "Siemens"] * 60)
NETWORKS = ("mlp_sklearn", "mlp_ga", "mlp_bayes", "tabnet", "clinical_mlp")


def pipeline(model, **preparation):
    return make_pipeline(Preparer(**preparation), Classifier(model, budget="quick", folds=2))


@pytest.mark.parametrize("model", [*FAMILIES, "clinical", *NETWORKS])
def test_every_model_cross_validates_in_a_pipeline(model):
    scores = cross_val_score(
        pipeline(model),
        FEATURES,
        PATIENTS.outcome,
        cv=2,
        scoring="roc_auc",
        params={"classifier__time": PATIENTS.time},
        error_score="raise",
    )
    # A quick search leaves a network too few epochs to be sure of learning.
    assert np.isfinite(scores).all() if model in NETWORKS else scores.mean() > 0.75


def test_a_grid_search_tunes_the_preparation_and_the_model():
    grid = {"preparer__reduced": [False, True], "classifier__model": ["lda", "logit"]}
    search = GridSearchCV(pipeline("lda", batch="scanner"), grid, cv=2, error_score="raise")
    assert search.fit(SCANNERS, PATIENTS.outcome).best_score_ > 0.7


def test_the_single_steps_add_up_to_the_preparer():
    steps = make_pipeline(
        ComBat(), SimpleImputer(strategy="median"), Clipper(), StandardScaler(), Pruner()
    )
    whole = Preparer(reduced=True, batch="scanner")
    assert_allclose(steps.fit_transform(SCANNERS), whole.fit_transform(SCANNERS), atol=1e-9)
    assert list(steps.get_feature_names_out()) == list(whole.get_feature_names_out()) == [*"abcd"]
    framed = clone(steps).set_output(transform="pandas").fit_transform(SCANNERS[::-1])
    assert (list(framed), framed.index[0]) == ([*"abcd"], 119)


def test_a_clone_is_unfitted_and_refits_to_the_same_risks_from_an_array():
    fitted = pipeline("logit").fit(FEATURES, PATIENTS.outcome)
    copy, x = clone(fitted), FEATURES.to_numpy()
    with pytest.raises(NotFittedError):
        copy.predict(x)
    risks = copy.fit(x, PATIENTS.outcome).predict_proba(x)
    assert_array_equal(risks, fitted.predict_proba(FEATURES))


def test_the_greater_label_is_the_event():
    labels = np.where(PATIENTS.outcome == 1, "yes", "no")
    fitted = pipeline("size").fit(FEATURES[["a"]], labels)
    assert roc_auc_score(PATIENTS.outcome, fitted.predict_proba(FEATURES[["a"]])[:, 1]) > 0.8
    assert fitted.score(FEATURES[["a"]], labels) > 0.7


def test_the_clipper_passes_scikit_learns_checks():
    check_estimator(Clipper(), on_skip=None)


@pytest.mark.parametrize(
    ("estimator", "x", "y", "message"),
    [
        (Classifier(budget="huge"), PATIENTS.x, PATIENTS.outcome, "budget"),
        (Classifier(), PATIENTS.x, np.arange(120) % 3, "two classes"),
        (Classifier("cox_net"), PATIENTS.x, PATIENTS.outcome, "follow-up times"),
        (Clipper((0.9, 0.1)), PATIENTS.x, None, "quantiles"),
        (ComBat(), FEATURES, None, "column 'scanner'"),
        (Preparer(), np.ones((20, 3)), None, "varies"),
        (Pruner(), np.ones((20, 3)), None, "varies"),
    ],
)
def test_bad_input_is_refused(estimator, x, y, message):
    with pytest.raises(InputError, match=message):
        estimator.fit(x, y)


def test_times_events_and_the_horizon_reach_a_survival_model():
    def mean_risk(horizon):
        cox = make_pipeline(Preparer(), Classifier("cox_net", "quick", horizon=horizon))
        early = (PATIENTS.event == 1) & (PATIENTS.time < 0.2)
        cox.fit(FEATURES, early, classifier__time=PATIENTS.time, classifier__event=PATIENTS.event)
        return cox.predict_proba(FEATURES)[:, 1].mean()

    # Nobody is censored before 0.5, so the true risks are plain shares.
    for horizon in (0.1, 0.5):
        assert mean_risk(horizon) == pytest.approx((PATIENTS.time <= horizon).mean(), abs=0.05)
