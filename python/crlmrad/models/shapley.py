"""SHAP values on the scale of risk, for any predictor."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from crlmrad.errors import InputError
from crlmrad.models.additive import Additive
from crlmrad.models.attribution.coalitions import enumerated, grouped, permuted, screen
from crlmrad.models.attribution.gradients import gradient_values
from crlmrad.models.attribution.links import settled, through_curve, through_step
from crlmrad.models.combine import Stack, Vote, log_odds
from crlmrad.models.neural.predictors import Network
from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array
from crlmrad.models.trees import Trees

_BACKGROUND_ROWS = 8
_MIN_PATIENTS_PER_VALUE = 5
_MAX_ENUMERATED = 8
_MIN_FOR_GRADIENTS = 17
_MAX_PERMUTED = 128
_ROWS_AT_ONCE = 256

Method = Callable[[Array, Array, Generator], Array]
"""Gives the values of some rows against one reference row."""


def summarise_background(x: Array) -> Array:
    """Up to eight made-up rows that keep each feature's mean and most of its spread.

    A feature's sorted values are cut into equal groups, and the group means are shuffled, each
    feature separately. Every number is thus a mean of at least five patients, and no row is
    anyone's. Cluster centres would not do: in a wide table they all lie near the mean.
    """
    groups = int(np.clip(len(x) // _MIN_PATIENTS_PER_VALUE, 1, _BACKGROUND_ROWS))
    means = np.array([part.mean(axis=0) for part in np.array_split(np.sort(x, axis=0), groups)])
    return np.random.default_rng(0).permuted(means, axis=0)


def shap_values(
    predictor: Predictor, x: Array, background: Array, seed: int
) -> tuple[Array, float]:
    """Each feature's share of each row's risk, and the base risk, which is the background's mean.

    An absent feature takes its value from a background row (interventional SHAP). A row's values
    and the base sum to its risk, and do not depend on the other rows.
    """
    x, background = np.asarray(x, dtype=float), np.asarray(background, dtype=float)
    if x.ndim != 2 or x.shape[1:] != background.shape[1:] or not np.isfinite(x).all():
        raise InputError("SHAP needs prepared rows: no gaps, and the features of the background.")
    method = _method(predictor, background, np.random.default_rng([seed, 1]))
    values = np.zeros(x.shape)
    for start in range(0, len(x), _ROWS_AT_ONCE):
        rows, rng = slice(start, start + _ROWS_AT_ONCE), np.random.default_rng(seed)
        for reference in background:
            values[rows] += method(x[rows], reference, rng)
    return values / len(background), float(predictor.risk(background).mean())


def _method(predictor: Predictor, background: Array, rng: Generator) -> Method:
    """The best method that the predictor's structure and width allow."""
    width = background.shape[1]
    match predictor:
        case Vote(cut=None):
            methods = [_method(member, background, rng) for member in predictor.members]
            return lambda *rows: np.mean([method(*rows) for method in methods], axis=0)
        case Trees(link="identity"):
            return lambda x, reference, _: predictor.slope * _tree_values(predictor, x, reference)
        case _ if width <= _MAX_ENUMERATED:
            return lambda x, reference, _: enumerated(predictor, x, reference)
        case Additive() | Trees():
            return _summing_to(predictor.risk, partial(_of_sum, predictor))
        case Vote(cut=float() | int() as cut):
            methods = [_method(member, background, rng) for member in predictor.members]
            return partial(_of_hard_vote, list(zip(predictor.members, methods, strict=True)), cut)
        case Stack():
            parts = zip(predictor.members, predictor.columns(), strict=True)
            methods = [_method(member, background[:, columns], rng) for member, columns in parts]
            return _summing_to(predictor.risk, partial(_of_stack, predictor, methods))
        case Network() if width >= _MIN_FOR_GRADIENTS:
            return _summing_to(predictor.risk, partial(gradient_values, predictor))
    # TabNet ends here: its masks make the risk too rugged for gradients to describe.
    if width <= _MAX_PERMUTED:
        return partial(permuted, predictor)
    return partial(grouped, predictor, screen(predictor, background, rng))


def _summing_to(risk: Callable[[Array], Array], first_order: Method) -> Method:
    def method(x: Array, reference: Array, rng: Generator) -> Array:
        change = risk(x) - risk(reference[None])
        return settled(first_order(x, reference, rng), change, x != reference)

    return method


def _of_sum(model: Additive | Trees, x: Array, reference: Array, rng: Generator) -> Array:
    if isinstance(model, Additive):
        terms = model.terms(x) - model.terms(reference)
    else:
        terms = _tree_values(model, x, reference)
    return through_curve(terms, model.total(reference[None])[0], model.risk_of_total)


def _of_hard_vote(
    voters: list[tuple[Predictor, Method]], cut: float, x: Array, reference: Array, rng: Generator
) -> Array:
    values = np.zeros(x.shape)
    for member, method in voters:
        start = _risk(member, reference)
        shares = through_step(method(x, reference, rng), start, cut)
        change = (member.risk(x) >= cut) - float(start >= cut)
        values += settled(shares, change, x != reference)
    return values / len(voters)


def _of_stack(
    stack: Stack, methods: list[Method], x: Array, reference: Array, rng: Generator
) -> Array:
    terms, score = np.zeros(x.shape), stack.intercept
    parts = zip(stack.members, methods, stack.columns(), stack.weights, strict=True)
    for member, method, columns, weight in parts:
        own, own_reference = x[:, columns], reference[columns]
        start, end = _risk(member, own_reference), member.risk(own)
        # Each member's values move from risk to log-odds along the secant.
        start_odds = float(log_odds(np.array(start)))
        end = np.where(np.abs(end - start) < 1e-9, start + 1e-9, end)
        secant = (log_odds(end) - start_odds) / (end - start)
        terms[:, columns] = weight * secant[:, None] * method(own, own_reference, rng)
        score += weight * start_odds
    return through_curve(terms, score, expit)


def _tree_values(trees: Trees, x: Array, reference: Array) -> Array:
    from crlmrad.models.attribution.tree_paths import tree_values

    return tree_values(trees, x, reference)


def _risk(predictor: Predictor, row: Array) -> float:
    return float(predictor.risk(row[None])[0])
