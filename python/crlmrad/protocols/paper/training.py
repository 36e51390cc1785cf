"""Preparation and tuning as published: on all of discovery, and on the folds that are reported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crlmrad.evaluation.prediction_rows import scored_rows
from crlmrad.models.combine import Vote
from crlmrad.models.predictor import Predictor
from crlmrad.models.preparation import Prepared
from crlmrad.models.preparation_steps import Training
from crlmrad.models.registry import MODELS, family
from crlmrad.models.risk_model import RiskModel, is_feature_set
from crlmrad.models.samples import Array, Fold, Sample
from crlmrad.models.search import Parameters, Search
from crlmrad.protocols.paper.figures import fold_metrics
from crlmrad.protocols.patients import Patients, assign_folds
from crlmrad.protocols.plan import FOLDS, Effort
from crlmrad.results.key import Key

THRESHOLD = 0.5


def prepare(discovery: Patients, reduced: bool, seed: int) -> Prepared:
    """Impute, z-score, oversample, clip the radiomic features, prune: once, on all patients."""
    ((source, table),) = discovery.inputs.items()
    rows = Training.imputed(table).standardised().oversampled(discovery.outcome, seed)
    rows = (rows.clipped() if is_feature_set(source) else rows).varying()
    return (rows.pruned() if reduced else rows).finished()


@dataclass(frozen=True)
class Trained:
    """One configuration's `rows` of predictions and its metrics `by_fold`, in each cohort.

    It holds no model: the 72 configurations' networks would fill the cache.
    """

    rows: dict[str, pd.DataFrame]
    by_fold: dict[str, pd.DataFrame]


def train(
    model: str, cohorts: Sequence[Patients], prepared: Prepared, effort: Effort
) -> tuple[Search, dict[str, Trained]]:
    """Search on five folds of oversampled discovery, the first of `cohorts`; results by voting."""
    discovery, *validation = cohorts
    sample, fold, folds = _folds(discovery, prepared, effort.seed)
    search = family(model).search(folds, effort.budget, effort.seed)
    out_of_fold = np.empty(len(fold))
    for number, (split, predictor) in enumerate(zip(folds, search.predictors, strict=True), 1):
        out_of_fold[fold == number] = predictor.risk(split.test.x)
    real = len(discovery.outcomes)
    ids = [*discovery.outcomes.index, *(f"smote-{row + 1}" for row in range(len(fold) - real))]
    outcome, synthetic = pd.Series(sample.outcome, index=ids), np.arange(len(fold)) >= real
    trained = {}
    for voting, (final, members) in _fitted(model, search.best, sample, folds, effort.seed).items():
        # As published, an ensemble is scored on the rows that its members learned from.
        risk = np.asarray(final.risk(sample.x), float) if members else out_of_fold
        own = scored_rows(outcome, risk, THRESHOLD, fold).assign(synthetic=synthetic)
        rows, by_fold = {discovery.cohort: own}, {discovery.cohort: fold_metrics(own)}
        for patients in validation:
            rows[patients.cohort] = _applied(final, patients, prepared)
            by_fold[patients.cohort] = fold_metrics(
                pd.concat(
                    _applied(member, patients, prepared).assign(fold=number)
                    for number, member in enumerate(members or search.predictors, start=1)
                )
            )
        trained[voting] = Trained(rows, by_fold)
    return replace(search, predictors=()), trained


def finish(
    key: Key, best: Parameters, discovery: Patients, prepared: Prepared, seed: int
) -> RiskModel:
    """The model whose rows `train` gave, fitted again from the same seed."""
    sample, _, folds = _folds(discovery, prepared, seed)
    predictor, _ = _fitted(key.model, best, sample, folds, seed)[key.voting]
    return RiskModel({key.source: prepared.preparation}, predictor, THRESHOLD)


def _folds(discovery: Patients, prepared: Prepared, seed: int) -> tuple[Sample, Array, list[Fold]]:
    (source,) = discovery.inputs
    sample = discovery.sample(source, prepared, synthetic=True)
    fold = assign_folds(sample.outcome, FOLDS, seed)
    folds = [
        Fold(sample.rows(fold != number), sample.rows(fold == number), stop_on_test=True)
        for number in np.unique(fold)
    ]
    return sample, fold, folds


def _fitted(
    model: str, best: Parameters, sample: Sample, folds: Sequence[Fold], seed: int
) -> dict[str, tuple[Predictor, tuple[Predictor, ...]]]:
    """By voting, the finished predictor and, for an ensemble, its members."""
    fitted: dict[str, tuple[Predictor, tuple[Predictor, ...]]] = {
        "none": (family(model).fit(best, sample, seed), ())
    }
    if MODELS[model].votes:
        members = family(model).members(best, folds, seed)  # type: ignore[attr-defined]
        voters = tuple(Vote((member,), THRESHOLD) for member in members)
        fitted["soft"] = Vote(members, None), members
        fitted["hard"] = Vote((Vote(members, THRESHOLD),), THRESHOLD), voters
    return fitted


def _applied(predictor: Predictor, patients: Patients, prepared: Prepared) -> pd.DataFrame:
    (table,) = patients.inputs.values()
    risk = np.asarray(predictor.risk(prepared.preparation.transform(table)), dtype=float)
    return scored_rows(patients.outcomes["outcome"], risk, THRESHOLD)
