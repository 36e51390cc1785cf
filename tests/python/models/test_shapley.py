"""SHAP values sum to the risk, and agree with the shap package."""

import numpy as np
import pytest
import shap
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.ensemble import RandomForestClassifier

from crlmrad.errors import InputError
from crlmrad.models.registry import family
from crlmrad.models.shapley import shap_values, summarise_background
from models.examples import KINDS, PARAMETERS, predictor, sample


def rows_and_background(width, rows=4):
    return sample(rows, width, seed=2).x, summarise_background(sample(width=width).x)


def by_permutation(model, x, background, orders):
    """Shapley values from their definition: mean effects as features join in random orders."""
    rng, values = np.random.default_rng(0), np.zeros(x.shape)
    width = x.shape[1]
    for reference in background:
        for _ in range(orders):
            position = rng.permutation(width)
            present = position < np.arange(width + 1)[:, None]
            risks = model.risk(np.where(present, x[:, None], reference).reshape(-1, width))
            values += np.diff(risks.reshape(len(x), -1))[:, position]
    return values / (orders * len(background))


# Each width takes another method: enumeration, permutation, gradients and screened groups.
@pytest.mark.parametrize("width", [1, 6, 12, 40, 150])
@pytest.mark.parametrize("kind", KINDS)
def test_values_sum_to_the_risk_whatever_rows_come_along(kind, width):
    model, (x, background) = predictor(kind, width), rows_and_background(width)
    x = np.vstack([x, background[:1]])
    values, base = shap_values(model, x, background, 1)
    assert_allclose(base + values.sum(axis=1), model.risk(x), atol=1e-9)
    assert_allclose(shap_values(model, x[2:3], background, 1)[0], values[2:3], atol=1e-5)


@pytest.mark.parametrize("kind", KINDS)
def test_few_features_give_the_exact_values_of_the_shap_package(kind):
    model, (x, background) = predictor(kind, 6), rows_and_background(6)
    # With 62 samples the kernel explainer visits every coalition of six features.
    theirs = shap.KernelExplainer(model.risk, background)
    expected = theirs.shap_values(x, nsamples=62, l1_reg=False, silent=True)
    values, base = shap_values(model, x, background, 1)
    assert_allclose(values, expected, atol=1e-8)
    assert base == pytest.approx(theirs.expected_value)


def test_a_wide_forest_gives_the_values_of_tree_shap():
    train, (x, background) = sample(width=100), rows_and_background(100)
    forest = RandomForestClassifier(8, min_samples_leaf=4, random_state=1)
    forest.fit(train.x, train.outcome)
    theirs = shap.TreeExplainer(forest, background, feature_perturbation="interventional")
    values, _ = shap_values(predictor("random_forest", 100), x, background, 1)
    assert_allclose(values, theirs.shap_values(x)[..., 1], atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "width", "error"),
    [
        ("logit", 30, 0.1),
        ("naive_bayes", 30, 0.15),
        ("cox_net", 30, 0.1),
        ("gradient_boosting", 30, 0.1),
        ("stack", 30, 0.1),
        ("network", 30, 0.2),
        ("soft_vote", 30, 0.1),
        ("hard_vote", 30, 0.4),
        ("tabnet", 30, 0.5),
    ],
)
def test_approximate_values_are_near_those_of_many_permutations(kind, width, error):
    model, (x, background) = predictor(kind, width), rows_and_background(width)
    expected = by_permutation(model, x, background, 100)
    values, _ = shap_values(model, x, background, 1)
    assert np.linalg.norm(values - expected) / np.linalg.norm(expected) < error


def test_a_feature_that_the_model_does_not_use_gets_nothing():
    model = family("cox_net").fit(PARAMETERS["cox_net"], sample(width=40), 1)
    values, _ = shap_values(model, *rows_and_background(40), 1)
    assert (model.linear == 0).any()
    assert (values.any(axis=0) == (model.linear != 0)).all()


@given(st.integers(0, 10_000), st.integers(2, 100), st.integers(1, 20))
def test_the_background_keeps_the_means_and_holds_no_patients_value(seed, rows, width):
    x = sample(rows, width, seed).x
    background = summarise_background(x)
    assert not np.isin(background, x).any()
    assert_allclose(background.mean(axis=0), x.mean(axis=0), atol=0.2)


def test_rows_with_gaps_are_refused():
    x, background = rows_and_background(6)
    with pytest.raises(InputError, match="no gaps"):
        shap_values(predictor("logit", 6), x * np.nan, background, 1)
