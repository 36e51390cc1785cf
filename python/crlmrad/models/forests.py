"""The random forest and gradient boosting."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

from crlmrad.models.linked_sum import Scored
from crlmrad.models.samples import Array, Sample
from crlmrad.models.search import Parameters
from crlmrad.models.trees import Trees

_BOOSTING_SUBSAMPLE = 0.7


def tree_settings(candidate: Parameters, train: Sample, seed: int) -> Parameters:
    """The arguments that all tree ensembles share.

    A split chooses among `max_features_per_sqrt` times the square root of the number of features.
    A fixed share of a wide table would cost far more, and its features mostly repeat each other.
    """
    rows, width = train.x.shape
    offered = round(candidate["max_features_per_sqrt"] * np.sqrt(width))
    return {
        "n_estimators": candidate["n_estimators"],
        "max_features": int(np.clip(offered, 1, width)),
        # A tree must be able to split even a small training fold.
        "min_samples_leaf": min(candidate["min_samples_leaf"], max(rows // 8, 2)),
        "random_state": seed,
    }


def fit_random_forest(candidates: Sequence[Parameters], train: Sample, seed: int) -> list[Scored]:
    """Forests whose risk is the mean share of events in a patient's leaves."""
    models: list[Scored] = []
    for candidate in candidates:
        settings = tree_settings(candidate, train, seed)
        trees = list(
            bagged(DecisionTreeClassifier, train.x, train.outcome, len(train.x), **settings)
        )
        values = [tree.value[:, 0, 1] / len(trees) for tree in trees]
        models.append(Trees.of(trees, values, link="identity"))
    return models


def bagged(
    kind: type, x: Array, y: Any, drawn: int, n_estimators: int, random_state: int, **settings: int
) -> Iterator[Any]:
    """The trees of the library's forest of this `kind` of tree, each grown on `drawn` rows.

    The forest itself spends longer on setting up a tree than on growing it.
    """
    x, rng = x.astype(np.float32), np.random.RandomState(random_state)
    tree = kind(random_state=rng, **settings)
    for seed in rng.randint(np.iinfo(np.int32).max, size=n_estimators):
        rng.seed(seed)
        times_drawn = np.bincount(rng.randint(len(x), size=drawn), minlength=len(x))
        rng.seed(seed)
        yield tree.fit(x, y, times_drawn, check_input=False).tree_


def fit_boosting(candidates: Sequence[Parameters], train: Sample, seed: int) -> list[Scored]:
    """Boosted trees. Neighbours that differ only in `n_estimators` are stages of one fit."""
    intercept = float(logit(train.outcome.mean()))
    models: list[Scored] = []
    for shared, group in groupby(candidates, key=lambda each: each | {"n_estimators": None}):
        stages = [candidate["n_estimators"] for candidate in group]
        boosting = GradientBoostingClassifier(
            learning_rate=shared["learning_rate"],
            max_depth=shared["max_depth"],
            subsample=_BOOSTING_SUBSAMPLE,
            **tree_settings(shared | {"n_estimators": max(stages)}, train, seed),
        )
        trees = [each.tree_ for each in boosting.fit(train.x, train.outcome).estimators_[:, 0]]
        values = [tree.value[:, 0, 0] * shared["learning_rate"] for tree in trees]
        models += [Trees.of(trees[:n], values[:n], intercept=intercept) for n in stages]
    return models
