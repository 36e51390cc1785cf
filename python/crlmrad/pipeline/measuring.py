"""The stage that measures a study's images, and writes the files that show the regions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.cohorts.checks import check_cohorts
from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.joining import align_cohorts
from crlmrad.cohorts.sources import with_image_features
from crlmrad.errors import Problem
from crlmrad.extraction.patients import Extracted, extract_cases, write_region_files
from crlmrad.extraction.provenance import extraction_record
from crlmrad.extraction.reliability import (
    confirm_agreement,
    feature_stability,
    stability_table,
    without_unstable,
)
from crlmrad.imaging.cases import Case
from crlmrad.pipeline.survey import Survey, stop_with_exclusions
from crlmrad.problem_log import of_cohort
from crlmrad.report.review import regions_table, write_example, write_review
from crlmrad.results.csv_files import write_csv
from crlmrad.study.settings import Study
from crlmrad.tasks.runner import Runner


@dataclass(frozen=True)
class Measured:
    """The cohorts with their features, each set's `icc`, and entries for `run.json`."""

    cohorts: list[Cohort]
    problems: list[Problem]
    icc: dict[str, pd.Series] | None
    record: dict[str, Any]


def measure(study: Study, found: Survey, runner: Runner, staging: Path) -> Measured:
    """Extract the cohorts that have images. The others pass through."""
    record: dict[str, Any] = {"extraction": None}
    cohorts, problems, icc, extracted = found.cohorts, found.problems, None, {}
    if found.cases and (extraction := found.extraction):
        extracted = {
            name: extract_cases(cases, extraction, study.engine, runner)
            for name, cases in found.cases.items()
        }
        cohorts, problems = _with_extracted(study, found, extracted)
        stop_with_exclusions(problems)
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
    return Measured(cohorts, problems, icc, record)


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
