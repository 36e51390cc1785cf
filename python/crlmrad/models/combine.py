"""Predictors made of other predictors."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array

# A forest or a hard vote can give a risk of exactly 0 or 1, whose log-odds are infinite.
_RISK_FLOOR = 1e-6


def log_odds(risk: Array) -> Array:
    """The finite log-odds of a risk, as `Stack` takes them."""
    return logit(np.clip(np.asarray(risk, dtype=float), _RISK_FLOOR, 1 - _RISK_FLOOR))


@dataclass(frozen=True, eq=False)
class Vote(Predictor):
    """The members' mean risk or, with `cut`, the share of members whose risk reaches it."""

    members: tuple[Predictor, ...]
    cut: float | None = None

    def __post_init__(self) -> None:
        _check_members(self.members)

    def risk(self, x: Array) -> Array:
        risks = np.array([member.risk(x) for member in self.members], dtype=float)
        return (risks if self.cut is None else risks >= self.cut).mean(axis=0)


@dataclass(frozen=True, eq=False)
class Stack(Predictor):
    """A logistic model of the members' log-odds.

    Its input is the members' inputs side by side, `widths[i]` columns for member `i`.
    """

    members: tuple[Predictor, ...]
    widths: tuple[int, ...]
    weights: Array
    intercept: float

    def __post_init__(self) -> None:
        _check_members(self.members)
        if not len(self.members) == len(self.widths) == len(self.weights) or min(self.widths) < 1:
            raise ValueError("a stack needs one width and one weight for each member")

    def columns(self) -> list[slice]:
        """Which columns of the input each member reads."""
        ends = np.cumsum(self.widths)
        return [slice(end - width, end) for width, end in zip(self.widths, ends, strict=True)]

    def combine(self, risks: list[Array]) -> Array:
        """The stack's risk, given each member's."""
        return StackWeights(self.weights, self.intercept).combine(risks)

    def risk(self, x: Array) -> Array:
        if x.shape[1] != sum(self.widths):
            raise ValueError(f"Expected {sum(self.widths)} features, got {x.shape[1]}.")
        parts = zip(self.members, self.columns(), strict=True)
        return self.combine([member.risk(x[:, columns]) for member, columns in parts])


@dataclass(frozen=True)
class StackWeights:
    """Those of a `Stack`, apart from its members."""

    weights: Array
    intercept: float

    def combine(self, risks: list[Array]) -> Array:
        """The stack's risk, given each member's."""
        return expit(self.intercept + np.tensordot(self.weights, log_odds(np.array(risks)), 1))


def stack_weights(outcome: Array, risks: list[Array]) -> StackWeights:
    """A logistic regression on the log odds of the members' out-of-fold `risks`.

    Weights may not be negative: a useless model's out-of-fold risks run slightly against the
    outcome, and would be turned upside down. They are drawn gently towards a plain average.
    """
    known = ~np.isnan(outcome)
    design = np.column_stack([np.ones(len(known)), *map(log_odds, risks)])[known]
    start = np.array([0, *[1 / len(risks)] * len(risks)])
    pull = np.array([0, *[4.0] * len(risks)])

    def loss(weights: Array) -> tuple[float, Array]:
        score, away = design @ weights, weights - start
        value = (np.logaddexp(0, score) - outcome[known] * score).sum() + pull @ away**2 / 2
        return value, design.T @ (expit(score) - outcome[known]) + pull * away

    bounds = [(None, None), *[(0, None)] * len(risks)]
    found = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    return StackWeights(found[1:], float(found[0]))


def _check_members(members: tuple[Predictor, ...]) -> None:
    if not members or not all(isinstance(member, Predictor) for member in members):
        raise ValueError("an ensemble needs members, and each must be a predictor")
