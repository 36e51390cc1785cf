"""The `paper` protocol, from its patients to its findings."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.joining import lacks_background
from crlmrad.cohorts.settling import paper_outcome
from crlmrad.errors import InputError
from crlmrad.evaluation.metrics import metrics
from crlmrad.evaluation.prediction_rows import search_rows
from crlmrad.models.registry import MODELS
from crlmrad.protocols.inclusion import outcomes_of, patients_of
from crlmrad.protocols.paper.figures import compare, counted, t_interval
from crlmrad.protocols.paper.training import THRESHOLD, finish, prepare, train
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Findings, Map, Plan, search_cost
from crlmrad.results.key import Key
from crlmrad.study.settings import Study


def included(study: Study, cohort: Cohort, endpoint: str) -> Patients:
    """Those followed for long enough, labelled at last contact unless a horizon is stated."""
    outcomes, stated = outcomes_of(cohort, endpoint), study.endpoints[endpoint]
    outcomes["outcome"] = paper_outcome(study, cohort, endpoint)
    return patients_of(
        cohort,
        outcomes[~(cohort.short_follow_up | lacks_background(study, cohort))],
        stated.horizon,
    )


def evaluate(plan: Plan, discovery: Patients, validation: Sequence[Patients], run: Map) -> Findings:
    """Prepare once, tune on the folds that are reported, and choose on the validation cohort."""
    discovery, *validation = (
        one.rows(~np.isnan(one.outcome)).untimed() for one in (discovery, *validation)
    )
    searched, label = _grid(plan, discovery), f"{plan.endpoint}, paper"
    views = {
        key.source: [one.only(key.source, harmonised=False) for one in (discovery, *validation)]
        for key in searched
    }
    tables = list(dict.fromkeys((key.source, key.reduced) for key in searched))
    arguments = [(views[source][0], reduced, plan.effort.seed) for source, reduced in tables]
    prepared = dict(zip(tables, run(f"{label}: preparing", prepare, arguments), strict=True))
    done = run(
        f"{label}: searching",
        train,
        [
            (key.model, views[key.source], prepared[key.source, key.reduced], plan.effort)
            for key in searched
        ],
        cost=[search_cost(key) for key in searched],
    )
    searches = {key: search for key, (search, _) in zip(searched, done, strict=True)}
    trained = {
        key._replace(voting=voting): one
        for key, (_, by_voting) in zip(searched, done, strict=True)
        for voting, one in by_voting.items()
    }

    places = [(key, one.cohort) for one in (discovery, *validation) for key in trained]
    scored = {(key, name): trained[key].rows[name] for key, name in places}
    folds = {(key, name): trained[key].by_fold[name] for key, name in places}
    estimates = {
        (key, name): t_interval(
            folds[key, name], None if name == discovery.cohort else metrics(rows)
        )
        for (key, name), rows in scored.items()
    }
    judge = (validation[0] if validation else discovery).cohort
    selection = _choose({key: estimates[key, judge]["estimate"]["auc"] for key in trained})
    keys = list(trained)
    selected = keys[selection["selected"].argmax()]
    leaders = [key for key, leader in zip(keys, selection["leader"], strict=True) if leader]
    results = {
        "predictions": [key.label(rows, cohort=name) for (key, name), rows in scored.items()],
        "performance": [
            key.label(counted(table, scored[key, name]), cohort=name)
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
            leader.label(compare(folds[leader, name], table), reference=key.model, cohort=name)
            for leader in leaders
            for (key, name), table in folds.items()
            if key.model == "clinical_mlp"
        ],
        "search": [search_rows(key, search.candidates, 0) for key, search in searches.items()],
        "selection": [selection],
    }
    joined = {stem: pd.concat(rows, ignore_index=True) for stem, rows in results.items() if rows}
    pruning = {name: one.pruning for (name, _), one in prepared.items() if one.pruning is not None}
    own = scored[selected, discovery.cohort]
    cuts = {selected: float(own.loc[~own["synthetic"], "risk"].median())}
    best = searches[selected._replace(voting="none")].best
    fit = views[selected.source][0], prepared[selected.source, selected.reduced], plan.effort.seed
    (model,) = run(f"{label}: fitting", finish, [(selected, best, *fit)])
    return Findings(
        joined,
        {selected: model},
        selected,
        selected,
        discovery,
        pruning,
        cuts,
        tested_in_sample=True,
    )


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
