"""From checked cohorts to what a protocol sees of one endpoint."""

from collections.abc import Sequence

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.features.sets import chosen_sets
from crlmrad.models.combat import NEW_HOSPITAL
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Effort, Plan
from crlmrad.study.settings import Study


def feature_sets(study: Study, cohorts: Sequence[Cohort]) -> tuple[str, ...]:
    """The study's feature sets: those it names, or all that every cohort has."""
    named = chosen_sets(study.feature_sets)
    return tuple(name for name in named if all(name in cohort.features for cohort in cohorts))


def plan_for(study: Study, cohorts: Sequence[Cohort], endpoint: str) -> Plan:
    """The grid of models for one endpoint."""
    return Plan(
        endpoint,
        feature_sets(study, cohorts),
        tuple(sorted(study.reduced)),
        tuple(study.models) if study.models else None,
        Effort(study.budget, study.seed, study.smote),
    )


def patients_for(
    study: Study, cohorts: Sequence[Cohort], endpoint: str, protocol: str, timed: bool = False
) -> list[Patients]:
    """Each cohort's patients with a known status, in the order of their ids; discovery first.

    Under `paper` they need enough follow-up, and a binary outcome unless the analysis is `timed`.
    """
    sources = feature_sets(study, cohorts)
    sized = all(cohort.size is not None for cohort in cohorts)
    seen = []
    for cohort in cohorts:
        names = {f"{endpoint}_{part}": part for part in ("outcome", "time", "event")}
        outcomes = cohort.table[list(names)].rename(columns=names).astype(float)
        if protocol == "paper":
            outcomes = outcomes[(outcomes["outcome"].notna() | timed) & ~cohort.short_follow_up]
        # Sorted, so that the order of a spreadsheet's rows does not decide the folds.
        outcomes = outcomes.dropna(subset="event").sort_index(key=lambda ids: ids.str.casefold())
        inputs = {name: cohort.features[name] for name in sources}
        if sized and cohort.size is not None:
            inputs["size"] = cohort.size.to_frame()
        if not cohort.predictors.columns.empty:
            inputs["clinical"] = cohort.predictors
        harmonised = study.combat and protocol == "sound"
        seen.append(
            Patients(
                cohort.name,
                {source: table.loc[outcomes.index] for source, table in inputs.items()},
                outcomes,
                study.endpoints[endpoint].horizon,
                _batches(cohort).loc[outcomes.index] if harmonised else None,
            )
        )
    return seen


def _batches(cohort: Cohort) -> pd.Series:
    """Discovery's scanners. A validation cohort is one new hospital, as it is for `predict`."""
    if cohort.role != "discovery":
        return pd.Series(NEW_HOSPITAL, index=cohort.table.index)
    scanner = cohort.groups.reindex(columns=["scanner"])["scanner"].astype(object)
    return ("scanner " + scanner.fillna("unknown")).astype("category")
