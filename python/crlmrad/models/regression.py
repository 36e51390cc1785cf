"""Lightly penalised logistic, Cox and Fine-Gray regression on a few standardised columns."""

import numpy as np
from scipy.special import erfcx

from crlmrad.models.likelihoods import Likelihood
from crlmrad.models.samples import Array

PENALTY = 1.0
"""Half this times each squared coefficient: a standard normal prior on the log ratio per SD."""
_MAX_STEPS = 50


def coefficients(x: Array, outcomes: Likelihood) -> Array:
    """The penalised maximum, by Newton's method. The penalty keeps a separating column finite."""

    def fit(beta: Array) -> float:
        return outcomes.log_likelihood(x @ beta) - PENALTY * float(beta @ beta) / 2

    beta = np.zeros(x.shape[1])
    reached = fit(beta)
    for _ in range(_MAX_STEPS):
        score = x @ beta
        curvature = outcomes.information(x, score) + PENALTY * np.eye(len(beta))
        step = np.linalg.solve(curvature, outcomes.residuals(score) @ x - PENALTY * beta)
        if np.abs(step).max() < 1e-5:
            return beta + step
        while not (value := fit(beta + step)) >= reached - 1e-9:
            step /= 2
        beta, reached = beta + step, value
    return beta


def rising_slope(score: Array, outcomes: Likelihood) -> float:
    """The factor that puts held-out scores on the scale of risk, given that it is positive.

    It is the mean of the slope's normal posterior, cut off at zero. So risks keep the order of the
    scores even where those rank worse than chance, and are then nearly equal.
    """
    if (sd := score.std()) < 1e-12:
        return 1.0
    x = (score[:, None] - score.mean()) / sd
    beta = coefficients(x, outcomes)
    error = (outcomes.information(x, x @ beta)[0, 0] + PENALTY) ** -0.5
    return float((beta[0] + error * np.sqrt(2 / np.pi) / erfcx(-beta[0] / error / np.sqrt(2))) / sd)
