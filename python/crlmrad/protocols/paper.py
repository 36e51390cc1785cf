"""The `paper` protocol: the published procedure, optimism and all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from crlmrad import rbridge
from crlmrad.errors import InputError
from crlmrad.evaluation import intervals
from crlmrad.evaluation.metrics import METRICS, metrics
from crlmrad.evaluation.prediction_rows import apply_model, scored_rows, search_rows
from crlmrad.models.combine import Vote
from crlmrad.models.predictor import Predictor
from crlmrad.models.preparation import Prepared, prepare
from crlmrad.models.registry import MODELS, family
from crlmrad.models.risk_model import RiskModel
from crlmrad.models.samples import Fold
from crlmrad.models.search import Candidate
from crlmrad.protocols.patients import Patients, assign_folds
from crlmrad.protocols.plan import FOLDS, Effort, Findings, Map, Plan, search_cost
from crlmrad.protocols.sound.outer_folds import source_of
from crlmrad.results.key import Key

THRESHOLD = 0.5


@dataclass(frozen=True)
class Trained:
    """One configuration: its finished model, its five fold models, and its discovery rows."""

    model: RiskModel
    fold_models: tuple[Predictor, ...]
    discovery_rows: pd.DataFrame


def evaluate(plan: Plan, discovery: Patients, validation: Sequence[Patients], run: Map) -> Findings:
    """Prepare once, tune on the folds that are reported, and choose on the validation cohort."""
    searched, label = _grid(plan, discovery), f"{plan.endpoint}, paper"
    views = {source_of(key): discovery.only(source_of(key), harmonised=False) for key in searched}
    tables = list(dict.fromkeys((source_of(key), key.reduced) for key in searched))
    arguments = [(views[source], reduced, plan.effort.seed) for source, reduced in tables]
    prepared = dict(zip(tables, run(f"{label}: preparing", _prepare, arguments), strict=True))
    searches = run(
        f"{label}: searching",
        _train,
        [
            (key.model, views[source_of(key)], prepared[source_of(key), key.reduced], plan.effort)
            for key in searched
        ],
        cost=[search_cost(key) for key in searched],
    )
    trained = {
        key._replace(voting=voting): one
        for key, (_, by_voting) in zip(searched, searches, strict=True)
        for voting, one in by_voting.items()
    }

    scored = {(key, discovery.cohort): one.discovery_rows for key, one in trained.items()}
    folds = {place: _by_fold(rows) for place, rows in scored.items()}
    estimates = {place: _t_interval(by_fold) for place, by_fold in folds.items()}
    for patients in validation:
        for key, one in trained.items():
            place = key, patients.cohort
            scored[place] = apply_model(one.model, patients)
            folds[place] = _fold_models_on(patients, one)
            estimates[place] = _t_interval(folds[place], centre=metrics(scored[place]))

    judge = (validation[0] if validation else discovery).cohort
    selection = _choose({key: estimates[key, judge]["estimate"]["auc"] for key in trained})
    keys = list(trained)
    selected = keys[selection["selected"].argmax()]
    leaders = [key for key, leader in zip(keys, selection["leader"], strict=True) if leader]
    results = {
        "predictions": [key.label(rows, cohort=name) for (key, name), rows in scored.items()],
        "performance": [
            key.label(intervals.counted(table, scored[key, name]), cohort=name)
            for (key, name), table in estimates.items()
        ],
        "folds": [
            key.label(
                table.reset_index().melt("fold", var_name="metric", value_name="estimate"),
                cohort=name,
            )
            for (key, name), table in folds.items()
        ],
        "comparison": [
            leader.label(_compare(folds[leader, name], table), reference=key.model, cohort=name)
            for leader in leaders
            for (key, name), table in folds.items()
            if key.model == "clinical_mlp"
        ],
        "search": [
            search_rows(key, candidates, 0)
            for key, (candidates, _) in zip(searched, searches, strict=True)
        ],
        "selection": [selection],
    }
    joined = {stem: pd.concat(rows, ignore_index=True) for stem, rows in results.items() if rows}
    models = {key: one.model for key, one in trained.items()}
    pruning = {name: one.pruning for (name, _), one in prepared.items() if one.pruning is not None}
    return Findings(joined, models, selected, selected, pruning)


def _grid(plan: Plan, discovery: Patients) -> list[Key]:
    published = [model.name for model in MODELS.values() if model.in_paper]
    models = [model for model in published if plan.allows(model)]
    if not models:
        raise InputError(
            f"The paper protocol needs at least one of {', '.join(published)} under 'models'."
        )
    clinical = [Key("paper", plan.endpoint, "none", False, "clinical_mlp")]
    return clinical * ("clinical" in discovery.inputs) + [
        Key("paper", plan.endpoint, feature_set, reduced, model)
        for feature_set in plan.feature_sets
        for reduced in plan.reduced
        for model in models
    ]


def _prepare(discovery: Patients, reduced: bool, seed: int) -> Prepared:
    (table,) = discovery.inputs.values()
    return prepare(
        table, discovery.outcome, protocol="paper", reduced=reduced, smote=True, seed=seed
    )


def _train(
    model: str, discovery: Patients, prepared: Prepared, effort: Effort
) -> tuple[tuple[Candidate, ...], dict[str, Trained]]:
    """Search on five folds of the oversampled cohort; the winner's results are by voting."""
    (source,) = discovery.inputs
    sample = discovery.sample(source, prepared, synthetic=True)
    fold = assign_folds(sample.outcome, FOLDS, effort.seed)
    folds = [
        Fold(sample.rows(fold != number), sample.rows(fold == number), stop_on_test=True)
        for number in np.unique(fold)
    ]
    search = family(model).search(folds, effort.budget, effort.seed)
    risk = np.empty(len(fold))
    for number, (split, predictor) in enumerate(zip(folds, search.predictors, strict=True), 1):
        risk[fold == number] = predictor.risk(split.test.x)

    final = family(model).fit(search.best, sample, effort.seed)
    variants = {"none": (final, tuple(search.predictors), risk)}
    if MODELS[model].votes:
        members = family(model).members(search.best, folds, effort.seed)  # type: ignore[attr-defined]
        soft, hard = Vote(members, None), Vote((Vote(members, THRESHOLD),), THRESHOLD)
        voters = tuple(Vote((member,), THRESHOLD) for member in members)
        # As published, an ensemble is scored on the rows that its members learned from.
        variants["soft"] = soft, members, soft.risk(sample.x)
        variants["hard"] = hard, voters, hard.risk(sample.x)

    real = len(discovery.outcomes)
    ids = [*discovery.outcomes.index, *(f"smote-{row + 1}" for row in range(len(fold) - real))]
    outcome, synthetic = pd.Series(sample.outcome, index=ids), np.arange(len(fold)) >= real
    return tuple(search.candidates), {
        voting: Trained(
            RiskModel({source: prepared.preparation}, predictor, THRESHOLD),
            fold_models,
            scored_rows(outcome, np.asarray(risks, float), THRESHOLD, fold).assign(
                synthetic=synthetic
            ),
        )
        for voting, (predictor, fold_models, risks) in variants.items()
    }


def _by_fold(scored: pd.DataFrame) -> pd.DataFrame:
    by_fold = {fold: metrics(rows) for fold, rows in scored.groupby("fold")}
    return pd.DataFrame(by_fold).T.rename_axis("fold")


def _fold_models_on(patients: Patients, trained: Trained) -> pd.DataFrame:
    """The metrics of each fold's model on a whole validation cohort."""
    x, outcome = trained.model.prepared(patients.inputs, None), patients.outcomes["outcome"]
    rows = [
        scored_rows(outcome, predictor.risk(x), THRESHOLD).assign(fold=fold)
        for fold, predictor in enumerate(trained.fold_models, start=1)
    ]
    return _by_fold(pd.concat(rows))


def _t_interval(
    by_fold: pd.DataFrame, centre: pd.Series | None = None, floor: float = 0
) -> pd.DataFrame:
    """The 95% t interval over folds, around their mean or the finished model's own figure."""
    estimate = by_fold.mean() if centre is None else centre
    reach = stats.t.ppf(0.975, len(by_fold) - 1) * by_fold.sem()
    table = {"estimate": estimate, "lower": estimate - reach, "upper": estimate + reach}
    return pd.DataFrame(table).clip(floor, 1)


def _compare(by_fold: pd.DataFrame, clinical: pd.DataFrame) -> pd.DataFrame:
    tests = pd.concat(
        rbridge.call("compare_folds", x=by_fold[name].to_numpy(), y=clinical[name].to_numpy())
        for name in METRICS
    ).set_axis(list(METRICS))
    difference = _t_interval(by_fold - clinical, floor=-1)
    difference.columns = pd.Index(["difference", "difference_lower", "difference_upper"])
    tests = difference.join(tests[["p", "p_rank_sum"]]).assign(test="Wilcoxon signed-rank")
    return intervals.side_by_side(_t_interval(by_fold), _t_interval(clinical), tests)


def _choose(auc: Mapping[Key, float]) -> pd.DataFrame:
    """The best MLP, and each feature set's best single MLP; any model where there is no MLP."""
    radiomic = [key for key in auc if key.radiomic]
    eligible = [key for key in radiomic if MODELS[key.model].mlp] or radiomic
    selected = max(eligible, key=auc.__getitem__)
    single = [key for key in eligible if key.voting == "none"]
    leaders = [
        max((key for key in single if key.feature_set == name), key=auc.__getitem__)
        for name in {key.feature_set for key in single}
    ]
    chosen = [key == selected for key in auc]
    return pd.DataFrame(list(auc)).assign(
        auc=list(auc.values()),
        eligible=[key in eligible for key in auc],
        best=chosen,
        selected=chosen,
        explained=chosen,
        leader=[key in leaders for key in auc],
        threshold=THRESHOLD,
    )
