"""The `sound` protocol, from its patients to its findings."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.errors import InputError
from crlmrad.evaluation.appraisal import appraise
from crlmrad.models.combat import NEW_HOSPITAL
from crlmrad.models.registry import MODELS
from crlmrad.protocols.inclusion import outcomes_of, patients_of
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Findings, Map, Plan
from crlmrad.protocols.sound import controls, rows
from crlmrad.protocols.sound.cross_validation import CrossValidation, cross_validate
from crlmrad.protocols.sound.families import family_keys
from crlmrad.protocols.sound.fixed import ALL, fixed_keys
from crlmrad.protocols.sound.folds import WHOLE, Split, outer_folds, splits_of
from crlmrad.protocols.sound.selection import choose
from crlmrad.results.key import Key
from crlmrad.results.tables import joined
from crlmrad.study.settings import Study


def included(study: Study, cohort: Cohort, endpoint: str) -> Patients:
    """Everyone with a known status and, if the endpoint has times, a time; censored or not."""
    outcomes = outcomes_of(cohort, endpoint)
    if study.endpoints[endpoint].has_times:
        outcomes = outcomes.dropna(subset="time")
    patients = patients_of(cohort, outcomes, cohort.horizons[endpoint])
    groups = cohort.groups.loc[patients.outcomes.index]
    return replace(
        patients, groups=groups, batch=_batches(cohort, groups) if study.combat else None
    )


def _batches(cohort: Cohort, groups: pd.DataFrame) -> pd.Series:
    """Discovery's scanners. A validation cohort is one new hospital, as it is for `predict`."""
    if cohort.role != "discovery":
        return pd.Series(NEW_HOSPITAL, index=groups.index)
    named = groups.reindex(columns=["scanner", "hospital"]).astype(object)
    scanner = named["scanner"].where(named["scanner"].notna(), named["hospital"])
    return ("scanner " + scanner.fillna("unknown")).astype("category")


def evaluate(plan: Plan, discovery: Patients, validation: Sequence[Patients], run: Map) -> Findings:
    """Cross-validate the models, settle on one by discovery alone, and only then validate."""
    label, effort = f"{plan.endpoint}, sound", plan.effort
    keys = fixed_keys(plan, discovery) + family_keys(plan, discovery)
    candidates = _candidates(plan, keys)
    folds = outer_folds(discovery, effort.seed)
    crossed = cross_validate(
        [discovery, *validation], keys, folds, effort, run, label=label, contest=bool(plan.models)
    )

    def chosen(among: Sequence[Key], split: Split = WHOLE) -> Key:
        part = replace(discovery, inputs={}).rows(split.training(folds))
        return choose({key: crossed.fits[key][split].inner_risk for key in among}, part, effort)

    score = next(key for key in keys if key.model == "radiomic")
    selected = chosen(candidates)
    explained = selected if selected.radiomic else score
    families = [key for key in keys if key.radiomic and not MODELS[key.model].fixed]
    leaders = [
        selected if selected in own else chosen(own)
        for name in plan.feature_sets
        if (own := [key for key in families if key.feature_set == name])
    ]
    leading = list(dict.fromkeys([selected, explained]))
    shown = [key for key in keys if key in leading or key.feature_set == ALL or _is_baseline(key)]

    cohorts = rows.scored_cohorts(crossed, [discovery, *validation])
    arguments = [(cohort, shown, leading, _pairs(keys, [*leaders, *leading])) for cohort in cohorts]
    tables = joined(run(f"{label}: judging", appraise, arguments))
    if len(candidates) > 1:
        choices = {split: chosen(candidates, split) for split in splits_of(folds[:1])}
        tables["performance"] = controls.with_correction(
            tables["performance"], crossed, cohorts[0], choices, selected
        )
    roles = {"eligible": candidates, "selected": [selected], "explained": [explained]}
    tables |= rows.model_tables(crossed, tables, cohorts[0], roles | {"leader": leaders})
    tables |= rows.score_tables(crossed, score, [discovery, *validation], run)
    tables["control"] = controls.shuffled_outcomes(crossed, discovery, explained, effort, run)
    # `predict` validates the combined model against its base.
    kept = leading + [key for key in keys if (key.model, selected.model) == ("base", "combined")]
    return Findings(
        tables,
        crossed.models(kept, effort.seed, run),
        selected,
        explained,
        discovery,
        _pruning(crossed),
        {key: crossed.fits[key][WHOLE].cut for key in kept},
        controls.fold_rankings(crossed, explained, effort, run),
        crossed.fixed[WHOLE].equations,
    )


def _is_baseline(key: Key) -> bool:
    return key.feature_set == "none" and MODELS[key.model].fixed


def _candidates(plan: Plan, keys: Sequence[Key]) -> list[Key]:
    """What may be frozen. Without a list that is `combined`, or the score if there is no base."""
    if not isinstance(plan.models, tuple):
        return [key for key in keys if key.feature_set == ALL][-1:]
    whole = [key for key in keys if not MODELS[key.model].fixed or key.feature_set in (ALL, "none")]
    if listed := [key for key in whole if key.model in plan.models]:
        return listed
    raise InputError(
        f"None of the models {', '.join(plan.models)} can be fitted for '{plan.endpoint}': "
        "survival models need event times, 'size' a size, and clinical models clinical "
        "predictors. Add those, or list another model under 'models'."
    )


def _pairs(keys: Sequence[Key], leaders: Sequence[Key]) -> list[tuple[Key, Key]]:
    """Each score and each leading model against the baselines; each stack against its own."""
    baselines = {key.model: key for key in keys if key.feature_set == "none"}
    wanted = [(key, "base") for key in keys if key.model in ("radiomic", "combined")]
    wanted += [
        (key, name) for key in keys if key.feature_set == ALL for name in ("size", "clinical")
    ]
    wanted += [(key, name) for key in leaders if key.feature_set != "none" for name in baselines]
    stacks = (key._replace(model="clinical_radiomics", voting="none") for key in leaders)
    wanted += [(key, "clinical") for key in stacks if key in keys]
    return [(key, baselines[name]) for key, name in dict.fromkeys(wanted) if name in baselines]


def _pruning(crossed: CrossValidation) -> dict[str, pd.DataFrame]:
    searched = {
        source: part.whole.pruning
        for (source, _, split), part in crossed.searches.parts.items()
        if split == WHOLE and part.whole.pruning is not None
    }
    return searched | dict(crossed.fixed[WHOLE].pruning)
