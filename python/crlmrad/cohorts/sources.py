"""A cohort joined to the source of its features: a table, or images."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.extracted_tables import read_extracted, record_beside
from crlmrad.cohorts.feature_context import ClinicalColumns, Context
from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.cohorts.feature_tables import read_with_settings, regions_of, with_built_sets
from crlmrad.cohorts.ids import match_ids
from crlmrad.cohorts.joining import join_ids, with_features
from crlmrad.cohorts.leaks import check_leaks
from crlmrad.cohorts.own_tables import read_own_table
from crlmrad.errors import InputError, Problem
from crlmrad.features.sets import chosen_sets
from crlmrad.problem_log import ProblemLog
from crlmrad.study.feature_table import FeatureTable
from crlmrad.study.settings import Study

# Beyond this share of a cohort, a model would mostly learn from, or be judged on, imputed values.
MOST_LACKING = 0.5


class ReadTable(NamedTuple):
    """A file's feature sets, the extraction settings that it records, and what is wrong in it."""

    features: dict[str, pd.DataFrame]
    recorded_settings: list[str]
    problems: list[Problem]


def with_table_features(
    study: Study, cohort: Cohort | None, read: dict[str, ReadTable], log: ProblemLog
) -> Cohort | None:
    """`read` remembers tables, since cohorts split by a list of patients share one."""
    if (layout := study.cohorts[log.cohort].features) is None:
        # Its own tables join it after the extraction, but their faults should not wait so long.
        if cohort and (own := _own_tables(study, cohort, log)) and cohort.role == "discovery":
            check_leaks(study, replace(cohort, features=own), log.about(""))
        return cohort
    context = _context(study, log.cohort, cohort)
    if (key := repr((layout, context))) not in read:
        first = next((table.features for table in read.values()), {})
        known = tuple(dict.fromkeys(name for table in first.values() for name in table.columns))
        read[key] = _read(study, layout, replace(context, known=known), ProblemLog(log.cohort))
    features, recorded, found = read[key]
    ours = () if cohort is None else cohort.table.index
    concerned = match_ids((problem.patient for problem in found), ours)
    log.problems.extend(
        replace(problem, cohort=log.cohort)
        for problem in dict.fromkeys(found)
        if cohort is None or not problem.patient or problem.patient in concerned
    )
    if cohort is None:
        return None
    log = log.about(layout.file.name)
    cohort = join_ids(study, cohort, list(features["lmax"].index), log)
    cohort = with_features(study, cohort, features | _own_tables(study, cohort, log), log)
    _check_coverage(study, cohort, log)
    return replace(cohort, recorded_settings=recorded)


def _context(study: Study, name: str, cohort: Cohort | None) -> Context:
    settings = study.cohorts[name]
    local = {
        column: settings.columns.get(column, column)
        for column in [*study.columns, *study.as_recorded_in(name).columns]
    }
    size_is_feature = (cohort and cohort.size is None) or RADIOMIC.search(study.size or "")
    reserved = tuple(
        spelling
        for column in local
        if not (column == study.size and size_is_feature)
        for spelling in (column, local[column])
    )
    clinical = ClinicalColumns(settings.clinical, settings.sheet, (*local.values(),))
    return Context(
        local[study.id], settings.with_codes(study).missing, reserved, clinical if cohort else None
    )


def _read(study: Study, layout: FeatureTable, context: Context, log: ProblemLog) -> ReadTable:
    if record_beside(layout.file) is None:
        regions, recorded = read_with_settings(layout, context, log)
        return ReadTable(with_built_sets(regions), recorded, log.problems)
    tables = read_extracted(layout, ["lmax", *(study.feature_sets or ())], context, log)
    given, chosen = next(iter(tables)), chosen_sets(study.feature_sets)
    if "lmax" not in tables:
        raise InputError(f"{layout.file.name} needs lmax.csv beside it, as it was extracted.")
    if given not in ["lmax", *chosen, *(one for name in chosen for one in regions_of(name))] or (
        given == "background" and not study.feature_sets
    ):
        raise InputError(
            f"{layout.file.name} holds the set `{given}`, which the study does not use. Name it, "
            f"as in `feature_sets: [{given}]`, or give features.csv."
        )
    return ReadTable(tables, [], log.problems)


def _check_coverage(study: Study, cohort: Cohort, log: ProblemLog) -> None:
    """A patient who lacks a region is kept, but a set cannot be mostly imputed."""
    own = study.cohorts[cohort.name].tables
    sets = [one for one in chosen_sets(study.feature_sets) if one in cohort.features]
    for name in (one for one in sets if one not in own):
        lacking, n = cohort.features[name].isna().all(axis=1), len(cohort.table)
        problem = f"{lacking.sum()} of {n} patients have no {name} features."
        if lacking.sum() > MOST_LACKING * n:
            rest = ", ".join(one for one in sets if one != name) or "lmax"
            log.error(problem, f"Supply them, or write `feature_sets: [{rest}]` in the study.")
        elif lacking.any():
            log.caveat(
                f"{problem} They are kept, and these are imputed.", patients=lacking.index[lacking]
            )


def _own_tables(study: Study, cohort: Cohort, log: ProblemLog) -> dict[str, pd.DataFrame]:
    context, tables = _context(study, cohort.name, cohort), {}
    for name, layout in study.cohorts[cohort.name].tables.items():
        if name not in chosen_sets(study.feature_sets):
            log.about(layout.file.name).error(
                f"The table `{name}` is not among the study's feature sets.",
                f"Name it, as in `feature_sets: [{', '.join(chosen_sets(study.feature_sets))}, "
                f"{name}]`, or take it out of `tables`.",
            )
        elif len(cohort.table):
            tables[name] = read_own_table(layout, cohort.table.index, context, log)
    return tables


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


def with_image_features(
    study: Study,
    cohort: Cohort,
    tables: dict[str, pd.DataFrame],
    scanners: pd.Series,
    problems: Sequence[Problem],
) -> tuple[Cohort, list[Problem]]:
    """`cohort` with the tables and scanners of its images, each indexed by the images' ids."""
    cohort, found = with_image_ids(study, cohort, tables["lmax"].index, problems)
    if tables["lmax"].columns.empty:
        return cohort, found
    tables = tables | _own_tables(study, cohort, ProblemLog())  # Reported on when first read.
    cohort = with_features(study, cohort, tables, ProblemLog(cohort.name, "", found))
    known = scanners[scanners.notna() & (scanners != "")].astype("str").reindex(cohort.table.index)
    if not study.scanner_column and known.notna().any():
        cohort = replace(
            cohort,
            table=cohort.table.assign(scanner=known),
            groups=cohort.groups.assign(scanner=known),
        )
    return cohort, found
