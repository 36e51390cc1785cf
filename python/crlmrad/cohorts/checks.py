"""What is refused before any fitting, since it would give a plausible but empty result."""

from collections.abc import Sequence

import pandas as pd

from crlmrad.cohorts.between import check_shared_patients, compare_cohorts
from crlmrad.cohorts.cohort import MIN_PER_CLASS, Cohort
from crlmrad.cohorts.hindsight import check_hindsight
from crlmrad.cohorts.leaks import check_leaks, check_repeated_rows
from crlmrad.cohorts.predictors import MAX_LEVELS, check_gaps
from crlmrad.cohorts.settling import paper_outcome, settle
from crlmrad.errors import Problem
from crlmrad.messages import listed
from crlmrad.models.combat import MIN_PATIENTS
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study

_FEW_EVENTS = 10


def check_cohorts(study: Study, listed: Sequence[Cohort]) -> list[Problem]:
    """Every reason not to fit the study file's cohorts, judged as they will be analysed.

    Checks on features wait for the cohorts that have none yet.
    """
    cohorts, problems = settle(study, listed)
    for cohort in cohorts:
        log = ProblemLog(cohort.name, problems=problems)
        if cohort.table.empty:
            log.error("No patient is left.", "See the cohort's other problems.")
            continue
        for name in study.endpoints:
            _check_endpoint(study, cohort, name, log)
        _check_values(study, cohort, log)
        if cohort.role == "discovery":
            check_leaks(study, cohort, log)
            check_hindsight(study, cohort, ProblemLog(cohort.sources[0], problems=problems))
        for column in cohort.groups.columns.drop(["scanner", "hospital"], errors="ignore"):
            if (levels := cohort.groups[column].nunique()) > MAX_LEVELS:
                log.error(
                    f"Subgroup {column!r} has {levels} values; the limit is {MAX_LEVELS}.",
                    "Make a column of categories from it, and name that under `subgroups`.",
                )
    check_shared_patients(study, listed, problems)
    check_repeated_rows(listed, problems)
    if cohorts and cohorts[0].role == "discovery":
        compare_cohorts(study, cohorts, problems)
    return list(dict.fromkeys(problems + _too_few_to_harmonise(study, cohorts)))


def _check_endpoint(study: Study, cohort: Cohort, name: str, log: ProblemLog) -> None:
    needed = MIN_PER_CLASS if cohort.role == "discovery" else 1
    if "paper" in study.protocols:
        outcome = paper_outcome(study, cohort, name)[~cohort.short_follow_up]
        _check_classes(name, outcome, needed, log)
    if "sound" in study.protocols and study.endpoints[name].has_times:
        _check_follow_up(study, cohort, name, needed, log)
    elif "sound" in study.protocols:
        _check_classes(name, cohort.table[f"{name}_outcome"], needed, log)


def _check_classes(name: str, outcome: pd.Series, needed: int, log: ProblemLog) -> None:
    counts = int((outcome == 1).sum()), int((outcome == 0).sum())
    state = f"{name} has {counts[0]} patients with the event and {counts[1]} without"
    remedy = "Check `event_values`, `horizon` and `min_follow_up`, or add patients."
    if max(counts) == 0:
        log.error(f"No patient has a known outcome for {name}.", remedy)
    elif min(counts) == 0:
        log.error(f"{state}: one class only.", remedy)
    elif min(counts) < needed:
        log.error(f"{state}: too few for the folds, which need {needed} of each.", remedy)
    elif min(counts) < _FEW_EVENTS:
        log.caveat(f"{state}, so its estimates will be very uncertain.")


def _check_follow_up(study: Study, cohort: Cohort, name: str, needed: int, log: ProblemLog) -> None:
    """Censored patients stay in the analysis, so what counts is events, and the horizon."""
    time, status = (cohort.table[f"{name}_{part}"] for part in ("time", "outcome"))
    events, horizon = int(cohort.table[f"{name}_event"][time.notna()].sum()), cohort.horizons[name]
    state = f"{name} has {events} events among {time.count()} patients"
    remedy = "Check the endpoint's columns and `event_values`, or add patients."
    if not time.count():
        return log.error(f"No patient has a known outcome and time for {name}.", remedy)
    if events < needed:
        why = f"the folds need {needed}" if events else "nothing can be estimated"
        return log.error(f"{state}: {why}.", remedy)
    if events < _FEW_EVENTS:
        log.caveat(f"{state}, so its estimates will be very uncertain.")
    by_then, free = int((status == 1).sum()), int((status == 0).sum())
    state = f"At {horizon or 0:g} months, {by_then} patients have had {name} and {free} have not"
    remedy = f"Give the endpoint {name} another `horizon`"
    if cohort.role != "discovery":
        if not (by_then and time.max() >= (horizon or 0)):
            log.caveat(f"{state}, so figures for that time cannot be estimated.", f"{remedy}.")
    elif not (horizon and by_then and time.max() >= horizon):
        log.error(f"{state}; follow-up ends at {time.max():.3g} months.", f"{remedy}.")
    elif min(by_then, free) < needed and (study.models or study.protocol == "both"):
        log.error(
            f"{state}: too few for the classifiers, which need {needed} of each.",
            f"{remedy}, or take `models` out.",
        )
    return None


def _check_values(study: Study, cohort: Cohort, log: ProblemLog) -> None:
    measured = cohort.table[study.clinical_predictors]
    if cohort.size is not None:
        measured = measured.assign(**{str(cohort.size.name): cohort.size})
    check_gaps(measured, log)
    if cohort.features:
        gaps = cohort.features["lmax"].isna()
        if (sparse := gaps.mean(axis=1) > 0.3).any():
            log.warn(
                "Over 30% of the features are missing, and are imputed.",
                "Check that the row is complete.",
                gaps.index[sparse],
            )
        if (empty := gaps.all()).any():
            log.warn(f"These features have no values: {listed(gaps.columns[empty])}.")
        if "ratio" in cohort.features:
            usable = cohort.features["ratio"].dropna(axis=1, how="all").columns
            if len(lost := gaps.columns[~empty].difference(usable)):
                log.warn(f"The background gives these features no ratio: {listed(lost)}.")


def _too_few_to_harmonise(study: Study, cohorts: Sequence[Cohort]) -> list[Problem]:
    if not study.combat or "sound" not in study.protocols:
        return []
    return [
        Problem(
            cohort=cohort.name,
            severity="error",
            problem=f"ComBat needs {MIN_PATIENTS} patients to align a validation cohort, and "
            f"{known} have a known outcome for {endpoint}.",
            remedy="Add patients, or take `combat` out.",
        )
        for cohort in cohorts
        if cohort.role != "discovery"
        for endpoint in study.endpoints
        if (known := cohort.table[f"{endpoint}_event"].notna().sum()) < MIN_PATIENTS
    ]
