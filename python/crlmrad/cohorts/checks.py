"""What is refused before any fitting, since it would give a plausible but empty result."""

from collections.abc import Sequence

from crlmrad.cohorts.cohort import MIN_PER_CLASS, Cohort
from crlmrad.cohorts.ids import match_ids
from crlmrad.cohorts.leaks import check_leaks, check_repeated_rows
from crlmrad.cohorts.predictors import MAX_LEVELS
from crlmrad.errors import Problem
from crlmrad.messages import listed
from crlmrad.models.combat import MIN_PATIENTS
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study


def check_cohorts(study: Study, cohorts: Sequence[Cohort]) -> list[Problem]:
    """Every reason not to fit. Checks on features wait for the cohorts that have none yet."""
    problems: list[Problem] = []
    for cohort in cohorts:
        log = ProblemLog(cohort.name, problems=problems)
        if cohort.table.empty:
            log.error("No patient is left.", "See the cohort's other problems.")
            continue
        _check_classes(study, cohort, log)
        _check_gaps(cohort, log)
        if cohort.role == "discovery":
            check_leaks(study, cohort, log)
        for column in cohort.groups.columns.drop("scanner"):
            if (levels := cohort.groups[column].nunique()) > MAX_LEVELS:
                log.error(
                    f"Subgroup {column!r} has {levels} values; the limit is {MAX_LEVELS}.",
                    "Make a column of categories from it, and name that under `subgroups`.",
                )
    _check_shared_images(study, cohorts, problems)
    check_repeated_rows(cohorts, problems)
    return problems + _too_few_to_harmonise(study, cohorts)


def _check_classes(study: Study, cohort: Cohort, log: ProblemLog) -> None:
    needed = MIN_PER_CLASS if cohort.role == "discovery" else 1
    for name in study.endpoints:
        outcome = cohort.table[f"{name}_outcome"]
        counts = min(
            (
                (int((kept == 1).sum()), int((kept == 0).sum()))
                for kept in (
                    outcome[~cohort.short_follow_up] if protocol == "paper" else outcome
                    for protocol in study.protocols
                )
            ),
            key=min,
        )
        state = f"{name} has {counts[0]} patients with the event and {counts[1]} without"
        remedy = "Check `event_values`, `horizon` and `min_follow_up`, or add patients."
        if max(counts) == 0:
            log.error(f"No patient has a known outcome for {name}.", remedy)
        elif min(counts) == 0:
            log.error(f"{state}: one class only.", remedy)
        elif min(counts) < needed:
            log.error(f"{state}: too few for the folds, which need {needed} of each.", remedy)
        elif min(counts) < 10:
            log.warn(f"{state}, so its estimates will be very uncertain.")


def _check_gaps(cohort: Cohort, log: ProblemLog) -> None:
    measured = cohort.predictors
    if cohort.size is not None:
        measured = measured.assign(**{str(cohort.size.name): cohort.size})
    for column, share in measured.isna().mean().items():
        if share == 1:
            log.error(f"{column!r} has no values.", "Fill it in, or take it out of the study.")
        elif share > 0.3:
            log.warn(f"{column!r} is unknown for {share:.0%} of patients, and is imputed.")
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


def _check_shared_images(study: Study, cohorts: Sequence[Cohort], problems: list[Problem]) -> None:
    for at, cohort in enumerate(cohorts):
        ours = study.cohorts[cohort.name]
        for earlier in cohorts[:at]:
            theirs = study.cohorts[earlier.name]
            same = ours.images and ours.images == theirs.images
            if same and (shared := match_ids(cohort.table.index, earlier.table.index)):
                ProblemLog(cohort.name, problems=problems).error(
                    f"The same scan is also in {earlier.name}.",
                    "Give each cohort its own `patients` list.",
                    shared,
                )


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
