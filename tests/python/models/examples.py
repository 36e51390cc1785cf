"""Small synthetic samples, and one fitted model of every kind."""

from functools import cache

import numpy as np
from sklearn.model_selection import StratifiedKFold

from crlmrad.models.combine import Stack, Vote
from crlmrad.models.neural.predictors import Network, TabNetPredictor
from crlmrad.models.registry import family
from crlmrad.models.samples import Fold, Sample

_TREES = {"max_features_per_sqrt": 1.0, "min_samples_leaf": 4, "n_estimators": 8}
PARAMETERS = {
    "lda": {"shrinkage": 0.6},
    "logit": {"l2_per_feature": 0.2},
    "naive_bayes": {"var_smoothing": 0.5},
    "random_forest": _TREES,
    "gradient_boosting": _TREES | {"learning_rate": 0.15, "max_depth": 3},
    "cox_net": {"l1_ratio": 0.3, "alpha_fraction": 0.2},
    "survival_forest": _TREES,
}
FAMILIES = tuple(PARAMETERS)
KINDS = (*FAMILIES, "network", "tabnet", "soft_vote", "hard_vote", "stack")


def sample(rows=60, width=6, seed=0, horizon=None):
    """Correlated features, of which the first raises the hazard."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, width)) + 0.4 * rng.normal(size=(rows, 1))
    until_event, followed = rng.exponential(np.exp(-2 * x[:, 0])), rng.uniform(0.5, 2, rows)
    time, event = np.minimum(until_event, followed), (until_event < followed).astype(float)
    outcome = event if horizon is None else np.where(time > horizon, 0, np.where(event, 1, np.nan))
    return Sample(x, outcome, time, event, horizon)


def folds(whole):
    splits = StratifiedKFold(3).split(whole.x, whole.event)
    return [Fold(whole.rows(train), whole.rows(test)) for train, test in splits]


@cache
def predictor(kind, width):
    """A model of `width` features. Networks have random weights, which spares their training."""
    if kind in FAMILIES:
        return family(kind).fit(PARAMETERS[kind], sample(width=width), 1)
    if kind == "stack":
        if width == 1:
            return Stack((predictor("logit", 1),), (1,), np.array([0.8]), 0.2)
        members = (predictor("logit", 1), predictor("gradient_boosting", width - 1))
        return Stack(members, (1, width - 1), np.array([0.5, 1.2]), -0.3)
    if kind.endswith("_vote"):
        members = tuple(predictor(name, width) for name in ("logit", "random_forest", "network"))
        return Vote(members, 0.5 if kind == "hard_vote" else None)

    rng = np.random.default_rng(width)

    def layer(inputs, units):
        return 1.5 * rng.normal(size=(inputs, units)) / np.sqrt(inputs), rng.normal(size=units) / 5

    if kind == "network":
        return Network(*zip(layer(width, 32), layer(32, 8), layer(8, 1), strict=True))
    transformers = tuple((layer(width, 16), layer(8, 16)) for _ in range(3))
    attention = (layer(4, width), layer(4, width))
    head = 2 * rng.normal(size=4)
    return TabNetPredictor(np.ones(width), np.zeros(width), transformers, attention, 1.3, head)
