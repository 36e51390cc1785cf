"""The radiomic score: the mean of two untuned ridge regressions.

One treats all features alike, which suits a weak signal spread over many. The other scales each by
its squared correlation with the target, which suits a signal held by a few.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.linalg import solve

from crlmrad.models.samples import Array

RIDGE = 1.0
"""The penalty, against a total variance of 1 in the scaled features."""
Sets = tuple[str, ...]


def score_coefficients(
    tables: Mapping[str, Array], target: Array, readings: Sequence[Sets]
) -> dict[Sets, Array]:
    """For each of `readings`, the coefficients of its sets' standardised columns, side by side.

    Each set has the same weight however wide it is, so that a few mutations are not lost among a
    thousand textures.
    """
    target = (target - target.mean()) / (target.std() or 1)
    even = {name: np.full(x.shape[1], 1 / x.shape[1]) for name, x in tables.items()}
    keen = {name: even[name] * (target @ x / len(x)) ** 4 for name, x in tables.items()}
    first, second = (_ridges(tables, variance, target, readings) for variance in (even, keen))
    return {sets: (first[sets] + second[sets]) / 2 for sets in readings}


def _ridges(
    tables: Mapping[str, Array],
    variance: Mapping[str, Array],
    target: Array,
    readings: Sequence[Sets],
) -> dict[Sets, Array]:
    """Ridge regressions in which each column has the given share of the prior `variance`."""
    scaled = {name: x * np.sqrt(variance[name]) for name, x in tables.items()}
    grams: dict[str, Array] = {}
    found = {}
    for sets in readings:
        shares = np.concatenate([variance[name] for name in sets])
        penalty = RIDGE * (shares.sum() or 1)
        if len(shares) < len(target):
            x = np.hstack([scaled[name] for name in sets])
            beta = _solved(x.T @ x, penalty, target @ x)
        else:
            # The same solution from a system of the patients' size, whose parts readings share.
            grams |= {name: scaled[name] @ scaled[name].T for name in sets if name not in grams}
            dual = _solved(np.sum([grams[name] for name in sets], axis=0), penalty, target)
            beta = np.concatenate([dual @ scaled[name] for name in sets])
        found[sets] = beta * np.sqrt(shares)
    return found


def _solved(gram: Array, penalty: float, right: Array) -> Array:
    system = gram / penalty
    system[np.diag_indices_from(system)] += 1
    return solve(system, right / penalty, assume_a="pos", overwrite_a=True, check_finite=False)
