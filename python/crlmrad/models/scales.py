"""The scale on which a predictor is explained: that of its own score, where it has one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from crlmrad.models.combine import Vote
from crlmrad.models.linked_sum import RISK_OF_SCORE, Scored
from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array


@dataclass(frozen=True)
class Scale:
    """`name` suits an axis. `of` takes a risk to this scale, and `risk` takes it back.

    A step of s on a logarithmic scale multiplies `ratio_of` by exp(s).
    """

    name: str
    of: Callable[[Array], Array]
    risk: Callable[[Array], Array]
    ratio_of: str | None = None


def _inside(risk: Array) -> Array:
    """A risk that has not been rounded to 0 or 1, whose logarithms are infinite."""
    return np.clip(np.asarray(risk, dtype=float), 1e-300, 1 - 1e-16)


LOG_ODDS = Scale("log odds", lambda risk: logit(_inside(risk)), RISK_OF_SCORE["logit"], "odds")
LOG_HAZARD = Scale(
    "log hazard",
    lambda risk: np.log(-np.log1p(-_inside(risk))),
    RISK_OF_SCORE["cloglog"],
    "hazard",
)
RISK = Scale("risk", np.asarray, RISK_OF_SCORE["identity"])
VOTES = Scale("share of votes", np.asarray, RISK_OF_SCORE["identity"])


def scale_of(predictor: Predictor) -> Scale:
    """The scale of the predictor's SHAP values."""
    match predictor:
        case Scored(link=link):
            return {"logit": LOG_ODDS, "cloglog": LOG_HAZARD, "identity": RISK}[link]
        case Vote(cut=cut):
            return RISK if cut is None else VOTES
    return LOG_ODDS
