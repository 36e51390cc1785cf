"""From cases to features. A patient who cannot be used is recorded, and the rest go on."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import pandas as pd

from crlmrad.errors import InputError, Problem
from crlmrad.extraction.case_tasks import map_cases, reading_files_of
from crlmrad.features import reference
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import Case
from crlmrad.imaging.refusals import exclusion
from crlmrad.tasks.digests import file_digest
from crlmrad.tasks.runner import Runner

_MEASURES = ("lmax_ml", "background_ml", "lesion_count", "lmax_mean_hu", "background_mean_hu")
_ACQUISITION = ("scanner", "kvp", "slice_thickness_mm", "kernel")


@dataclass(frozen=True)
class Extracted:
    """The usable patients' features, `regions` (volumes, acquisition) and `overlays` (PNG).

    The frames share the index `patient`. Who has no background has a row of gaps there.
    """

    lmax: pd.DataFrame
    background: pd.DataFrame
    regions: pd.DataFrame
    overlays: dict[str, bytes]
    problems: list[Problem]


@dataclass(frozen=True)
class _Patient:
    features: dict[str, pd.Series] = field(default_factory=dict)
    measures: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    overlay: bytes = b""
    refusal: Problem | None = None


def usable_engine(extraction: Extraction, requested: str) -> str:
    """The engine that will run. If it is not installed, that is no patient's fault."""
    engine = extraction.engine_for(requested)
    if engine == "pyradiomics" and not reference.is_installed():
        raise InputError(
            f"These settings need PyRadiomics. Install it with `{reference.INSTALL_COMMAND}`."
        )
    return engine


def extract_cases(
    cases: Sequence[Case],
    extraction: Extraction,
    engine: str,
    runner: Runner,
    *,
    background: bool = True,
) -> Extracted:
    """Extract L-MAX and, unless `background` is false, L-BKG for each case."""
    engine = usable_engine(extraction, engine)
    results = map_cases(
        runner, "Extracting features", _extract, cases, extraction.as_dict(), engine, background
    )
    usable: dict[str, _Patient] = {}
    rows, problems = [], []
    for case, result in zip(cases, results, strict=True):
        if result.refusal:
            problems.append(result.refusal)
            continue
        usable[case.patient] = result
        acquisition = asdict(case.acquisition)
        rows.append(result.measures | acquisition | {"warnings": " ".join(result.warnings)})
        problems += [
            Problem(patient=case.patient, severity="warning", problem=text)
            for text in result.warnings
        ]
    patients = pd.Index(list(usable), name="patient", dtype=str)

    def table(region: str) -> pd.DataFrame:
        found = {name: p.features[region] for name, p in usable.items() if region in p.features}
        return pd.DataFrame(found, dtype=float).T.reindex(patients)

    lmax = table("lmax")
    return Extracted(
        lmax=lmax,
        background=table("background").reindex(columns=lmax.columns),
        regions=pd.DataFrame(rows, patients, [*_MEASURES, *_ACQUISITION, "warnings"]),
        overlays={name: patient.overlay for name, patient in usable.items()},
        problems=problems,
    )


def _extract(case: Case, settings: dict, engine: str, background: bool) -> _Patient:
    from crlmrad.features.extract import extract_regions
    from crlmrad.imaging.overlay import overlay_png
    from crlmrad.imaging.regions import load_regions

    extraction = Extraction.from_dict(settings)
    try:
        regions = load_regions(case)
        masks = {"lmax": regions.lmax}
        if background and regions.background is not None:
            masks["background"] = regions.background
        return _Patient(
            features=extract_regions(regions.image, masks, extraction, engine),
            measures={name: getattr(regions, name) for name in _MEASURES},
            warnings=tuple(regions.warnings),
            overlay=overlay_png(regions),
        )
    except (MemoryError, ImportError):
        raise
    except Exception as error:
        return _Patient(refusal=_refusal(case, error))


def _refusal(case: Case, error: Exception) -> Problem:
    """A fault of the machine is raised: it must not decide who is in the study, nor be cached."""
    if "Failed to allocate memory" in str(error):  # ITK's, which is a RuntimeError
        raise MemoryError from error
    with reading_files_of(case):
        for file in case.files:
            file_digest(file)
    if getattr(error, "errno", None):
        raise error
    if not isinstance(error, InputError):
        # Only the type, since a library's message may quote a path or a header.
        error = InputError(
            f"The images could not be processed ({type(error).__name__}). "
            "Check them in a viewer and export them again, or exclude the patient."
        )
    return exclusion(case.patient, error)


def write_region_files(cases: Sequence[Case], runner: Runner, folder: Path) -> None:
    """Save each case's regions as NIfTI, in `folder/patient-<id>/`."""
    for case in cases:
        (folder / _folder_name(case)).mkdir(parents=True)
    # A few at a time, since whole volumes would not fit in memory for a cohort.
    for start in range(0, len(cases), 16):
        batch = cases[start : start + 16]
        results = map_cases(runner, "Saving regions", _region_files, batch)
        for case, files in zip(batch, results, strict=True):
            for name, content in files.items():
                (folder / _folder_name(case) / name).write_bytes(content)


def _folder_name(case: Case) -> str:
    return f"patient-{quote(case.patient, safe='')}"


def _region_files(case: Case) -> dict[str, bytes]:
    from crlmrad.imaging.regions import load_regions, save_regions

    with TemporaryDirectory() as scratch:
        save_regions(load_regions(case), Path(scratch))
        return {file.name: file.read_bytes() for file in Path(scratch).iterdir()}
