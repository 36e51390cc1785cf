"""The radiomic score: the mean of two untuned ridge regressions.

One treats all features alike, which suits a weak signal spread over many. The other scales each by
its squared correlation with the target, which suits a signal held by a few.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from crlmrad.models.samples import Array

RIDGE = 1.0
"""The penalty, against a total variance of 1 in the scaled features."""
SINGLE_PRECISION_CELLS = 1_000_000
"""A larger table is multiplied by itself in single precision, which is over twice as fast."""
Sets = tuple[str, ...]


@dataclass(frozen=True)
class Ridges:
    """The standardised `tables` of some patients, by feature set, to be fitted fold after fold."""

    tables: Mapping[str, Array]
    _even_grams: dict[str, Array] = field(default_factory=dict, init=False)

    def coefficients(
        self, rows: Array, target: Array, readings: Sequence[Sets]
    ) -> dict[Sets, Array]:
        """For each of `readings`, the coefficients of its sets' columns, side by side.

        They are fitted to the patients that `rows` flags, of whom each has a `target`. Each set has
        the same weight however wide it is, so that a few mutations are not lost among a thousand
        textures.
        """
        target = (target - target.mean()) / (target.std() or 1)
        even = {name: np.full(x.shape[1], 1 / x.shape[1]) for name, x in self.tables.items()}
        keen = {
            name: share * (self._summed(name, rows, target) / len(target)) ** 4
            for name, share in even.items()
        }
        # A wide table is solved in a system of the patients' size, whose parts readings share.
        wide = [sets for sets in readings if sum(len(even[name]) for name in sets) >= len(target)]
        even_grams, keen_grams = {}, {}
        for name in dict.fromkeys(name for sets in wide for name in sets):
            if name not in self._even_grams:
                self._even_grams[name] = _gram(self.tables[name], slice(None), even[name])
            even_grams[name] = self._even_grams[name][rows][:, rows]
            keen_grams[name] = _gram(self.tables[name], rows, keen[name])

        def ridge(sets: Sets, variance: Mapping[str, Array], grams: Mapping[str, Array]) -> Array:
            """Each column has the given share of the prior `variance`."""
            shares = np.concatenate([variance[name] for name in sets])
            penalty = RIDGE * (shares.sum() or 1)
            if sets in wide:
                dual = _solved([grams[name] for name in sets], penalty, target)
                return shares * np.concatenate([self._summed(name, rows, dual) for name in sets])
            x = np.hstack([self.tables[name][rows] for name in sets]) * np.sqrt(shares)
            return _solved([x.T @ x], penalty, target @ x) * np.sqrt(shares)

        return {
            sets: (ridge(sets, even, even_grams) + ridge(sets, keen, keen_grams)) / 2
            for sets in readings
        }

    def _summed(self, name: str, rows: Array, weights: Array) -> Array:
        """The weighted sum of a table's `rows`, without copying them."""
        padded = np.zeros(len(rows))
        padded[rows] = weights
        return padded @ self.tables[name]


def _gram(x: Array, rows: Array | slice, variance: Array) -> Array:
    precision = np.float32 if x.size > SINGLE_PRECISION_CELLS else np.float64
    scaled = np.multiply(x[rows], np.sqrt(variance), dtype=precision)
    return scaled @ scaled.T


def _solved(grams: Sequence[Array], penalty: float, right: Array) -> Array:
    system = np.diag(np.full(len(right), penalty))
    for gram in grams:
        system += gram
    return cho_solve(cho_factor(system.T, overwrite_a=True, check_finite=False), right)
