"""Put a model's scores on the scale of real risks, leaving the ranking of patients as it is.

A search by AUC is blind to scale. Left alone, naive Bayes on a wide table gives risks of 0 and 1,
a strong penalty gives everyone the same risk, and folds that chose differently cannot be pooled.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, softmax

from crlmrad.models.samples import Array, Sample

# Standard deviations of the calibrated score, and a half-normal prior on them.
_SPREADS = np.geomspace(0.01, 12, 80)
_PRIOR_SD = 2.0


def posterior_slope(score: Array, log_likelihood: Callable[[Array], float]) -> float:
    """The posterior mean of the factor by which held-out scores should be multiplied.

    It is positive even where the scores rank worse than chance, so risks are never reversed and
    never constant.
    """
    sd = score.std() if score.size else 0
    if sd < 1e-12:
        return 1.0
    fit = np.array([log_likelihood(score * spread / sd) for spread in _SPREADS])
    # The logarithm is the width of each step of the geometric grid.
    posterior = softmax(fit - (_SPREADS / _PRIOR_SD) ** 2 / 2 + np.log(_SPREADS))
    return float(posterior @ _SPREADS / sd)


def logistic_calibration(score: Array, held_out: Sample) -> tuple[float, float]:
    """The slope and intercept that turn held-out scores into log-odds of the outcome."""
    known = ~np.isnan(held_out.outcome)
    score, outcome = score[known], held_out.outcome[known]
    rate = (outcome.sum() + 0.5) / (len(outcome) + 1)

    def intercept(scaled: Array) -> float:
        low, high = logit(rate) - scaled.max() - 1, logit(rate) - scaled.min() + 1
        return float(brentq(lambda shift: expit(shift + scaled).mean() - rate, low, high))

    def log_likelihood(scaled: Array) -> float:
        odds = scaled + intercept(scaled)
        return float(outcome @ odds - np.logaddexp(0, odds).sum())

    slope = posterior_slope(score, log_likelihood)
    return slope, intercept(slope * score)
