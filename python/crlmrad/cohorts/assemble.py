"""From a study's tables to its cohorts."""

from crlmrad.cohorts.checks import check_cohorts
from crlmrad.cohorts.clinical import read_clinical
from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.joining import align_cohorts
from crlmrad.cohorts.settling import settle
from crlmrad.cohorts.sources import ReadTable, with_table_features
from crlmrad.errors import InputError, Problem
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study


def read_cohorts(study: Study) -> tuple[list[Cohort], list[Problem]]:
    """The cohorts of a study of tables as they are analysed, and every problem with them."""
    listed, problems = read_listed(study)
    return settle(study, listed)[0], problems + check_cohorts(study, listed)


def read_listed(study: Study) -> tuple[list[Cohort], list[Problem]]:
    """The study file's cohorts, discovery first, and all that is wrong with their tables.

    Cohorts of images have no features yet. One whose clinical table cannot be read is left out.
    """
    cohorts: list[Cohort] = []
    problems: list[Problem] = []
    feature_tables: dict[str, ReadTable] = {}
    for name in sorted(study.cohorts, key=lambda name: name not in study.discoveries):
        settings = study.cohorts[name]
        log = ProblemLog(name, settings.clinical.name, problems)
        cohort = None
        try:
            cohort = read_clinical(study, name, cohorts, log)
        except InputError as error:
            log.about("").error(str(error), "")
        try:
            cohort = with_table_features(study, cohort, feature_tables, log)
        except InputError as error:
            log.about("").error(str(error), "")
        if cohort is not None:
            cohorts.append(cohort)
    cohorts, unaligned = align_cohorts(study, cohorts)
    return cohorts, list(dict.fromkeys(problems + unaligned))
