"""The five metrics of a yes-or-no outcome, and the threshold that predicts it."""

import numpy as np
import pandas as pd

from crlmrad.models.samples import Array

METRICS = ("auc", "auprc", "accuracy", "sensitivity", "specificity")


def _counts_at_or_above(outcome: Array, risk: Array, weight: Array) -> tuple[Array, Array]:
    """True and false positives at each distinct risk, from the highest down, after a zero."""
    order = np.argsort(-risk, kind="stable")
    ends = np.flatnonzero(np.append(np.diff(risk[order]) != 0, True))
    events, everyone = (
        np.r_[0, np.cumsum(counted[order])[ends]] for counted in (weight * outcome, weight)
    )
    return events, everyone - events


def denominators(outcome: Array) -> dict[str, Array]:
    """Who counts towards each of the three shares."""
    return {"accuracy": np.ones_like(outcome), "sensitivity": outcome, "specificity": 1 - outcome}


def metrics(scored: pd.DataFrame) -> pd.Series:
    """Those of rows with `outcome`, `risk`, `predicted` and perhaps a positive `weight`.

    Tied risks count a half, and what takes an absent class is NaN.
    """
    outcome, risk, predicted = scored[["outcome", "risk", "predicted"]].to_numpy(dtype=float).T
    weight = scored["weight"].to_numpy() if "weight" in scored else np.ones(len(scored))
    true, false = _counts_at_or_above(outcome, risk, weight)
    right = weight * (predicted == outcome)
    with np.errstate(invalid="ignore"):
        areas = {
            "auc": np.trapezoid(true, false) / (true[-1] * false[-1]),
            # Average precision: a straight line between two points of this curve would flatter it.
            "auprc": (np.diff(true) * (true[1:] / (true + false)[1:])).sum() / true[-1],
        }
        shares = {name: right @ who / (weight @ who) for name, who in denominators(outcome).items()}
    return pd.Series(areas | shares)


def youden_threshold(outcome: Array, risk: Array) -> float:
    """The cut that maximises sensitivity + specificity, halfway between two observed risks.

    Rows without an outcome are passed over. Among equally good cuts the middle one is taken.
    """
    known = ~np.isnan(outcome)
    levels = np.unique(risk[known])[::-1]
    if len(levels) < 2:
        return float(np.median(risk))
    true, false = _counts_at_or_above(outcome[known], risk[known], np.ones(known.sum()))
    # Youden's J times both class sizes: whole numbers, so that ties are exact.
    gain = (true * false[-1] - false * true[-1])[1:-1]
    tied = np.flatnonzero(gain == gain.max())
    best = tied[len(tied) // 2]
    return float(levels[best : best + 2].mean())
