"""The clinical table of patients that a frozen model is applied to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.cohorts.cells import resolved
from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.encoder import Encoder
from crlmrad.cohorts.ids import by_patient, match_ids
from crlmrad.cohorts.outcomes import read_outcomes
from crlmrad.cohorts.predictors import read_column
from crlmrad.errors import InputError, Problem
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study
from crlmrad.tables.dates import read_dates
from crlmrad.tables.reading import find_table

NEW = "new-patients"


@dataclass(frozen=True)
class NewClinical:
    """What the table holds for the given patients; None where it lacks the columns."""

    predictors: pd.DataFrame | None
    size: pd.Series | None
    outcomes: pd.DataFrame | None
    problems: list[Problem]


def reading_record(study: Study, discovery: Cohort, endpoint: str) -> dict[str, Any]:
    """How the discovery tables were read. Settings are named one by one: no id or path slips in."""
    named = {"id", "missing", "clinical_predictors", "size", "engine"}
    settings = study.cohorts[study.discovery]
    layout = settings.features and settings.features.model_dump(exclude={"file", "sheet"})
    return {
        "study": study.model_dump(mode="json", include=named)
        | {"endpoints": {endpoint: study.endpoints[endpoint].model_dump(mode="json")}},
        "cohort": settings.model_dump(
            mode="json", include={"structures", "columns", "event_values", "date_order"}
        ),
        "features": layout,
        # The reference level, which has no indicator column, comes first.
        "categories": discovery.encoder.levels,
    }


def study_of(reading: Mapping[str, Any], source: Path) -> Study:
    """A study with one cohort, `NEW`, whose tables are read as the discovery tables were."""
    (endpoint,) = reading["study"]["endpoints"]
    codes = {k: v for k, v in reading["cohort"]["event_values"].items() if k == endpoint}
    cohort = reading["cohort"] | {"role": "discovery", "event_values": codes}
    cohort |= {"clinical": source, "images": source}
    return Study.model_validate(reading["study"] | {"cohorts": {NEW: cohort}})


def read_new_clinical(
    study: Study, categories: Mapping[str, Sequence[str]], patients: pd.Index, wanted: Sequence[str]
) -> NewClinical:
    """Read the `wanted` parts (`clinical`, `size`, `outcomes`) of `NEW`'s table for `patients`."""
    settings = study.cohorts[NEW]
    log = ProblemLog(file=settings.clinical.name)
    cells = _cells(study, log)
    pairs = match_ids(patients, cells.index)
    if not pairs:
        raise InputError(
            f"No patient is in both inputs. {log.file} has {listed(cells.index)}; the "
            f"features or images are of {listed(patients)}. Spell the ids in the same way."
        )
    cells = cells.loc[list(pairs.values())].set_axis(pd.Index(list(pairs), name="patient"))
    cells, numbers = resolved(cells, settings.with_codes(study), log)
    predictors = size = outcomes = None
    if "clinical" in wanted and set(study.clinical_predictors) <= set(cells):
        encoder = Encoder(columns=study.clinical_predictors, levels=categories)
        table = pd.DataFrame(
            {n: read_column(cells[n], categories.get(n), numbers, log) for n in encoder.columns}
        )
        predictors = encoder.encode(table, log).reindex(patients)
    if "size" in wanted and study.size in cells:
        size = numbers.read(cells[study.size], log).reindex(patients)
    ((name, endpoint),) = study.endpoints.items()
    if "outcomes" in wanted and set(endpoint.columns) <= set(cells):
        dates = read_dates(cells[endpoint.date_columns], settings.date_order, log)
        recorded = settings.recorded(study.endpoints)
        outcomes = read_outcomes(recorded, cells, dates, numbers, log).reindex(patients)
        outcomes = outcomes.rename(columns=lambda column: column.removeprefix(f"{name}_"))
    elif "outcomes" in wanted and set(endpoint.columns) & set(cells):
        absent = [column for column in endpoint.columns if column not in cells]
        log.warn(
            f"The model was not validated: the table has no column {listed(absent)}.",
            "To validate it, name the outcome's columns as in the study.",
        )
    return NewClinical(predictors, size, outcomes, log.problems)


def _cells(study: Study, log: ProblemLog) -> pd.DataFrame:
    """The study's columns that the table has, under the study's name or discovery's own."""
    settings = study.cohorts[NEW]
    spellings = {name: [name, settings.columns.get(name, name)] for name in study.columns}
    spellings[study.id].append("patient")
    wanted = [spelling for names in spellings.values() for spelling in names]
    found = find_table(settings.clinical, wanted, sheet=None).cells
    id_column = next((name for name in spellings[study.id] if name in found), study.id)
    found = find_table(settings.clinical, wanted, id_column=id_column).cells
    used = {
        name: found[spelling]
        for name, names in spellings.items()
        for spelling in reversed(names)
        if spelling in found
    }
    return by_patient(pd.DataFrame(used), study.id, log)
