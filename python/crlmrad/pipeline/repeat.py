"""Recognise a run in which nothing at all has changed, without reading a scan or fitting.

Any difference only sends the run down its usual road, where the task cache decides what is stale.
"""

import json
import logging
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import crlmrad
from crlmrad import rbridge
from crlmrad.compendium import PACKAGE
from crlmrad.errors import InputError
from crlmrad.imaging.folders import files_under
from crlmrad.results.folder import ResultsFolder
from crlmrad.study.settings import Study
from crlmrad.study.structures import Structures
from crlmrad.tasks.cache import CLOCK_TICK_NS, Cache, file_stamp, write_atomically
from crlmrad.tasks.digests import Digests, file_digest
from crlmrad.tasks.fingerprint import sources

log = logging.getLogger(__name__)
_LAST_RUN = "last-run"
_CODE = (*sorted(path.name for path in PACKAGE.glob("[a-z]*")), "R", "data")
_REPORT_CODE = ("report", "analysis.qmd", "_quarto.yml")


def study_state(study: Study, report: bool) -> str:
    """A digest of the settings, the input files, the code and the libraries. Take it first."""
    files, findings = list(_named_files(study)), []
    for cohort in study.cohorts.values():
        if cohort.images and cohort.images.is_file():
            listed, found = _listed(cohort.images, cohort.structures)
            files += listed
            findings.append(found)
    stamps = {str(file): file_stamp(file) for file in files}
    # Read no file while a second change to it could still leave the same stamp.
    newest = max((stamp[-1] for stamp in stamps.values() if stamp), default=0)
    time.sleep(min(max(newest + CLOCK_TICK_NS - time.time_ns(), 0), CLOCK_TICK_NS) / 1e9)
    code = [sources(name) for name in _CODE + (_REPORT_CODE if report else ())]
    libraries = sorted(info.name for place in sys.path for info in Path(place).glob("*.*-info"))
    versions = (crlmrad.__version__, sys.version, libraries, rbridge.r_versions())
    return Digests().of((study.model_dump_json(), report, repr(stamps), findings, code, versions))


def remember(folder: ResultsFolder, state: str) -> None:
    """Note that the files just published are those of `state`."""
    Cache(folder.cache).put(_LAST_RUN, json.dumps([state, folder.published()]).encode())


def repeated(folder: ResultsFolder, state: str) -> bool:
    """If `folder` holds the untouched results of `state`, count their tasks as reused."""
    files = folder.published()
    if Cache(folder.cache).get(_LAST_RUN) != json.dumps([state, files]).encode():
        return False
    for name, digest in files.items():
        if not (folder.path / name).is_file() or file_digest(folder.path / name) != digest:
            return False
    for name in files:
        (folder.staging / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder.path / name, folder.staging / name)
    counts = _record(folder.path)["tasks"]
    _amend(folder.staging, tasks={"computed": 0, "reused": sum(counts.values())})
    folder.publish()
    remember(folder, state)
    log.info("Nothing has changed since the last run.")
    return True


def keep_timings(folder: ResultsFolder) -> None:
    """Give staged results, for which nothing had to be computed, the times that the work took."""
    with suppress(OSError, ValueError, KeyError):
        seconds, earlier = (_record(place)["seconds"] for place in (folder.staging, folder.path))
        _amend(folder.staging, seconds=seconds | earlier)


def _record(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "run.json").read_bytes())


def _amend(folder: Path, **entries: Any) -> None:
    text = json.dumps(_record(folder) | entries, indent=1)
    write_atomically(folder / "run.json", text.encode())


def _listed(table: Path, structures: Structures) -> tuple[list[Path], str]:
    """The files that a table of images leads to, and what is wrong with its other rows."""
    from crlmrad.imaging.cases import find_cases

    try:
        cases, problems = find_cases(table, structures)
    except InputError as error:
        return [], str(error)
    return [file for case in cases for file in case.files], repr(problems)


def _named_files(study: Study) -> Iterator[Path]:
    named = list(_paths(study.model_dump()))
    if Path(study.extraction).is_absolute():
        named.append(Path(study.extraction))
    for cohort in study.cohorts.values():
        if cohort.features:
            from crlmrad.cohorts.extracted_tables import files_beside

            named += files_beside(cohort.features.file)
    for path in named:
        yield from files_under(path)


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _paths(part)
