"""`crlmrad extract`: feature tables alone, with a record of the settings that made them."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import crlmrad
from crlmrad.errors import InputError, Problem, stop_on_errors
from crlmrad.extraction.coverage import (
    Choice,
    check_drawn_alike,
    check_livers,
    check_regions,
    drawn_without_liver,
)
from crlmrad.extraction.livers import with_livers
from crlmrad.extraction.patients import Extracted, extract_cases
from crlmrad.extraction.provenance import extraction_record
from crlmrad.extraction.record import liver_counts, regions_record
from crlmrad.extraction.region_files import write_region_files
from crlmrad.features.sets import (
    FEATURE_SETS,
    chosen_sets,
    needs_liver,
    regions_for,
    taken_names,
    with_sets,
)
from crlmrad.features.settings import load_extraction
from crlmrad.imaging.cases import Case, find_cases
from crlmrad.messages import suggestion
from crlmrad.report.review import write_review
from crlmrad.results.csv_files import write_csv, write_problems
from crlmrad.results.folder import open_results
from crlmrad.results.record import write_record
from crlmrad.results.schema import FORMAT_VERSION
from crlmrad.study.measurement import LiverDrawing
from crlmrad.study.structures import Structures
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.stopwatch import Stopwatch


def extract_tables(
    images: Path,
    out: Path,
    *,
    regions: Sequence[str] | None = None,
    extraction: str = "hounsfield",
    engine: str = "fast",
    structures: Structures | None = None,
    drawing: LiverDrawing | None = None,
    save_regions: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> tuple[int, list[Problem]]:
    """Write the tables of `images` to `out`. Returns the number of patients and the problems.

    `regions` names feature sets. Every structure under `structures.others` is measured too.
    """
    structures, drawing = structures or Structures(), drawing or LiverDrawing()
    named = _checked(regions, structures)
    wanted = regions_for([*chosen_sets(named), *structures.others], structures.others)
    settings = load_extraction(extraction)
    used = settings.engine_for(engine)
    cases, problems = find_cases(images.absolute(), structures)
    stop_on_errors(problems)
    choice = _choice(named, drawing, cases)
    if not drawing.segment_liver:
        has_liver = pd.Series({case.patient: case.has_liver for case in cases}, dtype=bool)
        stop_on_errors(check_livers({"": has_liver}, choice))
    with open_results(out, "extract") as folder, Runner(folder.cache, jobs, scheduler) as runner:
        with (clock := Stopwatch()).stage("inputs"):
            cases = with_livers({"": cases}, drawing, runner)[""]
            extracted = extract_cases(cases, wanted, settings, used, runner)
        problems = [*problems, *extracted.problems]
        if extracted.regions.empty:
            raise InputError(
                "\n- ".join([f"No patient in {images} can be used.", *map(str, problems)])
            )
        problems += check_regions({"": extracted}, {"": wanted}, choice)
        stop_on_errors(problems)
        sets = list(with_sets(extracted.features))
        livers = liver_counts({"": extracted.regions["liver_drawn_by"]})
        problems += check_drawn_alike(livers) if any(map(needs_liver, sets)) else []
        tables = _write_features(extracted, folder.staging)
        write_csv(extracted.regions.reset_index(), folder.staging / "regions.csv")
        write_problems(problems, folder.staging / "problems.csv")
        write_review({"": extracted}, problems, folder.staging, synthetic=False)
        if save_regions:
            write_region_files(
                cases, extracted.overlays, wanted, runner, folder.staging / "regions"
            )
        record = {
            "format_version": FORMAT_VERSION,
            "versions": {"crlmrad": crlmrad.__version__},
            "extraction": extraction_record(settings, used, agreement=None),
            "regions": regions_record(sets, [structures], drawing.segment_liver, livers)
            | {"extracted": list(extracted.features)},
            "tables": tables,
        }
        write_record(record, folder.staging, clock, runner)
        folder.publish()
        folder.drop_unreached(runner)
    return len(extracted.regions), problems


def _checked(named: Sequence[str] | None, structures: Structures) -> list[str] | None:
    if taken := taken_names(structures.others):
        raise InputError(f"{taken[0]!r} has a meaning of its own here. Give it another name.")
    known = [*FEATURE_SETS, *structures.others]
    for name in named or ():
        if name not in known:
            raise InputError(
                f"--regions: no region is called {name!r}. {suggestion(name, known)} A structure "
                "of your own is named with --others."
            )
    return list(named) if named else None


def _choice(named: list[str] | None, drawing: LiverDrawing, cases: Sequence[Case]) -> Choice:
    return Choice(
        named,
        bool(drawing.segment_liver),
        drawn_without_liver(cases),
        name_liver="--liver NAME",
        draw="--segment-liver",
        choose="--regions {}",
        separator=",",
        # A table with gaps misleads nobody: only a region that no patient has is refused.
        most_lacking=1,
    )


def _write_features(extracted: Extracted, folder: Path) -> list[str]:
    """Returns the names of the tables that have one row for each patient."""
    prefixed = [table.add_prefix(f"{name}_") for name, table in extracted.features.items()]
    tables = with_sets(extracted.features) | {"features": pd.concat(prefixed, axis=1)}
    for name, table in tables.items():
        write_csv(table.reset_index(), folder / f"{name}.csv")
    if extracted.each_lesion is not None:
        write_csv(extracted.each_lesion.reset_index(), folder / "each_lesion.csv")
    return [f"{name}.csv" for name in tables]
