"""The stage that measures a study's images, and writes the files that show the regions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.cohorts.checks import check_cohorts
from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.joining import align_cohorts
from crlmrad.cohorts.settling import settle
from crlmrad.cohorts.sources import with_image_features
from crlmrad.errors import Problem
from crlmrad.extraction.coverage import Choice, check_regions
from crlmrad.extraction.livers import with_livers
from crlmrad.extraction.patients import Extracted, extract_cases
from crlmrad.extraction.provenance import extraction_record
from crlmrad.extraction.record import study_regions
from crlmrad.extraction.region_files import write_overlay, write_region_files
from crlmrad.extraction.reliability import (
    confirm_agreement,
    feature_stability,
    stability_table,
    without_unstable,
)
from crlmrad.imaging.cases import Case
from crlmrad.pipeline.survey import Survey, stop_with_exclusions
from crlmrad.problem_log import of_cohort
from crlmrad.report.review import regions_table, typical_patient, write_review
from crlmrad.results.csv_files import write_csv
from crlmrad.study.settings import Study
from crlmrad.tasks.runner import Runner


@dataclass(frozen=True)
class Measured:
    """The cohorts with their features, each set's `icc`, and entries for `run.json`.

    `cases` are the included patients of the cohorts with images, with any automatic liver.
    """

    cohorts: list[Cohort]
    problems: list[Problem]
    icc: dict[str, pd.Series] | None
    record: dict[str, Any]
    cases: dict[str, list[Case]]


def measure(study: Study, found: Survey, runner: Runner, staging: Path) -> Measured:
    """Extract the cohorts that have images. The others pass through."""
    record: dict[str, Any] = {"extraction": None, "overlays": []}
    cohorts, problems, icc = found.cohorts, found.problems, None
    extracted: dict[str, Extracted] = {}
    cases: dict[str, list[Case]] = {}
    if found.cases and (extraction := found.extraction):
        outlined = with_livers(found.cases, study, runner)
        extracted = {
            name: extract_cases(own, study.regions_of(name), extraction, study.engine, runner)
            for name, own in outlined.items()
        }
        cohorts, problems = _with_extracted(study, found, extracted)
        cases = {
            cohort.name: [one for one in outlined[cohort.name] if one.patient in cohort.table.index]
            for cohort in cohorts
            if cohort.name in extracted
        }
        engine, first = extraction.engine_for(study.engine), next(iter(cases))
        volumes = extracted[first].regions["lmax_ml"][[case.patient for case in cases[first]]]
        agreement = (
            confirm_agreement(cases[first], volumes, extraction, runner)
            if engine == "fast"
            else None
        )
        record["extraction"] = extraction_record(extraction, engine, agreement)
        if study.stability:
            icc = feature_stability(study, _discovery(study, cohorts, cases), extraction, runner)
        if study.stability and icc:
            stability = stability_table(icc, study.stability.min_icc)
            write_csv(stability, staging / "stability.csv")
            cohorts = [without_unstable(cohort, stability) for cohort in cohorts]
        record["overlays"] = _write_regions(study, extracted, cases, runner, staging)
        write_review(extracted, problems, staging, study.synthetic)
        for name, own in outlined.items() if study.save_regions else ():
            included = {case.patient for case in cases[name]}
            folder = staging / "regions" / name
            write_region_files(own, included, study.regions_of(name), runner, folder)
    record["regions"], caveats = study_regions(study, settle(study, cohorts)[0], extracted)
    return Measured(cohorts, problems + caveats, icc or None, record, cases)


def _discovery(
    study: Study, cohorts: Sequence[Cohort], cases: Mapping[str, Sequence[Case]]
) -> list[Case]:
    """The cases of all discovery hospitals, without those that a split sets aside for testing."""
    discovery = settle(study, cohorts)[0][0]
    origins = set(map(discovery.origin, discovery.table.index))
    return [case for name in cases for case in cases[name] if (name, case.patient) in origins]


def _with_extracted(
    study: Study, found: Survey, extracted: dict[str, Extracted]
) -> tuple[list[Cohort], list[Problem]]:
    # What was said of the cohorts before extraction is said again below, with the final counts.
    provisional = check_cohorts(study, found.cohorts)
    problems = [problem for problem in found.problems if problem not in provisional]
    wanted = {name: study.regions_of(name) for name in extracted}
    lacking = check_regions(extracted, wanted, Choice.of(study, found.cases))
    stop_with_exclusions(lacking)
    cohorts = []
    for cohort in found.cohorts:
        if own := extracted.get(cohort.name):
            faults = of_cohort(cohort.name, own.problems)
            scanners = own.regions["scanner"]
            cohort, unmatched = with_image_features(study, cohort, own.tables(), scanners, faults)
            problems += faults + unmatched
        cohorts.append(cohort)
    cohorts, unaligned = align_cohorts(study, [_without_liver_share(cohorts[0]), *cohorts[1:]])
    problems = list(dict.fromkeys(problems + lacking + unaligned + check_cohorts(study, cohorts)))
    stop_with_exclusions(problems)
    return cohorts, problems


def _without_liver_share(discovery: Cohort) -> Cohort:
    """A share of the liver is no feature of a study that has none."""
    if "burden" not in discovery.features:
        return discovery
    burden = discovery.features["burden"].dropna(axis=1, how="all")
    return replace(discovery, features=discovery.features | {"burden": burden})


def _write_regions(
    study: Study,
    extracted: Mapping[str, Extracted],
    cases: Mapping[str, Sequence[Case]],
    runner: Runner,
    staging: Path,
) -> list[dict[str, str]]:
    """Write `regions.csv`, any `each_lesion.csv`, and a typical overlay for each cohort."""
    included = [(name, case.patient) for name in cases for case in cases[name]]
    regions = regions_table(extracted).set_index(["cohort", "patient"]).loc[included]
    write_csv(regions.reset_index(), staging / "regions.csv")
    lesions = {name: one.each_lesion for name, one in extracted.items()}
    if measured := {name: table for name, table in lesions.items() if table is not None}:
        each = pd.concat(measured, names=["cohort"]).reset_index("lesion")
        write_csv(each[each.index.isin(included)].reset_index(), staging / "each_lesion.csv")
    overlays = []
    for name, own in cases.items():
        by_patient = {case.patient: case for case in own}
        typical = by_patient[typical_patient(extracted[name].regions.loc[list(by_patient)])]
        overlays.append({"cohort": name, "file": f"overlays/{name}.png"})
        write_overlay(typical, study.regions_of(name), runner, staging / overlays[-1]["file"])
    return overlays
