"""The cohorts as they are analysed, once it is known which patients have features."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.competing import Deaths, followed_after_death
from crlmrad.cohorts.encoder import Encoder
from crlmrad.cohorts.inclusion import with_endpoint_flow
from crlmrad.cohorts.outcomes import HORIZONS, binary_outcome, default_horizon, status_at
from crlmrad.cohorts.pooling import arranged
from crlmrad.errors import Problem
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study


def settle(study: Study, cohorts: Sequence[Cohort]) -> tuple[list[Cohort], list[Problem]]:
    """Split and pool the study file's `cohorts`; then code and label all as discovery dictates."""
    problems: list[Problem] = []
    for name in study.endpoints:
        cohorts = _with_competing_settled(study, name, cohorts, problems)
    cohorts = arranged(study, cohorts, problems)
    if not cohorts:
        return [], problems
    discovery, log = cohorts[0], ProblemLog(cohorts[0].name, problems=problems)
    horizons = {name: _horizon(study, name, discovery, log) for name in study.endpoints}
    log = ProblemLog(next(iter(discovery.sources), discovery.name), problems=problems)
    encoder = Encoder.fit(discovery.table[study.clinical_predictors], study.categories, log)
    settled = []
    for cohort in cohorts:
        labels = {
            f"{name}_outcome": paper_outcome(study, cohort, name)
            if study.protocol == "paper"
            else status_at(cohort.table, name, horizon)
            for name, horizon in horizons.items()
        }
        # Chance may put all of a rare category in a split's test; nobody has made a mistake.
        unseen = encoder.columns if cohort.origins else ()
        cohort = replace(
            cohort,
            table=cohort.table.assign(**labels),
            predictors=encoder.encode(cohort.table, ProblemLog(cohort.name, "", problems), unseen),
            horizons=horizons,
            encoder=encoder,
        )
        settled.append(with_endpoint_flow(study, cohort))
    return settled, problems


def paper_outcome(study: Study, cohort: Cohort, name: str) -> pd.Series:
    """The label of the paper's binary task: by the stated horizon, and each `min_follow_up`."""
    endpoint, table = study.endpoints[name], cohort.table
    source = pd.Series([cohort.origin(one)[0] for one in table.index], table.index, dtype="str")
    outcome = table[f"{name}_event"].copy()
    for listed in source.unique() if endpoint.has_times else ():
        months = study.cohorts[listed].min_follow_up
        own = binary_outcome(
            table[f"{name}_event"], table[f"{name}_time"], endpoint.horizon, months
        )
        outcome = outcome.mask(source == listed, own)
    return outcome


def _horizon(study: Study, name: str, discovery: Cohort, log: ProblemLog) -> float | None:
    endpoint = study.endpoints[name]
    if endpoint.horizon or not endpoint.has_times or study.protocol == "paper":
        return endpoint.horizon
    horizon = default_horizon(discovery.table[f"{name}_time"])
    if horizon and horizon not in HORIZONS:
        log.caveat(
            f"Under a quarter of the patients are followed for {name} for {HORIZONS[0]:g} months, "
            f"so risks are given for {horizon:g} months.",
            f"If the times are years, {log.how('time_unit', 'years')}. Otherwise give the "
            "endpoint a `horizon`.",
        )
    return horizon


def _with_competing_settled(
    study: Study, name: str, cohorts: Sequence[Cohort], problems: list[Problem]
) -> list[Cohort]:
    """Keep `<name>_competing` in every cohort or in none. The paper knows no competing events."""
    column = f"{name}_competing"
    deaths = {
        cohort.name: Deaths.of(name, study.endpoints, cohort.table)
        for cohort in cohorts
        if column in cohort.table and study.protocol != "paper"
    }
    most = max(deaths, key=lambda cohort: deaths[cohort].competing, default="")
    competes = bool(most and deaths[most].competing)
    settled = []
    for cohort in cohorts:
        log = ProblemLog(cohort.name, study.cohorts[cohort.name].clinical.name, problems)
        own, table = deaths.get(cohort.name, Deaths(False, 0, 0)), cohort.table
        if own.unreached:
            log.caveat(
                f"{own.unreached} patients died without {name} after follow-up for it had ended. "
                "They are censored, and their deaths do not compete.",
                "If they surely stayed free of it, give the time of death as their time.",
            )
        if not competes:
            table = table.drop(columns=column, errors="ignore")
        elif table[f"{name}_event"].notna().any():
            own.check_alike(deaths[most], most, name, log)
            table = _ended_at_death(study, name, table, log) if own.recorded else table
        settled.append(replace(cohort, table=table))
    return settled


def _ended_at_death(study: Study, name: str, table: pd.DataFrame, log: ProblemLog) -> pd.DataFrame:
    died = followed_after_death(name, study.endpoints, table)
    if died.empty:
        return table
    problem = f"Follow-up for {name} runs on after the patient's death."
    if (
        study.protocol == "both"
    ):  # One column of times serves both, and the paper takes it as given.
        log.error(problem, "End it at death, or use `protocol: sound`, which does so.", died.index)
        return table
    log.warn(f"{problem} It is ended at death.", patients=died.index)
    return table.assign(**{f"{name}_time": died.reindex(table.index).fillna(table[f"{name}_time"])})
