"""A single model's score on coalitions, and what each feature changes in it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numba import njit

from crlmrad.models.additive import Additive
from crlmrad.models.attribution.tabnet import CompiledTabNet
from crlmrad.models.neural.predictors import Network, TabNetPredictor
from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array
from crlmrad.models.scales import scale_of
from crlmrad.models.trees import Trees

Switch = Callable[[Array, Array, Array], tuple[Array, Array]]
"""From `x`, `other` and `columns`, each row's score and its change as each feature in turn takes
its value in `other`. A network runs again for `columns`, and takes the rest from its gradient."""


@dataclass(frozen=True)
class Score:
    """The score of one model that is no ensemble, and the `risk` that a score stands for."""

    switch: Switch
    risk: Callable[[Array], Array]


def score_of(model: Predictor) -> Score:
    """Networks work in single precision, which halves the time. Sampling errs far more."""
    match model:
        case Additive():
            return Score(partial(_additive, model), scale_of(model).risk)
        case Trees():
            return Score(partial(_trees, model), scale_of(model).risk)
        case Network():
            kernels = tuple(kernel.astype(np.float32) for kernel in model.kernels)
            biases = tuple(bias.astype(np.float32) for bias in model.biases)
            return Score(partial(_network, Network(kernels, biases)), _logistic)
        case TabNetPredictor():
            return Score(partial(_tabnet, CompiledTabNet(model)), _logistic)
    raise TypeError(f"SHAP does not know a {type(model).__name__} inside an ensemble.")


def _logistic(score: Array) -> Array:
    """`expit`, by a function that NumPy vectorises."""
    return 0.5 + 0.5 * np.tanh(0.5 * score)


def _additive(model: Additive, x: Array, other: Array, columns: Array) -> tuple[Array, Array]:
    terms = model.terms(x)
    change = model.slope * (model.terms(other) - terms)
    return model.intercept + model.slope * terms.sum(axis=1), change


def _trees(model: Trees, x: Array, other: Array, columns: Array) -> tuple[Array, Array]:
    nodes = model.feature, model.threshold, model.left, model.right, model.value
    total, change = _walk(model.comparable(x), model.comparable(other), model.roots, *nodes)
    return model.intercept + model.slope * total, model.slope * change


def _network(model: Network, x: Array, other: Array, columns: Array) -> tuple[Array, Array]:
    sums = x @ model.kernels[0] + model.biases[0]
    score, active = _after_first_layer(model, sums)
    gradient = np.tile(model.kernels[-1].T, (len(x), 1))
    for kernel, units in zip(model.kernels[-2::-1], active[::-1], strict=True):
        gradient = (gradient * (units > 0)) @ kernel.T
    steps = other - x
    change = gradient * steps
    for j in columns:
        moved, _ = _after_first_layer(model, sums + steps[:, [j]] * model.kernels[0][j])
        change[:, j] = moved - score
    return score, change


def _after_first_layer(model: Network, sums: Array) -> tuple[Array, list[Array]]:
    layers = []
    for kernel, bias in zip(model.kernels[1:], model.biases[1:], strict=True):
        layers.append(np.maximum(sums, 0))
        sums = layers[-1] @ kernel + bias
    return sums[:, 0], layers


def _tabnet(model: CompiledTabNet, x: Array, other: Array, columns: Array) -> tuple[Array, Array]:
    score, gradient = model.gradient(x)
    steps = other - x
    change = gradient * steps
    change[:, columns] = model.moved(x, columns, steps[:, columns]) - score[:, None]
    return score, change


@njit(cache=True)
def _walk(
    x: Array,
    other: Array,
    roots: Array,
    feature: Array,
    threshold: Array,
    left: Array,
    right: Array,
    value: Array,
) -> tuple[Array, Array]:
    """Follow each row down each tree, and also where a feature's other value first leads off."""

    def leaf(row: int, node: int, switched: int) -> int:
        while left[node] != node:
            j = feature[node]
            found = other[row, j] if j == switched else x[row, j]
            node = left[node] if found <= threshold[node] else right[node]
        return node

    total, change = np.zeros(len(x)), np.zeros_like(x)
    for row in range(len(x)):
        led_off = np.full(x.shape[1], -1)
        for root in roots:
            node, own = root, value[leaf(row, root, -1)]
            total[row] += own
            while left[node] != node:
                j = feature[node]
                goes_left = x[row, j] <= threshold[node]
                if goes_left != (other[row, j] <= threshold[node]) and led_off[j] != root:
                    led_off[j] = root
                    change[row, j] += value[leaf(row, node, j)] - own
                node = left[node] if goes_left else right[node]
    return total, change
