"""A linear model on paper: all that a reader needs to repeat its risks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from crlmrad.models.likelihoods import FollowUp, Likelihood
from crlmrad.models.preparation import Preparation
from crlmrad.models.samples import Array

# The curve ends where fewer than this share of the patients are still followed.
_FOLLOWED = 0.1
_SHOWN = (0.025, 0.975)


@dataclass(frozen=True)
class Equation:
    """The rows of `equation.csv`, `baseline.csv` and, for a score, `coefficients.csv`."""

    terms: pd.DataFrame
    baseline: pd.DataFrame
    coefficients: pd.DataFrame


def term_rows(source: str, step: Preparation, z: Array, beta: Array) -> pd.DataFrame:
    """The terms of one table, from its prepared rows `z` and their coefficients."""
    low, high = np.quantile(z, _SHOWN, axis=0, method="nearest")
    rare = low == high
    low, high = np.where(rare, z.min(axis=0), low), np.where(rare, z.max(axis=0), high)
    raw = np.exp if step.logged else np.asarray
    # Rounded, so that undoing the z-score gives 1 and not 0.9999999999999999.
    low, high = (raw(end * step.sd + step.mean).round(10) for end in (low, high))
    return pd.DataFrame(
        {"source": source, "term": step.outputs, "log": step.logged, "median": raw(step.median)}
        | {
            "zero": np.nan if step.zero is None else step.zero,
            "mean": step.mean,
            "low": low,
            "high": high,
            "coefficient": beta / step.sd,
        }
    )


def score_row(score: Array, centre: float, weight: float) -> pd.DataFrame:
    """The score as a term. `centre` is what its sum over raw values adds to `score`."""
    low, high = np.quantile(score, _SHOWN) + centre
    row = {
        "source": "score",
        "term": "score",
        "log": False,
        "median": np.nan,
        "zero": np.nan,
        "mean": centre,
    }
    return pd.DataFrame([row | {"low": low, "high": high, "coefficient": weight}])


def coefficient_rows(feature_set: str, step: Preparation, beta: Array) -> pd.DataFrame:
    """One set's part of the score, for raw values."""
    limits = {"median": step.median, "lower": step.lower, "upper": step.upper}
    return pd.DataFrame(
        {
            "feature_set": feature_set,
            "feature": step.outputs,
            **limits,
            "coefficient": beta / step.sd,
        }
    )


def baseline_rows(outcomes: Likelihood, total: Array) -> pd.DataFrame:
    """The risk at a `total` of 0: by each month and the horizon, or just once without times."""
    if not isinstance(outcomes, FollowUp):
        return pd.DataFrame({"months": [np.nan], "risk": [expit(outcomes.intercept(total))]})
    last = max(np.quantile(outcomes.time, 1 - _FOLLOWED), outcomes.horizon)
    months = np.union1d(np.arange(int(last) + 1), [outcomes.horizon])
    risk = -np.expm1(-outcomes.cumulative_hazard(total, months))
    return pd.DataFrame({"months": months, "risk": risk})
