"""Tuning and fitting inside one training part, blind to the patients held out of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from crlmrad.evaluation.metrics import youden_threshold
from crlmrad.models.combine import Vote
from crlmrad.models.predictor import Predictor
from crlmrad.models.preparation import Prepared
from crlmrad.models.registry import MODELS, family
from crlmrad.models.samples import Array, Fold, Sample
from crlmrad.models.search import Candidate
from crlmrad.protocols.patients import Patients, assign_folds
from crlmrad.protocols.plan import FOLDS, Effort
from crlmrad.protocols.sound.folds import dealt
from crlmrad.protocols.sound.preparation import prepare


@dataclass(frozen=True)
class Part:
    """The discovery patients outside one outer fold, prepared once for every model.

    `training` flags them among all discovery patients. `inner_fold` numbers their inner folds, and
    `inner` holds the preparation fitted without each of those.
    """

    source: str
    training: Array
    whole: Prepared
    inner_fold: Array
    inner: tuple[Prepared, ...]


@dataclass(frozen=True)
class Tuned:
    """One model's search in one part, with its inner out-of-fold risks for the training rows.

    `held_out_risks` is by voting, and a hard vote's members use `cut`. It holds no predictor:
    dozens of wide networks would fill the cache.
    """

    parameters: dict[str, Any]
    candidates: tuple[Candidate, ...]
    inner_risk: Array
    cut: float
    held_out_risks: Mapping[str, Array]

    @property
    def inner_score(self) -> float:
        """The winning candidate's mean discrimination over the inner folds."""
        return max(candidate.score for candidate in self.candidates)


def prepare_part(discovery: Patients, training: Array, reduced: bool, effort: Effort) -> Part:
    """Fit the preparation on a training part, and again without each of its inner folds."""
    (source,) = discovery.inputs
    smote_seed = effort.seed if effort.smote else None
    fitted_on = partial(prepare, source=source, reduced=reduced, smote_seed=smote_seed)
    part = discovery.rows(training)
    fold = inner_folds(part, effort)
    inner = tuple(fitted_on(part.rows(fold != number)) for number in np.unique(fold))
    return Part(source, training, fitted_on(part), fold, inner)


def inner_folds(part: Patients, effort: Effort) -> Array:
    """The folds in which a training part's models are tuned, and one of them is chosen."""
    return dealt(part, effort.inner_folds, [effort.seed, 1, 0])


def fit_in_part(
    model: str, parameters: dict[str, Any], cut: float, train: Sample, seed: int
) -> dict[str, Predictor]:
    """The model fitted on a whole training part, by voting. Members of a hard vote use `cut`."""
    fitted = {"none": family(model).fit(parameters, train, seed)}
    if MODELS[model].votes:
        train = train.labelled()
        fold = assign_folds(train.outcome, FOLDS, seed + 2)
        # Each member stops on the fifth of the training part that it does not learn from.
        splits = [
            Fold(train.rows(fold != number), train.rows(fold == number), stop_on_test=True)
            for number in np.unique(fold)
        ]
        members = family(model).members(parameters, splits, seed)  # type: ignore[attr-defined]
        fitted |= {"soft": Vote(members, None), "hard": Vote(members, cut)}
    return fitted


def tune(
    model: str, discovery: Patients, part: Part, effort: Effort, further: Sequence[Patients] = ()
) -> Tuned:
    """Search in the inner folds, refit the winner on the part, and score the held-out patients.

    The `further` cohorts are scored too, after those.
    """
    patients = discovery.rows(part.training)
    folds = [
        Fold(
            patients.rows(part.inner_fold != number).sample(part.source, prepared, synthetic=True),
            patients.rows(part.inner_fold == number).sample(part.source, prepared),
        )
        for number, prepared in enumerate(part.inner, start=1)
    ]
    search = family(model).search(folds, effort.budget, effort.seed)
    inner_risk = np.empty(len(part.inner_fold))
    for number, (fold, predictor) in enumerate(zip(folds, search.predictors, strict=True), start=1):
        inner_risk[part.inner_fold == number] = predictor.risk(fold.test.x)
    cut = youden_threshold(patients.outcome, inner_risk)

    train = patients.sample(part.source, part.whole, synthetic=True)
    fitted = fit_in_part(model, search.best, cut, train, effort.seed)

    scored = [discovery.rows(~part.training), *further]
    x = np.vstack(
        [part.whole.preparation.transform(one.inputs[part.source], one.batch) for one in scored]
    )
    risks = {voting: np.asarray(one.risk(x), dtype=float) for voting, one in fitted.items()}
    return Tuned(search.best, tuple(search.candidates), inner_risk, cut, risks)


def refit(
    members: Sequence[tuple[str, Tuned]], voting: str, discovery: Patients, part: Part, seed: int
) -> Predictor:
    """The predictor whose risks `tune` gave, from the same seed; of several, their average."""
    train = discovery.rows(part.training).sample(part.source, part.whole, synthetic=True)
    fitted = [
        fit_in_part(name, one.parameters, one.cut, train, seed)[voting] for name, one in members
    ]
    return fitted[0] if len(fitted) == 1 else Vote(tuple(fitted), None)
