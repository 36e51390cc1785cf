"""SHAP values against their definition, which is computed here from the risk alone."""

import subprocess
import sys
from dataclasses import replace
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import logit

from crlmrad.errors import InputError
from crlmrad.models.additive import Additive
from crlmrad.models.attribution.scores import score_of
from crlmrad.models.combine import Stack, Vote
from crlmrad.models.registry import family
from crlmrad.models.scales import scale_of
from crlmrad.models.shapley import shap_values, summarise_background
from crlmrad.models.trees import Trees
from models.examples import KINDS, PARAMETERS, predictor, sample

SCALES = {
    "log odds": logit,
    "log hazard": lambda risk: np.log(-np.log(1 - risk)),
    "risk": np.asarray,
    "share of votes": np.asarray,
}
EXACT = (*PARAMETERS, "stack")


def rows_and_background(width, rows=3):
    return sample(rows, width, seed=2).x, summarise_background(sample(width=width).x)


def output(model, x):
    return SCALES[scale_of(model).name](model.risk(x))


def by_definition(model, x, background):
    """Shapley's formula, over every coalition."""
    width = x.shape[1]
    present = (np.arange(2**width)[:, None] >> np.arange(width)) & 1 == 1
    others = present.sum(axis=1, keepdims=True) - present
    weight = 1 / (width * np.array([comb(width - 1, k) for k in range(width)]))[others]
    worth = [
        np.mean([output(model, np.where(present, row, absent)) for absent in background], axis=0)
        for row in x
    ]
    return worth @ np.where(present, weight, -weight)


def by_permutation(model, x, background, orders):
    """Each feature's mean effect as the features join in random orders."""
    rng, values = np.random.default_rng(0), np.zeros(x.shape)
    width = x.shape[1]
    for reference in background:
        for _ in range(orders):
            position = rng.permutation(width)
            present = position < np.arange(width + 1)[:, None]
            rows = np.where(present, x[:, None], reference).reshape(-1, width)
            values += np.diff(output(model, rows).reshape(len(x), -1))[:, position]
    return values / (orders * len(background))


def relative_error(values, expected):
    return np.linalg.norm(values - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("width", [1, 6])
@pytest.mark.parametrize("kind", KINDS)
def test_few_features_give_exact_values(kind, width):
    model, (x, background) = predictor(kind, width), rows_and_background(width)
    values, base = shap_values(model, x, background, 1)
    assert_allclose(values, by_definition(model, x, background), atol=1e-6)
    assert base == pytest.approx(output(model, background).mean())


@pytest.mark.parametrize("kind", KINDS)
def test_more_features_give_exact_values_or_come_within_a_tenth(kind):
    model, (x, background) = predictor(kind, 11), rows_and_background(11)
    values, _ = shap_values(model, x, background, 1)
    error = relative_error(values, by_definition(model, x, background))
    assert error < (1e-5 if kind in EXACT else 0.1)


def majority(width):
    return Vote((Vote((predictor("network", width), predictor("logit", width)), 0.5),), 0.5)


@pytest.mark.parametrize(
    "model",
    [
        lambda: majority(11),
        lambda: Vote((predictor("gradient_boosting", 11), predictor("cox_net", 11))),
        lambda: Stack(
            (predictor("cox_net", 2), predictor("random_forest", 9)), (2, 9), np.array([1, 0.7]), 0
        ),
    ],
    ids=["majority", "average", "stack"],
)
def test_ensembles_of_members_on_other_scales(model):
    model, (x, background) = model(), rows_and_background(11)
    values, _ = shap_values(model, x, background, 1)
    assert relative_error(values, by_definition(model, x, background)) < 0.1


@pytest.mark.parametrize(("kind", "width", "orders"), [("network", 320, 40), ("tabnet", 50, 300)])
def test_values_from_gradients_come_within_a_tenth(kind, width, orders):
    model, (x, background) = predictor(kind, width), rows_and_background(width, rows=1)
    values, _ = shap_values(model, x, background, 1)
    assert relative_error(values, by_permutation(model, x, background, orders)) < 0.1


@pytest.mark.parametrize("kind", ["naive_bayes", "gradient_boosting", "network", "tabnet"])
def test_one_pass_gives_what_switching_each_feature_alone_does(kind):
    model, x = predictor(kind, 12), sample(5, 12, seed=3).x
    smooth = kind in ("network", "tabnet")
    for step, columns in ((1e-3 if smooth else 1, np.arange(0)), (1, np.arange(12))):
        other = x + step * sample(5, 12, seed=4).x
        switched = np.where(np.eye(12, dtype=bool), other[:, None], x[:, None]).reshape(-1, 12)
        expected = output(model, switched).reshape(5, 12) - output(model, x)[:, None]
        score, change = score_of(model).switch(x.astype("f4"), other.astype("f4"), columns)
        assert_allclose(score, output(model, x), atol=1e-4)
        assert relative_error(change, expected) < 0.01


@pytest.mark.parametrize("kind", ["logit", "random_forest", "network", "tabnet", "hard_vote"])
def test_a_patients_values_do_not_depend_on_who_comes_along(kind):
    model, (x, background) = predictor(kind, 11), rows_and_background(11)
    together, _ = shap_values(model, x, background, 1)
    assert_allclose(shap_values(model, x[2:], background, 1)[0], together[2:], atol=1e-7)


def test_a_value_just_above_a_trees_threshold_goes_right():
    below = np.nextafter(np.float32(1), np.float32(2))
    above = np.nextafter(below, np.float32(2))
    stump = Trees(
        width=2,
        roots=np.array([0]),
        feature=np.zeros(3, int),
        threshold=np.array([(float(below) + float(above)) / 2, 0, 0]),
        left=np.array([1, 1, 2]),
        right=np.array([2, 1, 2]),
        value=np.array([0, -1.0, 1.0]),
    )
    values, _ = shap_values(stump, np.array([[above, 0]]), np.array([[below, 0]]), 1)
    assert values.tolist() == [[2, 0]]


def test_a_risk_that_rounds_to_one_is_still_explained():
    model = Additive(np.array([2.0, -1.0]), intercept=50, link="cloglog")
    values, base = shap_values(model, np.array([[3.0, 1.0]]), np.array([[0.0, 0], [2, 4]]), 1)
    assert (values.tolist(), base) == ([[4, 1]], 50)


def test_a_feature_that_the_model_does_not_use_gets_nothing():
    model = family("cox_net").fit(PARAMETERS["cox_net"], sample(width=40), 1)
    assert (model.linear == 0).any()
    for explained in (model, Vote((model, replace(model, intercept=1)))):
        values, _ = shap_values(explained, *rows_and_background(40), 1)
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


def test_the_first_table_to_be_explained_is_not_held_for_ever():
    code = """if True:
        import gc, weakref, numpy as np
        from crlmrad.models.additive import Additive
        from crlmrad.models.shapley import shap_values
        x = np.eye(3)
        shap_values(Additive(np.ones(3)), x, x, 0)
        x = weakref.ref(x)
        gc.collect()
        print(x() is None)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"
