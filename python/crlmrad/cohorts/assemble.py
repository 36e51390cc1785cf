"""From a study's tables to its cohorts."""

from crlmrad.cohorts.clinical import read_clinical
from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.inclusion import with_endpoint_flow
from crlmrad.cohorts.joining import align_cohorts
from crlmrad.cohorts.sources import ReadTable, with_table_features
from crlmrad.errors import InputError, Problem
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study


def read_cohorts(study: Study) -> tuple[list[Cohort], list[Problem]]:
    """The cohorts, discovery first, and all that is wrong with their tables.

    Cohorts of images have no features yet. One whose clinical table cannot be read is left out.
    """
    cohorts: list[Cohort] = []
    problems: list[Problem] = []
    feature_tables: dict[str, ReadTable] = {}
    for name in sorted(study.cohorts, key=lambda name: name != study.discovery):
        settings = study.cohorts[name]
        log = ProblemLog(name, settings.clinical.name, problems)
        discovery = next((cohort for cohort in cohorts if cohort.role == "discovery"), None)
        cohort = None
        try:
            cohort = with_endpoint_flow(study, read_clinical(study, name, discovery, log))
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
