"""A cohort's clinical table, read for the columns that the study names."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.cells import resolved, scaled
from crlmrad.cohorts.cohort import SPLIT_DATE, Cohort
from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.cohorts.ids import by_patient, in_natural_order
from crlmrad.cohorts.inclusion import apply_rules, flow_frame, without
from crlmrad.cohorts.outcomes import read_outcomes
from crlmrad.cohorts.predictors import as_numbers, levels_of, read_categories, read_column
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.study.cohort import CohortSettings
from crlmrad.study.settings import Study
from crlmrad.tables.dates import read_dates
from crlmrad.tables.numbers import NumberFormat
from crlmrad.tables.reading import find_table, no_column


def read_clinical(study: Study, name: str, earlier: Sequence[Cohort], log: ProblemLog) -> Cohort:
    """One cohort of the study file, without features or coded predictors.

    A column is of the kind, and its categories have the spelling, that the `earlier` cohorts show.
    """
    study = study.as_recorded_in(name)
    settings = study.cohorts[name]
    cells = _used_cells(study, settings, log)
    patients, steps = apply_rules(study, settings, in_natural_order(cells.index), log)
    cells, numbers = resolved(cells.loc[patients].drop(columns=study.id), settings, log)
    by_date = settings.split.date if settings.split and settings.split.date in cells else None
    dated = [c for endpoint in study.endpoints.values() for c in endpoint.date_columns]
    if by_date and not _holds_years(cells[by_date]):
        dated.append(by_date)
    dates = read_dates(cells.filter(list(dict.fromkeys(dated))), settings.date_order, log)
    outcomes = read_outcomes(study.endpoints, cells, dates, numbers, log)
    described = scaled(_described(study, cells, numbers, earlier, log), settings, log)
    groups, named = _groups(study, cells, earlier)
    table = outcomes.join(pd.DataFrame(described | named | described, index=patients))
    if by_date:
        years = pd.to_datetime(cells[by_date], format="%Y", errors="coerce")
        table[SPLIT_DATE] = dates.get(by_date, years)
    cohort = Cohort(
        name=name,
        role=settings.role,
        table=table,
        predictors=pd.DataFrame(index=patients),
        size=described.get(study.size or "") if study.size in cells else None,
        groups=groups,
        features={},
        short_follow_up=pd.Series(False, index=patients),
        flow=flow_frame(steps),
    )
    return _with_follow_up(study, settings, cohort, log)


def _holds_years(cells: pd.Series) -> bool:
    return bool(cells.str.fullmatch(r"(19|20)\d\d").mean() > 0.5)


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
        if theirs in found.cells or _may_be_absent(study, settings, column):
            continue
        only_shown = column not in study.model_copy(update={"describe": []}).columns
        (log.warn if only_shown and settings.role != "discovery" else log.error)(
            f"There is {no_column(theirs, found.cells.columns)}",
            f"If this cohort calls it otherwise, {log.how('columns', {column: 'ITS NAME'})}.",
        )
    used = {
        column: found.cells[theirs] for column, theirs in local.items() if theirs in found.cells
    }
    return by_patient(pd.DataFrame(used), study.id, log)


def _may_be_absent(study: Study, settings: CohortSettings, column: str) -> bool:
    """Size may be a feature, and a cohort from one hospital needs no column to say so."""
    if column in study.clinical_predictors:
        return False
    if column == study.hospital_column:
        return settings.role != "discovery" or bool(settings.hospital)
    return column == study.size and bool(settings.features or RADIOMIC.search(column))


def _described(
    study: Study,
    cells: pd.DataFrame,
    numbers: NumberFormat,
    earlier: Sequence[Cohort],
    log: ProblemLog,
) -> dict[str, pd.Series]:
    """The predictors, the size and the columns of Table 1. An absent one is all gaps."""
    described = {}
    for name in dict.fromkeys([*study.clinical_predictors, study.size, *study.describe]):
        if name == study.size and name in cells:
            described[name] = numbers.read(cells[name], log)
        elif name and (name != study.size or name in study.clinical_predictors):
            given = cells.get(name, _blank(cells, name))
            before = (cohort.table[name] for cohort in earlier if name in cohort.table)
            known = next((column for column in before if column.notna().any()), None)
            levels = levels_of(known)
            if name in study.categories:
                levels = [*(levels or ()), *study.categories[name]]
            described[name] = read_column(given, levels, numbers, log)
            if known is not None and levels is None:
                described[name] = as_numbers(described[name], given, numbers, log)
    return {str(name): column for name, column in described.items()}


def _groups(
    study: Study, cells: pd.DataFrame, earlier: Sequence[Cohort]
) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """The scanner, the hospital and the subgroups as text; and those that the study names."""
    columns = {"scanner": study.scanner_column}
    columns |= {"hospital": study.hospital_column} if study.hospital_column else {}
    columns |= {name: name for name in study.subgroups if name not in (*columns, *columns.values())}
    groups = {}
    for group, column in columns.items():
        levels = [one for cohort in earlier[::-1] for one in levels_of(cohort.groups[group]) or ()]
        groups[group] = read_categories(cells.get(column or "", _blank(cells, group)), levels)
    named = {group: groups[group] for group, column in columns.items() if column}
    return pd.DataFrame(groups, index=cells.index), named


def _blank(cells: pd.DataFrame, name: str) -> pd.Series:
    return pd.Series("", index=cells.index, name=name, dtype="str")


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
    if study.protocol == "sound":
        log.warn(
            "`min_follow_up` leaves nobody out under `sound`, which allows for censoring.",
            "It is for `protocol: paper` and `both`.",
        )
        return cohort
    # As published: follow-up ends at last contact or death, so early deaths are short of it too.
    follow_up = cohort.table[[f"{name}_time" for name in study.endpoints]].max(axis=1)
    short = ~(follow_up >= settings.min_follow_up)
    cohort = replace(cohort, short_follow_up=short)
    step = f"Follow-up under {settings.min_follow_up:g} months"
    if study.protocol == "paper":
        log.exclude(short.index[short], f"{step}.")
        return without(cohort, short.index[short], step)
    if short.any():
        log.warn(f"{step}: left out under the `paper` protocol.", patients=short.index[short])
    return cohort
