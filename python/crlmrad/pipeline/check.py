"""All that tables and headers can tell about a study, found before any long work."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.assemble import check_cohorts, cohort_table, read_cohorts, with_image_ids
from crlmrad.cohorts.cohort import FLOW_COLUMNS, Cohort
from crlmrad.cohorts.feature_tables import recorded_settings
from crlmrad.cohorts.ids import match_ids
from crlmrad.errors import InputError, Problem
from crlmrad.features.settings import Extraction, load_extraction
from crlmrad.imaging.cases import Case, find_cases
from crlmrad.models.combat import MIN_PATIENTS
from crlmrad.pipeline.csv_files import write_csv, write_problems
from crlmrad.pipeline.extract_tables import recorded_extraction
from crlmrad.pipeline.extraction import usable_engine
from crlmrad.pipeline.folder import held_results, open_results
from crlmrad.study import Study, load_study

_Found = tuple[list[Case], list[Problem]]


@dataclass(frozen=True)
class Survey:
    """The cohorts before extraction, and the `cases` of those that have images.

    `extraction` is None if no cohort has images, and no table says how it was made.
    """

    cohorts: list[Cohort]
    cases: dict[str, list[Case]]
    extraction: Extraction | None
    problems: list[Problem]


def check_study(path: Path, out: Path) -> tuple[list[Cohort], list[Problem], Path]:
    """Write the cohorts as understood, and their problems. Returns both, and the folder used."""
    study = load_study(path)
    # A run's files belong together, so they are not replaced by those of a changed study.
    out = out / "check" if held_results(out) == "run" else out
    with open_results(out, "check") as folder:
        found = survey(study)
        write_cohorts(found.cohorts, found.problems, folder.staging)
        folder.publish()
    return found.cohorts, found.problems, out


def survey(study: Study) -> Survey:
    """Read the tables and the images' headers. Problems are collected, not raised."""
    cohorts, problems = read_cohorts(study)
    by_name = {cohort.name: cohort for cohort in cohorts}
    cases: dict[str, list[Case]] = {}
    searched: dict[str, _Found] = {}
    for name, settings in study.cohorts.items():
        if settings.images is None:
            continue
        try:
            if (key := repr((settings.images, settings.structures))) not in searched:
                searched[key] = find_cases(settings.images, settings.structures)
        except InputError as error:
            problems.append(Problem(cohort=name, severity="error", problem=str(error)))
            continue
        if name in by_name:
            by_name[name], cases[name], found = _join(study, by_name[name], *searched[key])
        else:
            found = of_cohort(name, searched[key][1])
        problems += found
    extraction = None
    try:
        extraction = _shared_extraction(study)
    except InputError as error:
        problems.append(Problem(severity="error", problem=str(error)))
    if study.stability and study.cohorts[study.discovery].images is None:
        problems.append(
            Problem(
                severity="error",
                problem="`stability` changes contours, and the discovery cohort has no images.",
                remedy="Give it `images`, or take `stability` out.",
            )
        )
    cohorts = list(by_name.values())
    problems += check_cohorts(study, cohorts) + _too_few_to_harmonise(study, cohorts)
    return Survey(cohorts, cases, extraction, list(dict.fromkeys(problems)))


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


def _join(
    study: Study, cohort: Cohort, cases: list[Case], problems: list[Problem]
) -> tuple[Cohort, list[Case], list[Problem]]:
    """A folder may hold patients of other cohorts, or of none: their faults do not count here."""
    ids = [case.patient for case in cases]
    troubled = [problem.patient for problem in problems if problem.patient]
    ours = {"", *match_ids(cohort.table.index, ids + troubled).values()}
    found = of_cohort(cohort.name, (problem for problem in problems if problem.patient in ours))
    cohort, unmatched = with_image_ids(study, cohort, ids, found)
    return cohort, [case for case in cases if case.patient in cohort.table.index], found + unmatched


def _shared_extraction(study: Study) -> Extraction | None:
    """Features made with different settings share their names, and cannot share a model."""
    known: dict[str, Extraction] = {}
    for name, settings in study.cohorts.items():
        if settings.images:
            known[name] = load_extraction(study.extraction)
            usable_engine(known[name], study.engine)
        elif settings.features and (recorded := recorded_extraction(settings.features.file)):
            known[name] = recorded
    first = next(iter(known), "")
    for name, other in known.items():
        if other.as_dict() | {"name": ""} != known[first].as_dict() | {"name": ""}:
            raise InputError(
                f"The features of {first} ({known[first].name}) and of {name} ({other.name}) have "
                "different extraction settings. Extract every cohort with the same."
            )
    for name, settings in study.cohorts.items():
        if known and name not in known and settings.features:
            texts = recorded_settings(settings.features, settings.columns.get(study.id, study.id))
            if conflicts := sorted({c for text in texts for c in known[first].conflicts(text)}):
                raise InputError(
                    f"The features of {name} were extracted with other settings than those of "
                    f"{first}: {'; '.join(conflicts)}. Extract every cohort with the same."
                )
    return known.get(first)


def of_cohort(name: str, problems: Iterable[Problem]) -> list[Problem]:
    """`problems`, marked as those of the cohort `name`."""
    return [replace(problem, cohort=name) for problem in problems]


def write_cohorts(cohorts: Sequence[Cohort], problems: Sequence[Problem], folder: Path) -> None:
    """Write `cohort.csv`, `flow.csv` and `problems.csv`."""
    steps = [(c.name, *step) for c in cohorts for step in c.flow[FLOW_COLUMNS].itertuples(False)]
    table = cohort_table(cohorts)
    if any(short := [flag for cohort in cohorts for flag in cohort.short_follow_up]):
        table["short_follow_up"] = short
    write_csv(table, folder / "cohort.csv")
    write_csv(pd.DataFrame(steps, columns=["cohort", *FLOW_COLUMNS]), folder / "flow.csv")
    write_problems(problems, folder / "problems.csv")
