"""From a study's tables, and later its extracted images, to cohorts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.checks import check_cohorts
from crlmrad.cohorts.clinical import read_clinical
from crlmrad.cohorts.cohort import Cohort, cohort_table
from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.cohorts.feature_tables import read_feature_table, with_ratio
from crlmrad.cohorts.findings import Findings
from crlmrad.cohorts.ids import match_ids
from crlmrad.cohorts.inclusion import with_endpoint_flow
from crlmrad.cohorts.joining import align_cohorts, join_ids, with_features
from crlmrad.errors import InputError, Problem
from crlmrad.study import Study

__all__ = [
    "align_cohorts",
    "check_cohorts",
    "cohort_table",
    "read_cohorts",
    "with_image_features",
    "with_image_ids",
]
_FeatureSets = tuple[dict[str, pd.DataFrame], list[Problem]]


def read_cohorts(study: Study) -> tuple[list[Cohort], list[Problem]]:
    """The cohorts, discovery first, and all that is wrong with their tables.

    Cohorts of images have no features yet. One whose clinical table cannot be read is left out.
    """
    cohorts: list[Cohort] = []
    problems: list[Problem] = []
    feature_tables: dict[str, _FeatureSets] = {}
    for name in sorted(study.cohorts, key=lambda name: name != study.discovery):
        settings = study.cohorts[name]
        findings = Findings(name, settings.clinical.name, problems)
        discovery = next((cohort for cohort in cohorts if cohort.role == "discovery"), None)
        cohort = None
        try:
            cohort = with_endpoint_flow(study, read_clinical(study, name, discovery, findings))
        except InputError as error:
            findings.about("").error(str(error), "")
        try:
            cohort = _with_table_features(study, cohort, feature_tables, findings)
        except InputError as error:
            findings.about("").error(str(error), "")
        if cohort is not None:
            cohorts.append(cohort)
    cohorts, unaligned = align_cohorts(study, cohorts)
    return cohorts, list(dict.fromkeys(problems + unaligned))


def _with_table_features(
    study: Study, cohort: Cohort | None, read: dict[str, _FeatureSets], findings: Findings
) -> Cohort | None:
    """`read` remembers tables, since cohorts split by a list of patients share one."""
    settings = study.cohorts[findings.cohort]
    if (table := settings.features) is None:
        return cohort
    id_column = settings.columns.get(study.id, study.id)
    size_is_feature = (cohort and cohort.size is None) or RADIOMIC.search(study.size or "")
    reserved = [
        spelling
        for column in [*study.columns, *study.as_recorded_in(findings.cohort).columns]
        if not (column == study.size and size_is_feature)
        for spelling in (column, settings.columns.get(column, column))
    ]
    if (key := repr((table, reserved))) not in read:
        read[key] = read_feature_table(table, id_column, study.missing, reserved=reserved)
    features, found = read[key]
    ours = () if cohort is None else cohort.table.index
    concerned = match_ids((problem.patient for problem in found), ours)
    findings.problems.extend(
        replace(problem, cohort=findings.cohort)
        for problem in found
        if cohort is None or not problem.patient or problem.patient in concerned
    )
    if cohort is None:
        return None
    findings = findings.about(table.file.name)
    cohort = join_ids(study, cohort, list(features["lmax"].index), findings)
    return with_features(study, cohort, features, findings)


def with_image_ids(
    study: Study, cohort: Cohort, patients: Iterable[str], problems: Sequence[Problem] = ()
) -> tuple[Cohort, list[Problem]]:
    """The part of `cohort` that has usable images, under the images' ids; and the new problems.

    `problems` are those of the images: a patient named there and not among `patients` is counted
    as unusable, and is not reported a second time.
    """
    findings = Findings(cohort.name)
    failed = [
        problem.patient
        for problem in problems
        if problem.patient and problem.cohort in ("", cohort.name)
    ]
    return join_ids(study, cohort, list(patients), findings, failed), findings.problems


def with_image_features(
    study: Study,
    cohort: Cohort,
    lmax: pd.DataFrame,
    background: pd.DataFrame | None,
    scanners: pd.Series,
    problems: Sequence[Problem],
) -> tuple[Cohort, list[Problem]]:
    """`cohort` with the features and scanners of its images, each indexed by the images' ids."""
    cohort, found = with_image_ids(study, cohort, lmax.index, problems)
    if lmax.columns.empty:
        return cohort, found
    if background is not None:
        background = background.dropna(how="all")
    cohort = with_features(
        study, cohort, with_ratio(lmax, background), Findings(cohort.name, "", found)
    )
    known = scanners[scanners.notna() & (scanners != "")].astype("str").reindex(cohort.table.index)
    if not study.scanner_column and known.notna().any():
        cohort = replace(
            cohort,
            table=cohort.table.assign(scanner=known),
            groups=cohort.groups.assign(scanner=known),
        )
    return cohort, found
