"""All that tables and headers can tell about a study, found before any long work."""

from dataclasses import dataclass

from crlmrad.cohorts.assemble import read_listed
from crlmrad.cohorts.checks import check_cohorts
from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.ids import match_ids
from crlmrad.cohorts.sources import with_image_ids
from crlmrad.errors import InputError, Problem, stop_on_errors
from crlmrad.extraction.coverage import check_study_cases
from crlmrad.extraction.provenance import shared_extraction
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import Case, find_cases
from crlmrad.problem_log import of_cohort
from crlmrad.report.authors import check_authors_files
from crlmrad.study.settings import Study

_Found = tuple[list[Case], list[Problem]]


@dataclass(frozen=True)
class Survey:
    """The study file's cohorts before extraction, and the `cases` of those that have images.

    `extraction` is None if no cohort has images, and no table says how it was made.
    """

    cohorts: list[Cohort]
    cases: dict[str, list[Case]]
    extraction: Extraction | None
    problems: list[Problem]


def survey(study: Study) -> Survey:
    """Read the tables and the images' headers. Problems are collected, not raised."""
    cohorts, problems = read_listed(study)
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
    problems += check_study_cases(study, cases)
    extraction = None
    try:
        extraction = shared_extraction(study)
    except InputError as error:
        problems.append(Problem(severity="error", problem=str(error)))
    if study.stability and any(study.cohorts[name].images is None for name in study.discoveries):
        problems.append(
            Problem(
                severity="error",
                problem="`stability` changes contours, and the discovery cohort has no images.",
                remedy="Give it `images`, or take `stability` out.",
            )
        )
    cohorts = list(by_name.values())
    problems += check_cohorts(study, cohorts) + check_authors_files(study)
    return Survey(cohorts, cases, extraction, list(dict.fromkeys(problems)))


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


_EXCLUSIONS_SHOWN = 10


def stop_with_exclusions(problems: list[Problem]) -> None:
    """No `problems.csv` is written now, and "too few patients" needs the reasons beside it."""
    try:
        stop_on_errors(problems)
    except InputError as error:
        excluded = [str(problem) for problem in problems if problem.severity == "excluded"]
        if not excluded:
            raise
        heading = f"{error}\nPatients left out: {len(excluded)}, such as"
        raise InputError("\n- ".join([heading, *excluded[:_EXCLUSIONS_SHOWN]])) from None
