"""The random forest and gradient boosting."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.tree import DecisionTreeClassifier

from crlmrad.models.linked_sum import Scored
from crlmrad.models.samples import Sample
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
        trees = list(_bagged(train, **tree_settings(candidate, train, seed)))
        values = [tree.value[:, 0, 1] / len(trees) for tree in trees]
        models.append(Trees.of(trees, values, link="identity"))
    return models


def _bagged(train: Sample, n_estimators: int, random_state: int, **settings: int) -> Iterator[Any]:
    """The trees of `RandomForestClassifier`, which spends longer on setting up each than on it."""
    x, rows, rng = train.x.astype(np.float32), len(train.x), np.random.RandomState(random_state)
    tree = DecisionTreeClassifier(random_state=rng, **settings)
    for seed in rng.randint(np.iinfo(np.int32).max, size=n_estimators):
        rng.seed(seed)
        drawn = np.bincount(rng.randint(rows, size=rows), minlength=rows)
        rng.seed(seed)
        yield tree.fit(x, train.outcome, drawn, check_input=False).tree_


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
