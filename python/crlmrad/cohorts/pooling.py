"""From the cohorts of the study file to those of the analysis: split off a test, pool hospitals."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.cohort import SPLIT_DATE, Cohort
from crlmrad.cohorts.ids import id_key
from crlmrad.cohorts.inclusion import flow_frame, without
from crlmrad.errors import Problem
from crlmrad.problem_log import ProblemLog
from crlmrad.study.cohort import Split
from crlmrad.study.settings import POOLED, Study


def arranged(study: Study, cohorts: Sequence[Cohort], problems: list[Problem]) -> list[Cohort]:
    """One discovery cohort, then the internal tests split from it, then the validation cohorts."""
    named = study.hospital_column or any(one.hospital for one in study.cohorts.values())
    discoveries: list[Cohort] = []
    others: list[Cohort] = []
    tests = []
    for cohort in cohorts:
        log = ProblemLog(cohort.name, study.cohorts[cohort.name].clinical.name, problems)
        if named or len(study.discoveries) > 1:
            cohort = _with_hospital(study, cohort, log)
        if split := study.cohorts[cohort.name].split:
            cohort, test = _split(study, cohort, split, log)
            tests += [test] if len(test.table) else []  # An empty one has been reported.
        (discoveries if cohort.role == "discovery" else others).append(cohort)
    others = [replace(one, internal=_is_internal(study, one, discoveries)) for one in others]
    return [*([_pooled(discoveries)] if len(discoveries) > 1 else discoveries), *tests, *others]


def _with_hospital(study: Study, cohort: Cohort, log: ProblemLog) -> Cohort:
    """The hospital by its column, or as the cohort states it, or else the cohort's name."""
    stated = study.cohorts[cohort.name].hospital
    given = cohort.groups.get("hospital", pd.Series(index=cohort.table.index, dtype="str"))
    if given.notna().any() and given.isna().any() and not stated and cohort.role == "discovery":
        log.error(
            f"Column {study.hospital_column!r} does not name every patient's hospital.",
            f"Fill it in, or {log.how('hospital', 'NAME')}, which stands for the blanks.",
            given.index[given.isna()],
        )
    hospital = given.fillna(stated or cohort.name).astype("str")
    own = "hospital" in study.clinical_predictors
    return replace(
        cohort,
        groups=cohort.groups.assign(hospital=hospital),
        table=cohort.table if own else cohort.table.assign(hospital=hospital),
    )


def _is_internal(study: Study, cohort: Cohort, discoveries: Sequence[Cohort]) -> bool:
    """As the study says; else by the hospitals, where it names them; else by a shared table."""
    settings = study.cohorts[cohort.name]
    if settings.internal is not None:
        return settings.internal
    if "hospital" in cohort.groups:
        ours = set(cohort.groups["hospital"].str.casefold())
        if any(ours & set(one.groups["hospital"].str.casefold()) for one in discoveries):
            return True
        if settings.hospital or ours != {cohort.name.casefold()}:
            return False
    return any(settings.shares_table(study.cohorts[one.name]) for one in discoveries)


def _split(study: Study, cohort: Cohort, split: Split, log: ProblemLog) -> tuple[Cohort, Cohort]:
    table = cohort.table
    if split.date:
        date = table.get(SPLIT_DATE, pd.Series(pd.NaT, index=table.index))
        if date.isna().any() and SPLIT_DATE in table:
            log.error(
                f"Column {split.date!r} has no date, and the `split` needs one.",
                "Fill it in, or `exclude` the patient.",
                date.index[date.isna()],
            )
        # Patients of one day stay together, so every test patient is later than all the others.
        latest = date.sort_values().dropna().tail(round((split.test or 0) * date.count()))
        held_out = date >= (pd.Timestamp(split.since) if split.since else latest.min())
        cohort = replace(cohort, table=table.drop(columns=SPLIT_DATE, errors="ignore"))
    else:
        held_out = _at_random(study, cohort, split.test or 0)
    if len(table) and held_out.sum() in (0, len(table)):
        log.error(
            f"The `split` sets aside {held_out.sum()} of {len(table)} patients.",
            "Change its `test` or `since`.",
        )
    patients, how = table.index[held_out], "by date" if split.date else "at random"
    test = replace(
        cohort.subset(patients),
        name=str(study.cohorts[cohort.name].test_name(cohort.name)),
        role="validation",
        internal=True,
        flow=flow_frame([("all", f"Set aside {how} from {cohort.name}", len(patients), 0)]),
        origins={patient: (cohort.name, patient) for patient in patients},
    )
    return without(cohort, patients, f"Set aside {how} for the internal test"), test


def _at_random(study: Study, cohort: Cohort, share: float) -> pd.Series:
    """Evenly over the first endpoint's events.

    Each id draws its own lot, so losing one patient's scan does not deal the others out afresh.
    """
    event = cohort.table[f"{next(iter(study.endpoints))}_event"].fillna(-1)
    lots = [
        hashlib.sha256(f"{study.seed} {id_key(one)}".encode()).hexdigest() for one in event.index
    ]
    strata = pd.Series(lots, index=event.index, dtype="str").groupby(event)
    return strata.rank(method="first") <= (share * strata.transform("size")).round()


def _pooled(cohorts: Sequence[Cohort]) -> Cohort:
    """If two hospitals use one id, every id gets its cohort's name before it."""
    keys = [id_key(patient) for cohort in cohorts for patient in cohort.table.index]
    origins = [(cohort.name, patient) for cohort in cohorts for patient in cohort.table.index]
    ids = [":".join(origin) if len(set(keys)) < len(keys) else origin[1] for origin in origins]
    index = pd.Index(ids, name="patient", dtype="str")

    def stacked[Rows: (pd.DataFrame, pd.Series)](parts: list[Rows]) -> Rows:
        return pd.concat(parts, ignore_index=True).set_axis(index)

    sizes = [cohort.size for cohort in cohorts if cohort.size is not None]
    shared = [name for name in cohorts[0].features if all(name in c.features for c in cohorts)]
    return Cohort(
        name=POOLED,
        role="discovery",
        table=stacked([cohort.table for cohort in cohorts]),
        predictors=pd.DataFrame(index=index),
        size=stacked(sizes).rename(str(sizes[0].name)) if len(sizes) == len(cohorts) else None,
        groups=stacked([cohort.groups for cohort in cohorts]),
        features={name: stacked([cohort.features[name] for cohort in cohorts]) for name in shared},
        short_follow_up=stacked([cohort.short_follow_up for cohort in cohorts]),
        flow=_pooled_flow([cohort.flow[cohort.flow["endpoint"] == "all"] for cohort in cohorts]),
        recorded_settings=cohorts[0].recorded_settings,
        origins=dict(zip(ids, origins, strict=True)),
    )


def _pooled_flow(flows: Sequence[pd.DataFrame]) -> pd.DataFrame:
    n = sum(int(flow["n"].iloc[0]) for flow in flows)
    steps = [("all", f"In the {len(flows)} discovery cohorts", n, 0)]
    later = pd.concat([flow.iloc[1:] for flow in flows])
    for step, removed in later.groupby("step", sort=False)["removed"].sum().items():
        n -= int(removed)
        steps.append(("all", str(step), n, int(removed)))
    return flow_frame(steps)
