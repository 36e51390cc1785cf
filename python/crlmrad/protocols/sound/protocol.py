"""The `sound` protocol: estimates that hold on new patients."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from crlmrad.errors import InputError
from crlmrad.evaluation import intervals
from crlmrad.evaluation.explanation import fold_ranking
from crlmrad.evaluation.metrics import metrics
from crlmrad.evaluation.prediction_rows import apply_model, labelled_groups, search_rows
from crlmrad.models.registry import MODELS
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Effort, Findings, Map, Plan, in_turn
from crlmrad.protocols.sound.outer_folds import OUTER, WHOLE, CrossValidation, cross_validate
from crlmrad.protocols.sound.selection import Contest
from crlmrad.results.key import KEY, Key


def evaluate(plan: Plan, discovery: Patients, validation: Sequence[Patients], run: Map) -> Findings:
    """Cross-validate every model, choose one on discovery alone, and only then validate."""
    searched, keys = grid(plan, discovery)
    nested = cross_validate(discovery, searched, plan.effort, run, label=f"{plan.endpoint}, sound")
    out_of_fold = {key: nested.out_of_fold(key) for key in keys}
    selection, corrected = choose(plan, out_of_fold)
    selected, explained = (keys[selection[role].argmax()] for role in ("selected", "explained"))
    models = {key: nested.final_model(key) for key in keys}
    selection["threshold"] = [model.threshold for model in models.values()]

    predictions = pd.concat(
        [key.label(out_of_fold[key], cohort=discovery.cohort) for key in keys]
        + [
            key.label(apply_model(models[key], patients), cohort=patients.cohort)
            for patients in validation
            for key in keys
        ],
        ignore_index=True,
    )
    leaders = [key for key, leader in zip(keys, selection["leader"], strict=True) if leader]
    ((performance, comparison),) = run(
        f"{plan.endpoint}, sound: intervals", _judge, [(predictions, leaders, plan.effort.seed)]
    )
    headline = selected.label(corrected, cohort=discovery.cohort, metric="auc")
    tables = {
        "predictions": predictions,
        "performance": performance.merge(headline, how="left", on=[*KEY, "cohort", "metric"]),
        "comparison": comparison,
        "selection": selection,
        "search": pd.concat(
            search_rows(key, tuned.candidates, fold) for (key, fold), tuned in nested.tuned.items()
        ),
        "control": _shuffled_control(nested, explained, plan.effort, run),
    }
    rankings = _fold_rankings(nested, explained, plan.effort, run)
    pruning = {
        source: part.whole.pruning
        for (source, _, fold), part in nested.parts.items()
        if fold == WHOLE and part.whole.pruning is not None
    }
    return Findings(tables, models, selected, explained, pruning, rankings)


def grid(plan: Plan, discovery: Patients) -> tuple[list[Key], list[Key]]:
    """The configurations that are searched, and all that are reported."""
    possible = [
        model.name
        for model in MODELS.values()
        if model.radiomic and model.family and (discovery.has_times or not model.needs_times)
    ]
    listed = [model for model in possible if plan.allows(model)]
    # A study that lists only baselines, or only the average, still needs radiomic models.
    families = listed or (list(possible) if plan.allows("average") else ["logit"])
    clinical = "clinical" in discovery.inputs
    baselines = ["size"] * ("size" in discovery.inputs) + ["clinical", "clinical_mlp"] * clinical
    combined = ["average"] * (plan.allows("average") and len(families) > 1)
    combined += ["clinical_radiomics"] * clinical

    searched = [Key("sound", plan.endpoint, "none", False, model) for model in baselines]
    keys = list(searched)
    for feature_set in plan.feature_sets:
        for reduced in plan.reduced:
            table = Key("sound", plan.endpoint, feature_set, reduced, "")
            searched += [table._replace(model=model) for model in families]
            keys += [
                table._replace(model=model, voting=voting)
                for model in [*families, *combined]
                for voting in (("none", "soft", "hard") if MODELS[model].votes else ("none",))
            ]
    if not any(plan.allows(key.model) for key in keys):
        raise InputError(
            f"None of the models {', '.join(plan.models or ())} can be fitted for "
            f"'{plan.endpoint}': survival models need event times, 'size' a size, and clinical "
            "models clinical predictors. Add those, or list another model under 'models'."
        )
    return searched, keys


def choose(plan: Plan, out_of_fold: dict[Key, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Rows of `selection.csv`, and the chosen model's AUC corrected for the choice."""
    keys = list(out_of_fold)
    outcome = out_of_fold[keys[0]]["outcome"].to_numpy(dtype=float)
    known = ~np.isnan(outcome)
    risks = np.column_stack([out_of_fold[key]["risk"] for key in keys])
    contest = Contest.of(outcome[known], risks[known], plan.effort.seed)
    step = np.array([MODELS[key.model].step for key in keys])
    eligible = np.array([plan.allows(key.model) for key in keys])
    radiomic = np.array([key.radiomic for key in keys])

    selected = contest.winner(step, eligible)
    # Each feature set's leader is picked by the same rule, unless the chosen model is its own.
    table = pd.DataFrame(keys)
    leaders = [
        selected if among[selected] else contest.winner(step, among)
        for among in (
            radiomic & (table["feature_set"] == name).to_numpy() for name in plan.feature_sets
        )
    ]
    explained = selected if radiomic[selected] else max(leaders, key=lambda at: contest.auc[at])
    position = np.arange(len(keys))
    table = table.assign(
        auc=contest.auc,
        standard_error=contest.standard_error,
        complexity=step,
        luck=contest.luck(step, eligible),
        eligible=eligible,
        best=position == np.where(eligible, contest.auc, -1).argmax(),
        selected=position == selected,
        explained=position == explained,
        leader=np.isin(position, leaders),
    )
    names = ["estimate_corrected", "corrected_lower", "corrected_upper"]
    return table, pd.DataFrame([contest.corrected_auc(step, eligible)], columns=names)


def _judge(
    predictions: pd.DataFrame, leaders: Sequence[Key], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Every model's metrics; each leader against the baselines; and the added value."""
    performance = intervals.performance(predictions, seed)
    scored = {(key, cohort): rows for key, cohort, rows in labelled_groups(predictions)}
    estimates = {
        (Key._make(key), cohort): rows.set_index("metric")
        for (*key, cohort), rows in performance.groupby([*KEY, "cohort"], sort=False)
    }
    pairs = [(leader, name) for leader in leaders for name in ("size", "clinical", "clinical_mlp")]
    pairs += [
        (leader._replace(model="clinical_radiomics", voting="none"), "clinical")
        for leader in leaders
    ]
    tables = []
    for key, name in pairs:
        reference = Key(key.protocol, key.endpoint, "none", False, name)
        for cohort in (cohort for other, cohort in scored if other == reference):
            tests = intervals.paired_differences(
                scored[key, cohort], scored[reference, cohort], seed
            )
            rows = intervals.side_by_side(
                estimates[key, cohort], estimates[reference, cohort], tests
            )
            tables.append(key.label(rows, reference=name, cohort=cohort))
    return performance, pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _shuffled_control(nested: CrossValidation, key: Key, effort: Effort, run: Map) -> pd.DataFrame:
    """The out-of-fold AUC of one model's whole procedure, search included, on shuffled outcomes.

    An average is represented by its leading member.
    """
    searched = nested.members(key, WHOLE)[0]
    key = searched._replace(voting=key.voting)
    patients = nested.discovery.only(key.feature_set, harmonised=True)
    shuffles = range(1, effort.shuffles + 1)
    arguments = [(key, patients.shuffled(effort.seed + shuffle), effort) for shuffle in shuffles]
    auc = run(f"{key.endpoint}, sound: shuffled outcomes", _out_of_fold_auc, arguments)
    return key.label(pd.DataFrame({"shuffle": shuffles, "auc": auc}))


def _out_of_fold_auc(key: Key, patients: Patients, effort: Effort) -> float:
    searched = [key._replace(voting="none")]
    nested = cross_validate(patients, searched, effort, in_turn, label="", folds=OUTER)
    return float(metrics(nested.out_of_fold(key).dropna(subset="outcome"))["auc"])


def _fold_rankings(nested: CrossValidation, key: Key, effort: Effort, run: Map) -> list[list[str]]:
    patients = nested.discovery.only(key.feature_set, harmonised=True)
    arguments = [
        (
            [(member.model, nested.tuned[member, fold]) for member in nested.members(key, fold)],
            key.voting,
            patients,
            nested.part(key, fold),
            effort.seed,
        )
        for fold in OUTER
    ]
    return run(f"{key.endpoint}, sound: SHAP by fold", fold_ranking, arguments)
