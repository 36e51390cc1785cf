"""Discrimination and classification metrics, for many resamples at once.

A resample is a row of weights: how often each patient was drawn. Scoring all rows against one
sort of the risks is what makes thousands of resamples of dozens of models affordable.
"""

import numpy as np
import pandas as pd

from crlmrad.models.samples import Array

METRICS = ("auc", "auprc", "accuracy", "sensitivity", "specificity")


def resamples(patients: int, draws: int, seed: int) -> Array:
    """Bootstrap weights of shape (draws, patients)."""
    chance = np.full(patients, 1 / patients)
    return np.random.default_rng(seed).multinomial(patients, chance, draws).astype(float)


def _counts_at_or_above(outcome: Array, risk: Array, weights: Array) -> tuple[Array, Array]:
    """True and false positives at each distinct risk, from the highest down, after a zero."""
    order = np.argsort(-risk, kind="stable")
    ends = np.flatnonzero(np.append(np.diff(risk[order]) != 0, True))
    drawn = weights[:, order]
    events, everyone = (
        np.pad(np.cumsum(counted, axis=1)[:, ends], ((0, 0), (1, 0)))
        for counted in (drawn * outcome[order], drawn)
    )
    return events, everyone - events


def _areas(outcome: Array, risk: Array, weights: Array) -> tuple[Array, Array]:
    true, false = _counts_at_or_above(outcome, risk, weights)
    events, others = true[:, -1], false[:, -1]
    precision = true[:, 1:] / np.maximum(true + false, 1)[:, 1:]
    with np.errstate(invalid="ignore"):
        auc = np.trapezoid(true, false, axis=1) / (events * others)
        # Average precision: a straight line between two points of this curve would flatter it.
        auprc = (np.diff(true, axis=1) * precision).sum(axis=1) / events
    return auc, auprc


def resampled_auc(outcome: Array, risk: Array, weights: Array) -> Array:
    """The area under the ROC curve of each resample; ties count half, one class gives NaN."""
    return _areas(outcome, risk, weights)[0]


def resampled_metrics(scored: pd.DataFrame, weights: Array) -> pd.DataFrame:
    """The five metrics of each resample of rows with `outcome`, `risk` and `predicted`."""
    outcome, risk, predicted = scored[["outcome", "risk", "predicted"]].to_numpy(dtype=float).T
    right = (predicted == outcome).astype(float)
    with np.errstate(invalid="ignore"):
        shares = [
            (weights @ (right * among)) / (weights @ among)
            for among in (np.ones_like(outcome), outcome, 1 - outcome)
        ]
    return pd.DataFrame(dict(zip(METRICS, [*_areas(outcome, risk, weights), *shares], strict=True)))


def metrics(scored: pd.DataFrame) -> pd.Series:
    """The five metrics of rows with `outcome`, `risk` and `predicted`."""
    return resampled_metrics(scored, np.ones((1, len(scored)))).iloc[0]


def youden_threshold(outcome: Array, risk: Array) -> float:
    """The cut that maximises sensitivity + specificity, halfway between two observed risks.

    Rows without an outcome are passed over. Among equally good cuts the middle one is taken.
    """
    known = ~np.isnan(outcome)
    outcome, risk = outcome[known], risk[known]
    levels = np.unique(risk)[::-1]
    if len(levels) == 1:
        return float(levels[0])
    true, false = (row[0] for row in _counts_at_or_above(outcome, risk, np.ones((1, len(risk)))))
    # Youden's J times both class sizes: whole numbers, so that ties are exact.
    gain = (true * false[-1] - false * true[-1])[1:-1]
    tied = np.flatnonzero(gain == gain.max())
    best = tied[len(tied) // 2]
    return float(levels[best : best + 2].mean())
