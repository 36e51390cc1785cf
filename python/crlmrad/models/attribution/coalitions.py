"""Shapley values from the risk alone, for any predictor. Their cost grows fast with the width."""

from math import factorial

import numpy as np

from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array

_PERMUTATION_PAIRS = 4
_ROWS_PER_CALL = 2048


def enumerated(predictor: Predictor, x: Array, reference: Array) -> Array:
    """Exact values, from every coalition of features."""
    width = x.shape[1]
    present = (np.arange(2**width)[:, None] >> np.arange(width)) & 1 == 1
    others = present.sum(axis=1, keepdims=True) - present
    weight = np.array([factorial(k) * factorial(width - 1 - k) for k in range(width)])
    signed = np.where(present, 1, -1) * weight[others] / factorial(width)
    return _risks(predictor, x, reference, present) @ signed


def permuted(predictor: Predictor, x: Array, reference: Array, rng: np.random.Generator) -> Array:
    """Unbiased values, from adding the features in random orders and in their reverses."""
    width = x.shape[1]
    values = np.zeros(x.shape)
    for _ in range(_PERMUTATION_PAIRS):
        drawn = rng.permutation(width)
        for position in (drawn, width - 1 - drawn):
            present = position < np.arange(width + 1)[:, None]
            values += np.diff(_risks(predictor, x, reference, present))[:, position]
    return values / (2 * _PERMUTATION_PAIRS)


def _risks(predictor: Predictor, x: Array, reference: Array, present: Array) -> Array:
    """The risk, as (rows, coalitions), with absent features taken from the reference."""
    risks = np.empty(len(x) * len(present))
    for start in range(0, len(risks), _ROWS_PER_CALL):
        pairs = np.arange(start, min(start + _ROWS_PER_CALL, len(risks)))
        row, coalition = np.divmod(pairs, len(present))
        risks[pairs] = predictor.risk(np.where(present[coalition], x[row], reference))
    return risks.reshape(len(x), len(present))
