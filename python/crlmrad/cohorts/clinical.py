"""A cohort's clinical table, read for the columns that the study names."""

from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.cohorts.ids import by_patient, in_natural_order
from crlmrad.cohorts.inclusion import apply_rules, flow_frame, without
from crlmrad.cohorts.outcomes import read_outcomes
from crlmrad.cohorts.predictors import design_matrix, read_categories, read_predictor, spelled_as
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.study.cohort import CohortSettings
from crlmrad.study.settings import Study
from crlmrad.tables.numbers import NumberFormat
from crlmrad.tables.reading import find_table, no_column


def read_clinical(study: Study, name: str, discovery: Cohort | None, log: ProblemLog) -> Cohort:
    """A cohort without features. Its categories are coded as those of `discovery`, if given."""
    study, settings = study.as_recorded_in(name), study.cohorts[name]
    cells = _used_cells(study, settings, log)
    patients, steps = apply_rules(study, settings, in_natural_order(cells.index), log)
    cells = cells.loc[patients]
    numbers = NumberFormat.of(cells, study.missing)
    outcomes = read_outcomes(study, settings, cells, numbers, log)
    size = numbers.read(cells[study.size], log) if study.size in cells else None
    blank = pd.Series("", index=patients, dtype="str")
    described = {
        column: read_predictor(cells.get(column, blank), numbers, log)
        for column in study.clinical_predictors
    }
    if size is not None:
        described[str(study.size)] = size
    grouping = {"scanner": study.scanner_column} | {
        column: column for column in study.subgroups if column not in (study.scanner, "scanner")
    }
    groups = pd.DataFrame(
        {
            group: read_categories(cells.get(column or "", blank), study.missing)
            for group, column in grouping.items()
        }
    )
    named = {group: groups[group] for group, column in grouping.items() if column}
    table = outcomes.join(pd.DataFrame(described | named | described, index=patients))
    if discovery is not None:
        table = table.apply(
            lambda column: spelled_as(column, discovery.table.get(column.name, column))
        )
        groups = groups.apply(lambda column: spelled_as(column, discovery.groups[column.name]))
    reference = table if discovery is None else discovery.table
    cohort = Cohort(
        name=name,
        role=settings.role,
        table=table,
        predictors=design_matrix(table[study.clinical_predictors], reference, log),
        size=size,
        groups=groups,
        features={},
        short_follow_up=pd.Series(False, index=patients),
        flow=flow_frame(steps),
    )
    return _with_follow_up(study, settings, cohort, log)


def _used_cells(study: Study, settings: CohortSettings, log: ProblemLog) -> pd.DataFrame:
    """The study's columns under the study's names, indexed by patient."""
    local = {column: settings.columns.get(column, column) for column in study.columns}
    found = find_table(
        settings.clinical, list(local.values()), sheet=settings.sheet, id_column=local[study.id]
    )
    if found.rival_sheets:
        log.warn(
            f"Sheet {found.sheet!r} was read; the same columns are in "
            f"{listed(map(repr, found.rival_sheets))}.",
            "Set the cohort's `sheet` to choose.",
        )
    for column, theirs in local.items():
        may_be_feature = column == study.size and (settings.features or RADIOMIC.search(column))
        if theirs not in found.cells and not (
            may_be_feature and column not in study.clinical_predictors
        ):
            log.error(
                f"There is {no_column(theirs, found.cells.columns)}",
                f"If this cohort calls it otherwise, add `columns: {{{column}: ITS NAME}}` to it.",
            )
    used = {
        column: found.cells[theirs] for column, theirs in local.items() if theirs in found.cells
    }
    return by_patient(pd.DataFrame(used), study.id, log)


def _with_follow_up(
    study: Study, settings: CohortSettings, cohort: Cohort, log: ProblemLog
) -> Cohort:
    table = cohort.table
    unknown = table[[f"{name}_event" for name in study.endpoints]].isna().all(axis=1)
    if not unknown.all():  # Otherwise a column is at fault, and not the patients.
        log.exclude(table.index[unknown], "No outcome is known.", "Fill it in, if it can be.")
        cohort = without(cohort, table.index[unknown], "No outcome known")
    if not settings.min_follow_up:
        return cohort
    # As published: follow-up ends at last contact or death, so early deaths are short of it too.
    follow_up = cohort.table[[f"{name}_time" for name in study.endpoints]].max(axis=1)
    short = ~(follow_up >= settings.min_follow_up)
    cohort = replace(cohort, short_follow_up=short)
    step = f"Follow-up under {settings.min_follow_up:g} months"
    if study.protocol == "paper":
        log.exclude(short.index[short], f"{step}.")
        return without(cohort, short.index[short], step)
    if study.protocol == "both" and short.any():
        log.warn(f"{step}: left out under the `paper` protocol.", patients=short.index[short])
    return cohort
