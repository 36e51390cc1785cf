"""Exact Shapley values, from the shap package. It takes a second to import, so import this late."""

from collections.abc import Callable

import numpy as np
import shap

from crlmrad.models.additive import Additive
from crlmrad.models.samples import Array
from crlmrad.models.trees import Trees

# The rows are copied several times on their way, and a table may be hundreds of megabytes.
_ROWS_AT_ONCE = 100

# shap keeps the errors of its optional imports, and through them the tables of its first caller.
for _, _error in shap.utils._general.import_errors.values():
    _error.__traceback__ = None


def additive_values(model: Additive, x: Array, background: Array) -> Array:
    """The values of the model's score, which is linear in its terms."""
    weights = np.full(x.shape[1], model.slope)
    mean = model.terms(background).mean(axis=0, keepdims=True)
    explainer, values = shap.LinearExplainer((weights, model.intercept), mean), np.empty(x.shape)
    for start in range(0, len(x), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        values[rows] = explainer.shap_values(model.terms(x[rows]))
    return values


def tree_values(model: Trees, x: Array, background: Array) -> Array:
    """The values of the trees' score, by interventional TreeSHAP."""
    # shap rounds a threshold to the nearest single, which can send a value just above it left.
    threshold = model.threshold.astype(np.float32)
    threshold = np.where(threshold > model.threshold, np.nextafter(threshold, -np.inf), threshold)
    leaf = model.left == np.arange(len(model.left))
    trees = []
    for root, end in zip(model.roots, [*model.roots[1:], len(leaf)], strict=True):
        nodes = slice(root, end)
        left, right = (
            np.where(leaf[nodes], -1, to[nodes] - root) for to in (model.left, model.right)
        )
        trees.append(
            {
                "children_left": left,
                "children_right": right,
                "children_default": left,
                "features": model.feature[nodes],
                "thresholds": threshold[nodes].astype(float),
                "values": model.slope * model.value[nodes, None],
                "node_sample_weight": np.ones(end - root),
            }
        )
    rows = shap.maskers.Independent(model.comparable(background), max_samples=len(background))
    explainer = shap.TreeExplainer({"trees": trees}, rows, feature_perturbation="interventional")
    return explainer.shap_values(model.comparable(x).astype(float))


def enumerated_values(output: Callable[[Array], Array], x: Array, background: Array) -> Array:
    """The values of any function of a few features, from every coalition of them."""
    explainer = shap.KernelExplainer(output, background)
    return explainer.shap_values(x, nsamples=2 ** x.shape[1], l1_reg=False, silent=True)
