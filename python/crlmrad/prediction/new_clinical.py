"""The clinical table of patients that a frozen model is applied to, checked as a cohort's is."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.cells import resolved, scaled
from crlmrad.cohorts.comparison import Comparison
from crlmrad.cohorts.ids import by_patient, match_ids
from crlmrad.cohorts.predictors import as_numbers, check_gaps, read_column
from crlmrad.cohorts.profile import Profile
from crlmrad.errors import InputError, Problem
from crlmrad.messages import listed
from crlmrad.models.risk_model import is_feature_set
from crlmrad.prediction.new_outcomes import new_outcomes, recorded_endpoints, report_no_outcomes
from crlmrad.prediction.reading import SET_FLAG, Reading
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.numbers import NumberFormat
from crlmrad.tables.reading import NoIdsError, find_table, no_column

_FEW = 10


@dataclass(frozen=True)
class NewClinical:
    """What the table holds for the given patients; None where it lacks the columns.

    `outcomes` has `event`, `time`, `outcome` and, if the model allows for it, `competing`.
    """

    predictors: pd.DataFrame | None
    size: pd.Series | None
    outcomes: pd.DataFrame | None
    problems: list[Problem]


def read_clinical_table(
    reading: Reading, path: Path, patients: pd.Index, wanted: Collection[str]
) -> NewClinical:
    """Read the `wanted` parts (`clinical`, `size`, `outcomes`) of a table for `patients`.

    With `outcomes` the table was given as the clinical one, and a column that it lacks is a fault.
    Without, it is a feature table that may happen to hold clinical columns.
    """
    log, table = ProblemLog(file=path.name, flag=SET_FLAG), reading.table.with_codes(reading)
    given = "outcomes" in wanted
    cells, unread = _cells(reading, path, log)
    size = reading.size if "size" in wanted and not reading.size_is_feature else None
    names = reading.clinical_predictors if "clinical" in wanted else []
    needed = list(dict.fromkeys([*names, size] if size else names))
    if not _has_all(needed, cells, unread, log.error if given else log.warn, log):
        names, needed, size = [], [], None
    if not needed and not given:
        return NewClinical(None, None, None, log.problems)
    idle = [name for name in reading.clinical_predictors if name not in needed]
    cells = _joined(
        cells.drop(columns=[reading.id, *idle], errors="ignore"), patients, reading, log
    )
    cells, numbers = resolved(cells if given else cells[needed], table, log)
    described = {name: _column(reading, cells[name], numbers, log) for name in needed}
    measured = pd.DataFrame(scaled(described, table, log), index=cells.index)
    if len(measured) >= _FEW:
        check_gaps(measured.drop(columns=table.confirmed, errors="ignore"), log)
    endpoints = recorded_endpoints(reading, cells, log) if given else {}
    outcomes, name = None, reading.endpoint
    if name in endpoints:
        outcomes = new_outcomes(reading, endpoints, cells, numbers, log)
    elif given:
        report_no_outcomes(reading, cells, unread, log)
    found = Profile.of(measured, outcomes, [] if outcomes is None else [name], {})
    Comparison(reading.profile, "discovery", endpoints, table.confirmed, needed, log).check(found)
    if outcomes is not None:
        outcomes = outcomes.rename(columns=lambda column: column.removeprefix(f"{name}_"))
    return NewClinical(
        reading.encoder.encode(measured, log).reindex(patients) if names else None,
        measured[size].reindex(patients) if size else None,
        None if outcomes is None else outcomes.reindex(patients),
        log.problems,
    )


def compare_features(reading: Reading, inputs: Mapping[str, pd.DataFrame]) -> list[Problem]:
    """How the new patients' features depart from discovery's. `inputs` are what the model reads."""
    log = ProblemLog(flag=SET_FLAG)
    features = {name: one for name, one in inputs.items() if is_feature_set(name)}
    size = inputs.get("size", pd.DataFrame()) if reading.size_is_feature else pd.DataFrame()
    comparison = Comparison(reading.profile, "discovery", {}, reading.table.confirmed, (), log)
    comparison.check(Profile.of(size, None, (), features))
    return log.problems


def _cells(reading: Reading, path: Path, log: ProblemLog) -> tuple[pd.DataFrame, list[str]]:
    """The model's columns, under the study's name or discovery's own; and the table's others."""
    own = reading.discovery.columns
    spellings = {name: [name, own.get(name, name)] for name in reading.columns}
    spellings[reading.id].append("patient")
    spellings |= {name: [theirs] for name, theirs in reading.table.columns.items()}
    wanted = [spelling for names in spellings.values() for spelling in names]
    first, *others = spellings[reading.id]
    try:
        found = find_table(
            path, wanted, sheet=reading.table.sheet, id_column=first, other_ids=others
        ).cells
    except NoIdsError as error:
        how = log.how("columns", {reading.id: "ITS NAME"})
        raise InputError(f"{error} To name that column, {how}.") from None
    used = {
        name: found[spelling]
        for name, names in spellings.items()
        for spelling in reversed(names)
        if spelling in found
    }
    unread = [column for column in found.columns if column not in wanted]
    return by_patient(pd.DataFrame(used), reading.id, log), unread


def _has_all(
    needed: list[str],
    cells: pd.DataFrame,
    unread: list[str],
    report: Callable[[str, str], None],
    log: ProblemLog,
) -> bool:
    """A table with none of the model's clinical columns is ordinary. One with some is misnamed."""
    absent = [name for name in needed if name not in cells]
    for name in absent if len(absent) < len(needed) else ():
        report(
            f"There is {no_column(name, unread)}",
            f"If it is called otherwise, {log.how('columns', {name: 'ITS NAME'})}. To do without "
            "clinical columns, apply the model in the `radiomic` folder.",
        )
    return not absent


def _joined(
    cells: pd.DataFrame, patients: pd.Index, reading: Reading, log: ProblemLog
) -> pd.DataFrame:
    pairs = match_ids(patients, cells.index)
    absent, spare = patients.difference(list(pairs)), cells.index.difference(list(pairs.values()))
    if not pairs:
        raise InputError(
            f"No patient is in both inputs. {log.file} has {listed(cells.index)}; the "
            f"features or images are of {listed(patients)}. Spell the ids in the same way."
        )
    problem = f"{len(absent)} of {len(patients)} patients have no row in the clinical table."
    remedy = f"Spell the ids in the same way. Its unmatched ids: {listed(spare) or 'none'}."
    misspelt = len(absent) > len(pairs) and len(spare) >= len(pairs)
    if misspelt and reading.id not in reading.table.confirmed:
        sure = log.how("confirmed", [reading.id])
        log.error(problem, f"{remedy} If those are other people, {sure}.", absent)
    elif len(absent):
        log.caveat(problem, remedy, absent)
    return cells.loc[list(pairs.values())].set_axis(pd.Index(list(pairs), name="patient"))


def _column(
    reading: Reading, cells: pd.Series, numbers: NumberFormat, log: ProblemLog
) -> pd.Series:
    if cells.name == reading.size:
        return numbers.read(cells, log)
    levels = reading.encoder.levels.get(str(cells.name))
    column = read_column(cells, levels, numbers, log)
    return column if levels is not None else as_numbers(column, cells, numbers, log)
