"""A cohort joined to the source of its features: a table, or images."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.cohorts.feature_tables import read_feature_table, with_ratio
from crlmrad.cohorts.ids import match_ids
from crlmrad.cohorts.joining import join_ids, with_features
from crlmrad.errors import Problem
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study

ReadTable = tuple[dict[str, pd.DataFrame], list[Problem]]


def with_table_features(
    study: Study, cohort: Cohort | None, read: dict[str, ReadTable], log: ProblemLog
) -> Cohort | None:
    """`read` remembers tables, since cohorts split by a list of patients share one."""
    settings = study.cohorts[log.cohort]
    if (table := settings.features) is None:
        return cohort
    id_column = settings.columns.get(study.id, study.id)
    size_is_feature = (cohort and cohort.size is None) or RADIOMIC.search(study.size or "")
    reserved = [
        spelling
        for column in [*study.columns, *study.as_recorded_in(log.cohort).columns]
        if not (column == study.size and size_is_feature)
        for spelling in (column, settings.columns.get(column, column))
    ]
    if (key := repr((table, reserved))) not in read:
        read[key] = read_feature_table(table, id_column, study.missing, reserved=reserved)
    features, found = read[key]
    ours = () if cohort is None else cohort.table.index
    concerned = match_ids((problem.patient for problem in found), ours)
    log.problems.extend(
        replace(problem, cohort=log.cohort)
        for problem in found
        if cohort is None or not problem.patient or problem.patient in concerned
    )
    if cohort is None:
        return None
    log = log.about(table.file.name)
    cohort = join_ids(study, cohort, list(features["lmax"].index), log)
    return with_features(study, cohort, features, log)


def with_image_ids(
    study: Study, cohort: Cohort, patients: Iterable[str], problems: Sequence[Problem] = ()
) -> tuple[Cohort, list[Problem]]:
    """The part of `cohort` that has usable images, under the images' ids; and the new problems.

    `problems` are those of the images: a patient named there and not among `patients` is counted
    as unusable, and is not reported a second time.
    """
    log = ProblemLog(cohort.name)
    failed = [
        problem.patient
        for problem in problems
        if problem.patient and problem.cohort in ("", cohort.name)
    ]
    return join_ids(study, cohort, list(patients), log, failed), log.problems


def with_image_features(study: Study, cohort: Cohort, *given: Any) -> tuple[Cohort, list[Problem]]:
    """`cohort` with the tables and scanners of its images, each indexed by the images' ids."""
    if not isinstance(given[0], dict):
        background = None if given[1] is None else given[1].dropna(how="all")
        given = (with_ratio(given[0], background), *given[2:])
    tables, scanners, problems = given
    cohort, found = with_image_ids(study, cohort, tables["lmax"].index, problems)
    if tables["lmax"].columns.empty:
        return cohort, found
    cohort = with_features(study, cohort, tables, ProblemLog(cohort.name, "", found))
    known = scanners[scanners.notna() & (scanners != "")].astype("str").reindex(cohort.table.index)
    if not study.scanner_column and known.notna().any():
        cohort = replace(
            cohort,
            table=cohort.table.assign(scanner=known),
            groups=cohort.groups.assign(scanner=known),
        )
    return cohort, found
