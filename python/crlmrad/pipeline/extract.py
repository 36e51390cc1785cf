"""`crlmrad extract`: feature tables alone, with a record of the settings that made them."""

import json
from pathlib import Path

import crlmrad
from crlmrad.errors import InputError, Problem, stop_on_errors
from crlmrad.extraction.patients import Extracted, extract_cases, write_region_files
from crlmrad.extraction.provenance import extraction_record
from crlmrad.features.ratio import ratio
from crlmrad.features.settings import load_extraction
from crlmrad.imaging.cases import find_cases
from crlmrad.report.review import write_review
from crlmrad.results.csv_files import write_csv, write_problems
from crlmrad.results.folder import open_results
from crlmrad.results.schema import FORMAT_VERSION
from crlmrad.study.structures import Structures
from crlmrad.tasks.runner import Runner


def extract_tables(
    images: Path,
    out: Path,
    *,
    extraction: str = "hounsfield",
    engine: str = "fast",
    structures: Structures | None = None,
    save_regions: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> tuple[int, list[Problem]]:
    """Write the tables of `images` to `out`. Returns the number of patients and the problems."""
    settings = load_extraction(extraction)
    used = settings.engine_for(engine)
    cases, problems = find_cases(images.absolute(), structures or Structures())
    stop_on_errors(problems)
    with open_results(out, "extract") as folder, Runner(folder.cache, jobs, scheduler) as runner:
        extracted = extract_cases(cases, settings, used, runner)
        problems = [*problems, *extracted.problems]
        if extracted.regions.empty:
            raise InputError(
                "\n- ".join([f"No patient in {images} can be used.", *map(str, problems)])
            )
        tables = _write_features(extracted, folder.staging)
        write_csv(extracted.regions.reset_index(), folder.staging / "regions.csv")
        write_problems(problems, folder.staging / "problems.csv")
        write_review({"": extracted}, problems, folder.staging, synthetic=False)
        if save_regions:
            usable = [case for case in cases if case.patient in extracted.overlays]
            write_region_files(usable, runner, folder.staging / "regions")
        record = {
            "format_version": FORMAT_VERSION,
            "versions": {"crlmrad": crlmrad.__version__},
            "extraction": extraction_record(settings, used, agreement=None),
            "tables": tables,
            "tasks": {"computed": runner.computed, "reused": runner.reused},
        }
        (folder.staging / "run.json").write_text(json.dumps(record, indent=1), encoding="utf-8")
        folder.publish()
    return len(extracted.regions), problems


def _write_features(extracted: Extracted, folder: Path) -> list[str]:
    lmax, background = extracted.lmax, extracted.background
    tables = {
        "lmax.csv": lmax,
        "background.csv": background,
        "ratio.csv": ratio(lmax, background),
        "features.csv": lmax.add_prefix("lmax_").join(background.add_prefix("background_")),
    }
    for name, table in tables.items():
        write_csv(table.reset_index(), folder / name)
    return list(tables)
