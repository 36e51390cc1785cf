"""Predictors survive saving, and damaged arrays are refused when they are loaded."""

from io import BytesIO

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from crlmrad.errors import InputError
from crlmrad.models.predictor import from_arrays, to_arrays
from models.examples import KINDS, predictor, sample


@pytest.mark.parametrize("kind", KINDS)
def test_a_round_trip_without_pickle_keeps_every_risk(kind):
    model, file = predictor(kind, 6), BytesIO()
    np.savez(file, allow_pickle=False, **to_arrays(model))
    file.seek(0)
    loaded = from_arrays(dict(np.load(file, allow_pickle=False)))
    assert_array_equal(loaded.risk(sample().x), model.risk(sample().x))


@pytest.mark.parametrize("kind", KINDS)
def test_any_array_that_is_missing_or_is_text_or_is_not_finite_is_refused(kind):
    arrays = to_arrays(predictor(kind, 6))
    for name, array in arrays.items():
        others = {key: value for key, value in arrays.items() if key != name}
        for damage in ({}, *({name: np.full(array.shape, fill)} for fill in ("text", np.nan))):
            with pytest.raises(InputError, match="damaged"):
                from_arrays(others | damage)


@pytest.mark.parametrize(
    ("kind", "name", "damage"),
    [
        ("logit", "model:kind", lambda _: np.array("os.system")),
        ("logit", "model.intercept", lambda _: np.zeros(3)),
        ("logit", "model.linear", lambda array: array[None]),
        ("naive_bayes", "model.quadratic", lambda array: array[1:]),
        ("random_forest", "model.value", lambda array: array[1:]),
        ("random_forest", "model.left", np.zeros_like),
        ("random_forest", "model.right", lambda array: array + 10_000),
        ("random_forest", "model.feature", lambda array: array + 6),
        ("random_forest", "model.feature", lambda array: array.astype(float)),
        ("random_forest", "model.roots", lambda array: array[1:]),
        ("random_forest", "model.roots", np.zeros_like),
        ("hard_vote", "model.members.length", lambda _: np.array(0)),
        ("hard_vote", "model.cut", lambda _: np.zeros(2)),
        ("stack", "model.weights", lambda array: array[1:]),
        ("stack", "model.widths.0", lambda _: np.array(-1)),
        ("network", "model.kernels.1", lambda array: array[1:]),
        ("tabnet", "model.scale", lambda array: array[1:]),
    ],
)
def test_arrays_that_do_not_fit_together_are_refused(kind, name, damage):
    arrays = to_arrays(predictor(kind, 6))
    with pytest.raises(InputError, match="damaged"):
        from_arrays(arrays | {name: damage(arrays[name])})
