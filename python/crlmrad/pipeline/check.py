"""`crlmrad check`: the cohorts as understood, and their problems."""

from pathlib import Path

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.settling import settle
from crlmrad.errors import Problem
from crlmrad.pipeline.survey import survey
from crlmrad.results.cohort_files import write_cohorts
from crlmrad.results.folder import held_results, open_results
from crlmrad.study.settings import load_study


def check_study(path: Path, out: Path) -> tuple[list[Cohort], list[Problem], Path]:
    """Write the cohorts as understood, and their problems. Returns both, and the folder used."""
    study = load_study(path)
    # A run's files belong together, so they are not replaced by those of a changed study.
    out = out / "check" if held_results(out) == "run" else out
    with open_results(out, "check") as folder:
        found = survey(study)
        cohorts, _ = settle(study, found.cohorts)
        write_cohorts(cohorts, found.problems, folder.staging)
        folder.publish()
    return cohorts, found.problems, out
