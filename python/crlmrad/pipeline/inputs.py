"""From a study to cohorts that are ready to fit: checks, extraction, and checks again."""

import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.extracted_tables import files_beside
from crlmrad.cohorts.settling import settle
from crlmrad.cohorts.summary import cohort_lines
from crlmrad.extraction.case_tasks import case_digests
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import Case
from crlmrad.pipeline.measuring import measure
from crlmrad.pipeline.survey import Survey, stop_with_exclusions, survey
from crlmrad.problem_log import problem_lines
from crlmrad.results.cohort_files import rename_measured, renamed_examples, write_cohorts
from crlmrad.study.settings import Study
from crlmrad.tasks.digests import Digests, file_digest
from crlmrad.tasks.runner import Runner

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inputs:
    """The cohorts, with one discovery first and without unstable features, and how they were made.

    `icc` is by feature set. `record` holds `run.json`'s `inputs`, `extraction` and `overlays`.
    `cases` are the included patients with images, by the cohorts of the study file.
    """

    cohorts: list[Cohort]
    extraction: Extraction | None
    icc: dict[str, pd.Series] | None
    record: dict[str, Any]
    cases: dict[str, list[Case]] = field(default_factory=dict)


def load_inputs(study: Study, runner: Runner, staging: Path) -> Inputs:
    """Read, check and extract, and write the files that describe the patients to `staging`."""
    found = survey(study)
    stop_with_exclusions(found.problems)
    hashes = _hashes(study, found, runner)
    measured = measure(study, found, runner, staging)
    stop_with_exclusions(measured.problems)
    cohorts, _ = settle(study, measured.cohorts)  # `check_cohorts` has reported its problems.
    write_cohorts(cohorts, measured.problems, staging)
    rename_measured(cohorts, staging)
    for line in [*cohort_lines(cohorts), *problem_lines(measured.problems)]:
        log.info("%s", line)
    overlays = renamed_examples(cohorts, measured.record["overlays"])
    record = {"inputs": hashes, **measured.record, "overlays": overlays}
    return Inputs(cohorts, found.extraction, measured.icc, record, measured.cases)


def _hashes(study: Study, found: Survey, runner: Runner) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for name, settings in study.cohorts.items():
        files = {
            "clinical": settings.clinical,
            "patients": settings.patients,
            "features": settings.features.file if settings.features else None,
        } | {f"tables/{own}": table.file for own, table in settings.tables.items()}
        if settings.features:
            files |= {
                f"features/{file.name}": file for file in files_beside(settings.features.file)
            }
        hashes |= {f"{name}/{kind}": file_digest(file) for kind, file in files.items() if file}
        if name in found.cases:
            hashes[f"{name}/images"] = Digests().of(case_digests(found.cases[name], runner.cache))
    return hashes
