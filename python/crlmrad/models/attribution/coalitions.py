"""Shapley values from the risk alone, for any predictor."""

from math import factorial

import numpy as np

from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array

# Risks computed for one row against one reference, if that allows a pair of permutations.
_EVALUATIONS = 768
_SCREENING_EVALUATIONS = 40_000
_SCREENED = 48
_REST_GROUPS = 4
_VALUES_PER_CALL = 100_000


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
    pairs = max(_EVALUATIONS // (2 * width), 1)
    values = np.zeros(x.shape)
    for _ in range(pairs):
        values += _there_and_back(predictor, x, reference, np.arange(width), rng)
    return values / pairs


def screen(predictor: Predictor, background: Array, rng: np.random.Generator) -> Array:
    """How far each feature moves the risk, on average, on the way between two background rows."""
    width = background.shape[1]
    importance = np.full(width, np.finfo(float).eps)
    for _ in range(int(np.clip(_SCREENING_EVALUATIONS // (2 * width), 4, 64))):
        shuffled = rng.permuted(background, axis=0)
        importance += np.abs(
            _there_and_back(predictor, shuffled[:1], shuffled[-1], np.arange(width), rng)[0]
        )
    return importance


def grouped(
    predictor: Predictor, importance: Array, x: Array, reference: Array, rng: np.random.Generator
) -> Array:
    """Values for a table too wide to permute.

    The features that `screen` put first join one by one. The rest join in a few groups, and share
    their group's value by importance and by distance from the reference.
    """
    rank = np.argsort(np.argsort(-importance, kind="stable"))
    player = np.where(rank < _SCREENED, rank, _SCREENED + rank % _REST_GROUPS)
    values = _there_and_back(predictor, x, reference, player, rng)
    claim = importance * np.abs(x - reference)
    claims = claim @ (player[:, None] == np.arange(values.shape[1]))
    return claim * (values / np.where(claims > 0, claims, 1))[:, player]


def _there_and_back(
    predictor: Predictor, x: Array, reference: Array, player: Array, rng: np.random.Generator
) -> Array:
    """Each player's mean effect in one random order and its reverse. `player` numbers features."""
    players = player.max() + 1
    drawn = rng.permutation(players)
    values = np.zeros((len(x), players))
    for position in (drawn, players - 1 - drawn):
        present = position[player] < np.arange(players + 1)[:, None]
        values += np.diff(_risks(predictor, x, reference, present))[:, position]
    return values / 2


def _risks(predictor: Predictor, x: Array, reference: Array, present: Array) -> Array:
    """The risk, as (rows, coalitions), with absent features taken from the reference."""
    risks = np.empty(len(x) * len(present))
    step = int(np.clip(_VALUES_PER_CALL // x.shape[1], 32, 1024))
    for start in range(0, len(risks), step):
        pairs = np.arange(start, min(start + step, len(risks)))
        row, coalition = np.divmod(pairs, len(present))
        risks[pairs] = predictor.risk(np.where(present[coalition], x[row], reference))
    return risks.reshape(len(x), len(present))
