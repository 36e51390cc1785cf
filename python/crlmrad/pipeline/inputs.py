"""From a study to cohorts that are ready to fit: checks, extraction, and checks again."""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.cohorts.assemble import align_cohorts, check_cohorts, with_image_features
from crlmrad.cohorts.cohort import Cohort
from crlmrad.errors import InputError, Problem, stop_on_errors
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import Case
from crlmrad.pipeline.case_tasks import case_digests
from crlmrad.pipeline.check import Survey, of_cohort, survey, write_cohorts
from crlmrad.pipeline.csv_files import write_csv
from crlmrad.pipeline.digests import Digests, file_digest
from crlmrad.pipeline.extract_tables import extraction_record
from crlmrad.pipeline.extraction import Extracted, extract_cases, write_region_files
from crlmrad.pipeline.reliability import (
    confirm_agreement,
    feature_stability,
    stability_table,
    without_unstable,
)
from crlmrad.pipeline.review import regions_table, write_example, write_review
from crlmrad.pipeline.tasks import Runner
from crlmrad.study import Study

log = logging.getLogger(__name__)
_EXCLUSIONS_SHOWN = 10


@dataclass(frozen=True)
class Inputs:
    """The cohorts, discovery first and without unstable features, and how they were made.

    `icc` is by feature set. `record` holds `run.json`'s `inputs`, `extraction` and `overlays`.
    """

    cohorts: list[Cohort]
    extraction: Extraction | None
    icc: dict[str, pd.Series] | None
    record: dict[str, Any]


def load_inputs(study: Study, runner: Runner, staging: Path) -> Inputs:
    """Read, check and extract, and write the files that describe the patients to `staging`."""
    found = survey(study)
    _stop_on_errors(found.problems)
    record: dict[str, Any] = {"inputs": _hashes(study, found, runner), "extraction": None}
    cohorts, problems, icc, extracted = found.cohorts, found.problems, None, {}
    if found.cases and (extraction := found.extraction):
        extracted = {
            name: extract_cases(cases, extraction, study.engine, runner)
            for name, cases in found.cases.items()
        }
        cohorts, problems = _with_extracted(study, found, extracted)
        _stop_on_errors(problems)
        cases = {c.name: _cases_of(c, found) for c in cohorts if c.name in extracted}
        engine, first = extraction.engine_for(study.engine), next(iter(cases))
        volumes = extracted[first].regions["lmax_ml"][[case.patient for case in cases[first]]]
        agreement = (
            confirm_agreement(cases[first], volumes, extraction, runner)
            if engine == "fast"
            else None
        )
        record["extraction"] = extraction_record(extraction, engine, agreement)
        if study.stability:
            icc = feature_stability(study, cases[study.discovery], extraction, runner)
            icc = {name: icc[name] for name in icc if name in (study.feature_sets or icc)}
            stability = stability_table(icc, study.stability.min_icc)
            write_csv(stability, staging / "stability.csv")
            cohorts = [without_unstable(cohort, stability) for cohort in cohorts]
        regions = regions_table(extracted)
        included = [(name, case.patient) for name in cases for case in cases[name]]
        regions = regions.set_index(["cohort", "patient"]).loc[included].reset_index()
        write_csv(regions, staging / "regions.csv")
        write_review(extracted, problems, staging, study.synthetic)
        for name in cases if study.save_regions else ():
            write_region_files(cases[name], runner, staging / "regions" / name)
    record["overlays"] = [
        write_example(cohort.name, extracted[cohort.name], cohort.table.index, staging)
        for cohort in cohorts
        if cohort.name in extracted
    ]
    write_cohorts(cohorts, problems, staging)
    _summarise(cohorts, problems)
    return Inputs(cohorts, found.extraction, icc, record)


def _with_extracted(
    study: Study, found: Survey, extracted: dict[str, Extracted]
) -> tuple[list[Cohort], list[Problem]]:
    # What was said of the cohorts before extraction is said again below, with the final counts.
    provisional = check_cohorts(study, found.cohorts)
    problems = [problem for problem in found.problems if problem not in provisional]
    cohorts = []
    for cohort in found.cohorts:
        if own := extracted.get(cohort.name):
            faults = of_cohort(cohort.name, own.problems)
            cohort, unmatched = with_image_features(
                study, cohort, own.lmax, own.background, own.regions["scanner"], faults
            )
            problems += faults + unmatched
        cohorts.append(cohort)
    cohorts, unaligned = align_cohorts(study, cohorts)
    return cohorts, list(dict.fromkeys(problems + unaligned + check_cohorts(study, cohorts)))


def _cases_of(cohort: Cohort, found: Survey) -> list[Case]:
    return [case for case in found.cases[cohort.name] if case.patient in cohort.table.index]


def _stop_on_errors(problems: list[Problem]) -> None:
    """No `problems.csv` is written now, and "too few patients" needs the reasons beside it."""
    try:
        stop_on_errors(problems)
    except InputError as error:
        excluded = [str(problem) for problem in problems if problem.severity == "excluded"]
        if not excluded:
            raise
        heading = f"{error}\nPatients left out: {len(excluded)}, such as"
        raise InputError("\n- ".join([heading, *excluded[:_EXCLUSIONS_SHOWN]])) from None


def _hashes(study: Study, found: Survey, runner: Runner) -> dict[str, str]:
    hashes: dict[str, str] = {}
    for name, settings in study.cohorts.items():
        files = {
            "clinical": settings.clinical,
            "patients": settings.patients,
            "features": settings.features.file if settings.features else None,
        }
        hashes |= {f"{name}/{kind}": file_digest(file) for kind, file in files.items() if file}
        if name in found.cases:
            hashes[f"{name}/images"] = Digests().of(case_digests(found.cases[name], runner.cache))
    return hashes


def _summarise(cohorts: list[Cohort], problems: list[Problem]) -> None:
    for cohort in cohorts:
        counts = Counter(problem.severity for problem in problems if problem.cohort == cohort.name)
        notes = f" ({counts['excluded']} left out, {counts['warning']} warnings: see problems.csv)"
        log.info("%s: %d patients%s", cohort.name, len(cohort.table), notes if counts else "")
