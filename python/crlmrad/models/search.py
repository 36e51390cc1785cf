"""What every model family offers, and the randomised search that most of them share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.stats import rankdata

from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array, Fold, Sample

Parameters = dict[str, Any]


@dataclass(frozen=True)
class Candidate:
    """One setting that was tried: its mean fold score, and the fits and epochs that it cost."""

    parameters: Parameters
    score: float
    fits: int
    epochs: int = 0


@dataclass(frozen=True)
class Search:
    """Every candidate, the winner's parameters, and the winner's model for each fold."""

    candidates: tuple[Candidate, ...]
    best: Parameters
    predictors: tuple[Predictor, ...]


@dataclass(frozen=True)
class SearchSpace:
    """A search in words, for the manuscript."""

    library: str
    strategy: str
    candidates: int
    ranges: dict[str, str]


class Family(Protocol):
    """A kind of model with its way of being tuned."""

    def search(self, folds: Sequence[Fold], budget: str, seed: int) -> Search:
        """Find the parameters of best mean `discrimination` on the folds' test rows."""

    def fit(self, parameters: Parameters, train: Sample, seed: int) -> Predictor:
        """Fit one model with parameters that `search` found."""

    def space(self, budget: str) -> SearchSpace:
        """Describe what `search` tries."""


@dataclass(frozen=True)
class Between:
    """A range of numbers, drawn evenly on a linear or a logarithmic scale."""

    low: float
    high: float
    log: bool = False
    integer: bool = False

    def at(self, quantile: float) -> float:
        """The value at `quantile` of the range, rounded so that it prints as it is used."""
        if self.log:
            value = self.low * (self.high / self.low) ** quantile
        else:
            value = self.low + (self.high - self.low) * quantile
        return round(value) if self.integer else float(f"{value:.3g}")

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g}" + (" (log scale)" if self.log else "")


@dataclass(frozen=True)
class OneOf:
    """Equally likely values."""

    values: tuple[Any, ...]

    def at(self, quantile: float) -> Any:
        """The value at `quantile`, which is below 1, of the list."""
        return self.values[int(quantile * len(self.values))]

    def __str__(self) -> str:
        return ", ".join(str(value) for value in self.values)


Ranges = Mapping[str, Between | OneOf]


def draw(ranges: Ranges, count: int, seed: int) -> list[Parameters]:
    """Draw a Latin hypercube: even a few candidates then cover each range from end to end."""
    rng = np.random.default_rng(seed)
    quantiles = {name: (rng.permutation(count) + rng.random(count)) / count for name in ranges}
    return [
        {name: span.at(float(quantiles[name][i])) for name, span in ranges.items()}
        for i in range(count)
    ]


def auc(outcome: Array, risk: Array) -> float:
    """The ROC AUC of the labelled rows; ties count a half. NaN unless both outcomes occur."""
    outcome = np.asarray(outcome, dtype=float)
    known = ~np.isnan(outcome)
    event = outcome[known] == 1
    events, others = int(event.sum()), int((~event).sum())
    if events == 0 or others == 0:
        return float("nan")
    rank_sum = rankdata(np.asarray(risk)[known])[event].sum()
    return float((rank_sum - events * (events + 1) / 2) / (events * others))


def concordance(time: Array, event: Array, risk: Array) -> float:
    """Harrell's C-index; ties in risk count a half. NaN unless some pair is comparable."""
    cases = event == 1
    later = (time > time[cases, None]) | ((time == time[cases, None]) & ~cases)
    if not later.any():
        return float("nan")
    return float((np.sign(risk[cases, None] - risk)[later].mean() + 1) / 2)


def discrimination(test: Sample, risk: Array) -> float:
    """What a search maximises: the C-index where there are times, and otherwise the AUC."""
    if test.time is None or test.event is None:
        return auc(test.outcome, risk)
    timed = ~np.isnan(test.time)
    return concordance(test.time[timed], test.event[timed], np.asarray(risk, dtype=float)[timed])


def mean_discrimination(folds: Sequence[Fold], predictors: Sequence[Predictor]) -> float:
    """The mean over the folds that have one, and that of chance if none has."""
    scores = [
        discrimination(fold.test, predictor.risk(fold.test.x))
        for fold, predictor in zip(folds, predictors, strict=True)
    ]
    return 0.5 if np.isnan(scores).all() else float(np.nanmean(scores))


@dataclass(frozen=True)
class Trial:
    """One candidate's model for each fold, and what they cost."""

    parameters: Parameters
    predictors: tuple[Predictor, ...]
    fits: int
    epochs: int = 0


def best_of(trials: Iterable[Trial], folds: Sequence[Fold]) -> Search:
    """Score each trial and keep the models of the best, which is the first among equals."""
    candidates: list[Candidate] = []
    for trial in trials:
        score = mean_discrimination(folds, trial.predictors)
        if all(score > earlier.score for earlier in candidates):
            winner = trial
        candidates.append(Candidate(trial.parameters, score, trial.fits, trial.epochs))
    return Search(tuple(candidates), winner.parameters, winner.predictors)


def randomised_search(
    ranges: Ranges,
    count: int,
    fit: Callable[[Parameters, Fold], tuple[Predictor, int]],
    folds: Sequence[Fold],
    seed: int,
) -> Search:
    """Try `count` draws from `ranges`. `fit` returns a fold's model and the epochs it ran."""

    def trial(parameters: Parameters) -> Trial:
        predictors, epochs = zip(*(fit(parameters, fold) for fold in folds), strict=True)
        return Trial(parameters, predictors, len(folds), sum(epochs))

    return best_of(map(trial, draw(ranges, count, seed)), folds)
