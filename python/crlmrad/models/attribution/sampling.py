"""Shapley values by sampling, for the models that the shap package cannot explain exactly.

A feature's value is its mean effect on coalitions that hold each other feature with probability q,
averaged over q (Owen, 1972). The package's samplers run the model once for each feature of each
coalition, which is too slow on a thousand features. Here one pass measures them all.
"""

import numpy as np

from crlmrad.models.attribution.effects import Effects
from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array
from crlmrad.models.scales import Scale

TOLERANCE = 0.06
"""Sampling stops when a patient's values have this standard error, relative to their length."""
# The most work for one patient. Only TabNet and majority votes come near it.
_MOST_ROUNDS, _MOST_SINGLE_PASSES = 600, 1200
# Even in a smooth network, a gradient misjudges a feature with this share of the squared effects.
_LEADING_SHARE = 0.03
_MOST_LEADING = 40


class _Tally:
    """The running mean of independent draws of a vector, and its variance."""

    def __init__(self, width: int) -> None:
        self._draws = 0
        self._sum, self._squares = np.zeros(width), np.zeros(width)

    def add(self, draws: Array) -> None:
        self._draws += len(draws)
        self._sum += draws.sum(axis=0)
        self._squares += (draws**2).sum(axis=0)

    @property
    def mean(self) -> Array:
        return self._sum / self._draws

    @property
    def mean_square(self) -> Array:
        return self._squares / self._draws

    @property
    def variance(self) -> Array:
        return np.maximum(self.mean_square - self.mean**2, 0) / (self._draws - 1)


def sampled_values(
    predictor: Predictor, scale: Scale, x: Array, background: Array, seed: int
) -> Array:
    """Each row's values on `scale`. What sampling leaves of their sum goes to the least certain."""
    effects = Effects(predictor, scale, background)
    changes = scale.of(predictor.risk(x)) - scale.of(predictor.risk(background)).mean()
    values = np.zeros(x.shape)
    for at, (row, change) in enumerate(zip(x.astype(np.float32), changes, strict=True)):
        mean, variance = _estimate(effects, row, np.random.default_rng(seed))
        doubt = variance if variance.any() else np.abs(row - background).mean(axis=0)
        values[at] = mean + (change - mean.sum()) * doubt / (doubt.sum() or 1)
    return values


def _estimate(effects: Effects, row: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The values and their variances: first all at once, then the leading features one by one."""
    everything = _Tally(len(row))
    for _ in range(_MOST_ROUNDS):
        everything.add(effects.draw(row, None, rng))
        mean, variance, squares = everything.mean, everything.variance, everything.mean_square
        leading = np.argsort(-squares, kind="stable")[:_MOST_LEADING]
        if not effects.rugged:
            leading = leading[squares[leading] > _LEADING_SHARE * squares.sum()]
        of_rest = variance.sum() - variance[leading].sum()
        if of_rest <= _allowed(mean, variance) * (0.7 if len(leading) else 1):
            break
    singly = _Tally(len(leading))
    for _ in range(_MOST_SINGLE_PASSES // len(leading) if len(leading) else 0):
        singly.add(effects.draw(row, leading, rng))
        mean[leading], variance[leading] = singly.mean, singly.variance
        allowed = _allowed(mean, variance)
        if singly.variance.sum() <= max(allowed - of_rest, 0.3 * allowed):
            break
    return mean, variance


def _allowed(mean: Array, variance: Array) -> float:
    """The total variance that meets `TOLERANCE`. Noise lengthens the mean, so it is taken off."""
    return float(TOLERANCE**2 * (mean @ mean - variance.sum()))
