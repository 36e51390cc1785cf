"""Logistic regression, discriminant analysis and naive Bayes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from scipy.special import expit, logit
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from crlmrad.models.additive import Additive
from crlmrad.models.linked_sum import Scored
from crlmrad.models.samples import Array, Sample
from crlmrad.models.search import Parameters

# liblinear penalises the intercept as a feature of this size; a large one makes that negligible.
_INTERCEPT_SCALING = 10.0
_LASSO_START = 1500


@dataclass(frozen=True)
class _RowSpace:
    """The rows' coordinates along their principal axes.

    Ridge and shrinkage solutions lie in the span of the rows, so where features outnumber rows the
    same model comes from this smaller table.
    """

    centre: Array
    axes: Array
    x: Array

    @classmethod
    def of(cls, x: Array) -> Self:
        centre = x.mean(axis=0)
        x = x - centre
        if x.shape[1] <= len(x):
            return cls(centre, np.eye(x.shape[1]), x)
        variance, vectors = np.linalg.eigh(x @ x.T)
        spanned = variance > 1e-12 * variance[-1]
        vectors, length = vectors[:, spanned], np.sqrt(variance[spanned])
        return cls(centre, x.T @ (vectors / length), vectors * length)

    def model(self, coefficients: Array, intercept: float) -> Additive:
        linear = self.axes @ coefficients
        return Additive(linear, intercept=float(intercept - self.centre @ linear))


def fit_logit(candidates: Sequence[Parameters], train: Sample, seed: int) -> list[Scored]:
    """Ridge (`l2_per_feature`) or lasso (`l1_fraction`) logistic regression.

    The ridge penalty, 1 / C, grows with the number of features, so that one range suits a full and
    a pruned table. The lasso's is a fraction of the smallest that would keep no feature.
    """
    if _is_constant(train):
        return [_event_rate(train)] * len(candidates)
    space = cache(lambda: _RowSpace.of(train.x))
    return [
        _lasso(train, candidate["l1_fraction"], seed)
        if "l1_fraction" in candidate
        else _ridge(space(), train.outcome, candidate["l2_per_feature"] * train.x.shape[1])
        for candidate in candidates
    ]


def fit_clinical(candidates: Sequence[Parameters], train: Sample, seed: int) -> list[Scored]:
    """Logistic regression with a light ridge, which keeps a separating predictor finite."""
    return [_ridge(_RowSpace.of(train.x), train.outcome, 1.0)]


def fit_lda(candidates: Sequence[Parameters], train: Sample, seed: int) -> list[Scored]:
    """Discriminant analysis with the covariance shrunk towards a multiple of the identity."""
    if _is_constant(train):
        return [_event_rate(train)] * len(candidates)
    space = _RowSpace.of(train.x)
    prior = logit(train.outcome.mean())
    models: list[Scored] = []
    for candidate in candidates:
        # The target is the mean variance over all features, and the row space has fewer.
        target = candidate["shrinkage"] * space.x.shape[1] / train.x.shape[1]
        scale = 1 - candidate["shrinkage"] + target
        lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=target / scale)
        lda.fit(space.x, train.outcome)
        models.append(
            space.model(lda.coef_[0] / scale, (lda.intercept_[0] - prior) / scale + prior)
        )
    return models


def fit_naive_bayes(candidates: Sequence[Parameters], train: Sample, seed: int) -> list[Scored]:
    """Gaussian naive Bayes, as the quadratic in each feature that its log-odds are."""
    if _is_constant(train):
        return [_event_rate(train)] * len(candidates)
    models: list[Scored] = []
    for candidate in candidates:
        bayes = GaussianNB(var_smoothing=candidate["var_smoothing"]).fit(train.x, train.outcome)
        mean, variance = bayes.theta_, bayes.var_
        linear, quadratic = mean / variance, -0.5 / variance
        constant = np.log(bayes.class_prior_) - (mean * linear + np.log(variance)).sum(axis=1) / 2
        models.append(
            Additive(
                linear[1] - linear[0],
                quadratic[1] - quadratic[0],
                intercept=float(constant[1] - constant[0]),
            )
        )
    return models


def _is_constant(train: Sample) -> bool:
    """Prepared features vary, but perhaps only among patients who left the binary task."""
    return not np.ptp(train.x, axis=0).any()


def _event_rate(train: Sample) -> Scored:
    return Additive(np.zeros(train.x.shape[1]), intercept=float(logit(train.outcome.mean())))


def _ridge(space: _RowSpace, outcome: Array, penalty: float) -> Additive:
    ridge = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-6)
    ridge.fit(space.x, outcome)
    return space.model(ridge.coef_[0], ridge.intercept_[0])


def _lasso(train: Sample, fraction: float, seed: int) -> Additive:
    centre = train.x.mean(axis=0)
    x = train.x - centre
    pull = np.abs(train.outcome @ x)
    penalty = fraction * max(pull.max(), 1e-12)
    lasso = LogisticRegression(
        C=1 / penalty,
        l1_ratio=1,
        solver="liblinear",
        intercept_scaling=_INTERCEPT_SCALING,
        max_iter=1000,
        random_state=seed,
    )
    # A feature whose gradient is within the penalty stays at zero. So fit those that pull hardest,
    # and add more only while some other still pulls harder than that: the optimum is the same.
    offered = np.zeros(len(pull), dtype=bool)
    while True:
        waiting = np.where(offered, -1, pull)
        offered[np.argsort(-waiting, kind="stable")[: max(_LASSO_START, offered.sum())]] = True
        lasso.fit(x[:, offered], train.outcome)
        linear = np.zeros(len(pull))
        linear[offered] = lasso.coef_[0]
        pull = np.abs((train.outcome - expit(x @ linear + lasso.intercept_[0])) @ x)
        if (pull[~offered] <= penalty).all():
            return Additive(linear, intercept=float(lasso.intercept_[0] - centre @ linear))
