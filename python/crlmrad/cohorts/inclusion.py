"""Who is in a cohort, and the patient flow that says why the others are not."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.cohort import FLOW_COLUMNS, Cohort
from crlmrad.cohorts.ids import match_ids, read_id_list
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.study.cohort import CohortSettings
from crlmrad.study.settings import Study

Step = tuple[str, str, int, int]


def apply_rules(
    study: Study, settings: CohortSettings, patients: pd.Index, log: ProblemLog
) -> tuple[pd.Index, list[Step]]:
    """The patients that the id list and the exclusions leave, and the steps of the flow so far."""
    first = "In the clinical table"
    everyone = patients
    if settings.patients:
        ids = read_id_list(settings.patients, settings.columns.get(study.id, study.id), study.id)
        pairs = match_ids(ids, patients)
        if unmatched := [patient for patient in dict.fromkeys(ids) if patient not in pairs]:
            log.about(settings.patients.name).error(
                f"Listed, but not in {settings.clinical.name}: {listed(unmatched, 20)}. Its "
                f"other ids: {listed(patients.difference(list(pairs.values()))) or 'none'}.",
                "Correct the ids, or take them off the list.",
            )
        patients = patients[patients.isin(list(pairs.values()))]
        first = "In the cohort's list of patients"
    steps = [("all", first, len(patients), 0)]
    pairs = match_ids(settings.exclude, everyone)
    if unknown := [patient for patient in settings.exclude if patient not in pairs]:
        log.error(
            f"`exclude` names patients who are not in this table: {listed(unknown)}.",
            "Correct the ids in the study, or remove them.",
        )
    reasons = pd.Series({pairs[one]: settings.exclude[one] for one in pairs}, dtype="str")
    for reason in reasons.unique():
        leaving = patients.isin(reasons.index[reasons == reason])
        if leaving.any():
            log.exclude(patients[leaving], f"Excluded by the study: {reason}")
            patients = patients[~leaving]
            steps.append(("all", f"Excluded: {reason}", len(patients), int(leaving.sum())))
    return patients, steps


def without(cohort: Cohort, leaving: Iterable[str], step: str) -> Cohort:
    """`cohort` less some patients, counted in its flow as `step`."""
    patients = cohort.table.index
    staying = patients[~patients.isin(list(leaving))]
    if len(staying) == len(patients):
        return cohort
    row = flow_frame([("all", step, len(staying), len(patients) - len(staying))])
    return replace(cohort.subset(staying), flow=pd.concat([cohort.flow, row], ignore_index=True))


def flow_frame(steps: list[Step]) -> pd.DataFrame:
    return pd.DataFrame(steps, columns=FLOW_COLUMNS)


def with_endpoint_flow(study: Study, cohort: Cohort) -> Cohort:
    """`cohort` with its flow continued, for each endpoint, to the patients who are analysed.

    Only the paper's binary task leaves out those who were censored early.
    """
    steps = []
    follow_up = max(study.cohorts[name].min_follow_up or 0 for name in cohort.sources)
    paper = study.protocol == "paper"
    for name, endpoint in study.endpoints.items():
        event, time, outcome = (cohort.table[f"{name}_{c}"] for c in ("event", "time", "outcome"))
        months = max(endpoint.horizon or 0, follow_up)
        unused = event.notna() & (outcome.isna() if paper else time.isna() & endpoint.has_times)
        n = len(event)
        for step, leaving in (
            ("Outcome unknown", event.isna()),
            ("Time unknown", unused & time.isna()),
            (f"Censored before {months:g} months", unused & time.notna()),
        ):
            if removed := int(leaving.sum()):
                n -= removed
                steps.append((name, step, n, removed))
        steps.append((name, "In the binary task" if paper else "In the analysis", n, 0))
    shared = cohort.flow[cohort.flow["endpoint"] == "all"]
    return replace(cohort, flow=pd.concat([shared, flow_frame(steps)], ignore_index=True))
