"""Tuning and fitting inside one training part, blind to the patients held out of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from crlmrad.evaluation.metrics import youden_threshold
from crlmrad.models.combine import Vote
from crlmrad.models.predictor import Predictor
from crlmrad.models.preparation import Prepared, prepare
from crlmrad.models.registry import MODELS, family
from crlmrad.models.risk_model import is_feature_set
from crlmrad.models.samples import Array, Fold, Sample
from crlmrad.models.search import Candidate
from crlmrad.protocols.patients import Patients, assign_folds
from crlmrad.protocols.plan import FOLDS, Effort

MAJORITY = 0.5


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

    `thresholds`, `held_out_risks` and `predictors` are by voting. Only the part that is the whole
    cohort keeps its predictors: thirty ensembles of wide networks would fill the disk.
    """

    parameters: dict[str, Any]
    candidates: tuple[Candidate, ...]
    inner_risk: Array
    thresholds: Mapping[str, float]
    held_out_risks: Mapping[str, Array]
    predictors: Mapping[str, Predictor]

    @property
    def inner_auc(self) -> float:
        """The winning candidate's mean AUC over the inner folds."""
        return max(candidate.score for candidate in self.candidates)


def prepare_part(discovery: Patients, training: Array, reduced: bool, effort: Effort) -> Part:
    """Fit the preparation on a training part, and again without each of its inner folds."""
    (source,) = discovery.inputs
    radiomic = is_feature_set(source)

    def fitted_on(patients: Patients) -> Prepared:
        return prepare(
            patients.inputs[source],
            patients.outcome,
            protocol="sound",
            reduced=reduced,
            smote=effort.smote and radiomic,
            clip=radiomic,
            batch=patients.batch,
            seed=effort.seed,
        )

    part = discovery.rows(training)
    fold = assign_folds(part.outcome, effort.inner_folds, effort.seed + 1)
    inner = tuple(fitted_on(part.rows(fold != number)) for number in np.unique(fold))
    return Part(source, training, fitted_on(part), fold, inner)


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


def tune(model: str, discovery: Patients, part: Part, effort: Effort) -> Tuned:
    """Search in the inner folds, refit the winner on the part, and score the held-out patients."""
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
    thresholds = {voting: MAJORITY if voting == "hard" else cut for voting in fitted}
    tried = tuple(search.candidates)
    if part.training.all():
        return Tuned(search.best, tried, inner_risk, thresholds, {}, fitted)
    held_out = discovery.rows(~part.training).sample(part.source, part.whole).x
    risks = {voting: predictor.risk(held_out) for voting, predictor in fitted.items()}
    return Tuned(search.best, tried, inner_risk, thresholds, risks, {})
