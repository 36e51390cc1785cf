"""The search that tunes every model other than the networks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import sklearn

from crlmrad.errors import InputError
from crlmrad.models.linked_sum import Scored
from crlmrad.models.samples import Array, Fold, Sample
from crlmrad.models.search import Parameters, Ranges, Search, SearchSpace, Trial, best_of, draw

Fit = Callable[[Sequence[Parameters], Sample, int], list[Scored]]
"""Fits every candidate to one sample, so that work they have in common is done once."""


def binary_rows(train: Sample) -> Sample:
    """The rows that a classifier learns from."""
    train = train.labelled()
    if len(np.unique(train.outcome)) < 2:
        raise InputError(
            f"All {len(train.outcome)} patients of a training set have the same outcome. "
            "A model needs patients with and without the event: check the endpoint and its horizon."
        )
    return train


@dataclass(frozen=True)
class TunedFamily:
    """A randomised search, and the recalibration of its winner.

    `draws[budget]` candidates come from each of `branches`. Each is scored at every number of
    trees in `stages[budget]`, from one fit. `refit[budget]` overrides the winner's parameters for
    `fit`. `calibrate` turns the winner's held-out scores into a slope and an intercept, which join
    its parameters. `rows` picks the rows that the model can learn from.
    """

    library: str
    fit_all: Fit
    branches: tuple[Ranges, ...] = ({},)
    draws: Mapping[str, int] = field(default_factory=dict)
    stages: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    refit: Mapping[str, Parameters] = field(default_factory=dict)
    calibrate: Callable[[Array, Sample], tuple[float, float]] | None = None
    rows: Callable[[Sample], Sample] = binary_rows

    def search(self, folds: Sequence[Fold], budget: str, seed: int) -> Search:
        candidates = self._candidates(budget, seed)
        trains = [self.rows(fold.train) for fold in folds]
        with _unchecked():
            fitted = [self.fit_all(candidates, train, seed) for train in trains]
        longest = max(self.stages.get(budget, ()), default=None)
        trials = [
            Trial(candidate, models, len(folds) if candidate.get("n_estimators") == longest else 0)
            for candidate, models in zip(candidates, zip(*fitted, strict=True), strict=True)
        ]
        found = best_of(trials, folds)
        best = found.best | self.refit.get(budget, {})
        winners = [models[candidates.index(found.best)] for models in fitted]
        if self.calibrate is not None:
            scores = [
                model.total(fold.test.x) - model.total(train.x).mean()
                for model, fold, train in zip(winners, folds, trains, strict=True)
            ]
            slope, intercept = self.calibrate(np.concatenate(scores), _held_out(folds))
            best |= {"calibration_slope": slope, "calibration_intercept": intercept}
        predictors = (_finish(m, best, train) for m, train in zip(winners, trains, strict=True))
        return Search(found.candidates, best, tuple(predictors))

    def fit(self, parameters: Parameters, train: Sample, seed: int) -> Scored:
        train = self.rows(train)
        with _unchecked():
            (model,) = self.fit_all([parameters], train, seed)
        return _finish(model, parameters, train)

    def space(self, budget: str) -> SearchSpace:
        ranges = {name: str(span) for branch in self.branches for name, span in branch.items()}
        if self.stages:
            ranges["n_estimators"] = ", ".join(map(str, self.stages[budget]))
        strategy = "randomised search" if ranges else "none"
        return SearchSpace(self.library, strategy, len(self._candidates(budget, 0)), ranges)

    def _candidates(self, budget: str, seed: int) -> list[Parameters]:
        count = self.draws[budget] if self.draws else 1
        drawn = [candidate for branch in self.branches for candidate in draw(branch, count, seed)]
        if not self.stages:
            return drawn
        return [each | {"n_estimators": n} for each in drawn for n in self.stages[budget]]


@contextmanager
def _unchecked() -> Iterator[None]:
    # On a small cohort, checking a tree's parameters takes longer than growing it.
    with sklearn.config_context(skip_parameter_validation=True):
        yield


def _finish(model: Scored, parameters: Parameters, train: Sample) -> Scored:
    if "calibration_slope" not in parameters:
        return model
    slope, intercept = parameters["calibration_slope"], parameters["calibration_intercept"]
    return model.recalibrated(slope, intercept, train.x)


def _held_out(folds: Sequence[Fold]) -> Sample:
    """The outcomes of all test rows, without the features, which differ from fold to fold."""
    first = folds[0].test

    def joined(name: str) -> Array:
        return np.concatenate([getattr(fold.test, name) for fold in folds])

    outcome = joined("outcome")
    time, event = (None, None) if first.time is None else (joined("time"), joined("event"))
    return Sample(np.empty((len(outcome), 0)), outcome, time, event, first.horizon)
