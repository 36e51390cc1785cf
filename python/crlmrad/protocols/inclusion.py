"""From checked cohorts to what a protocol sees of one endpoint."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.features.sets import chosen_sets
from crlmrad.models.risk_model import BASE_SOURCES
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
        tuple(study.models) if isinstance(study.models, list) else study.compared,
        Effort(study.budget, study.seed, study.smote),
    )


def outcomes_of(cohort: Cohort, endpoint: str) -> pd.DataFrame:
    """One endpoint's `outcome`, `time`, `event` and `competing`."""
    names = {f"{endpoint}_{part}": part for part in ("outcome", "time", "event", "competing")}
    outcomes = cohort.table.reindex(columns=list(names)).rename(columns=names).astype(float)
    return outcomes.fillna({"competing": 0})


def patients_of(cohort: Cohort, outcomes: pd.DataFrame, horizon: float | None) -> Patients:
    """The patients in `outcomes` whose status is known, with all their inputs."""
    # Sorted, so that the order of a spreadsheet's rows does not decide the folds.
    outcomes = outcomes.dropna(subset="event").sort_index(key=lambda ids: ids.str.casefold())
    inputs = dict(cohort.features)
    if cohort.size is not None:
        inputs["size"] = cohort.size.to_frame()
    if not cohort.predictors.columns.empty:
        inputs["clinical"] = cohort.predictors
    inputs = {source: table.loc[outcomes.index] for source, table in inputs.items()}
    return Patients(cohort.name, inputs, outcomes, horizon)


def in_common(plan: Plan, cohorts: Sequence[Patients]) -> list[Patients]:
    """The cohorts with only those inputs that the plan reads and all of them have."""
    wanted = (*BASE_SOURCES, *plan.feature_sets)
    sources = [name for name in wanted if all(name in one.inputs for one in cohorts)]
    return [replace(one, inputs={name: one.inputs[name] for name in sources}) for one in cohorts]
