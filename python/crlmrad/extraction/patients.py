"""From cases to features. A patient who cannot be used is recorded, and the rest go on."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from crlmrad.cohorts.extracted_tables import EXTENT
from crlmrad.errors import InputError, Problem
from crlmrad.extraction.case_tasks import map_cases, reading_files_of
from crlmrad.features import reference
from crlmrad.features.sets import REGIONS, with_sets
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import Case
from crlmrad.imaging.caveats import caveat_for
from crlmrad.imaging.refusals import exclusion
from crlmrad.tasks.digests import file_digest
from crlmrad.tasks.runner import Runner

_MEASURES = (
    *("lmax_ml", "background_ml", "lesion_count", "lmax_mean_hu", "background_mean_hu"),
    *("total_lesion_ml", "liver_drawn_by"),
)
_ACQUISITION = ("scanner", "kvp", "slice_thickness_mm", "kernel")


@dataclass(frozen=True)
class Extracted:
    """The usable patients' `features` by region, `regions` (volumes, acquisition) and `overlays`.

    The frames share the index `patient`. Who lacks a region has a row of gaps there, and a region
    that nobody has is absent. `each_lesion` is indexed by patient and lesion. Overlays are JPEG.
    """

    features: dict[str, pd.DataFrame]
    each_lesion: pd.DataFrame | None
    regions: pd.DataFrame
    overlays: dict[str, bytes]
    problems: list[Problem]

    @property
    def has_liver(self) -> pd.Series:
        return self.regions["liver_drawn_by"] != ""

    def tables(self) -> dict[str, pd.DataFrame]:
        """The regions' features, the sets that they allow, and the `extent` of the disease."""
        return with_sets(self.features) | {"extent": self.regions[EXTENT].astype(float)}


@dataclass(frozen=True)
class _Patient:
    features: dict[str, pd.Series] = field(default_factory=dict)
    each_lesion: pd.DataFrame | None = None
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
    wanted: tuple[str, ...],
    extraction: Extraction,
    engine: str,
    runner: Runner,
) -> Extracted:
    """Extract the `wanted` regions of each case, as `features.sets.regions_for` names them."""
    engine = usable_engine(extraction, engine)
    results = map_cases(
        runner, "Extracting features", _extract, cases, extraction.as_dict(), engine, wanted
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
            Problem(patient=case.patient, severity="warning", problem=text, caveat=caveat_for(text))
            for text in result.warnings
        ]
    patients = pd.Index(list(usable), name="patient", dtype=str)
    features = {"lmax": pd.DataFrame(index=patients)}
    for region in wanted:
        found = {name: p.features[region] for name, p in usable.items() if region in p.features}
        if found:
            features[region] = _as_rows(found).reindex(patients)
    lesions = {name: p.each_lesion for name, p in usable.items() if p.each_lesion is not None}
    volumes = [f"{region}_ml" for region in _further(wanted)]
    return Extracted(
        features=features,
        each_lesion=pd.concat(lesions, names=["patient", "lesion"]) if lesions else None,
        regions=pd.DataFrame(rows, patients, [*_MEASURES, *volumes, *_ACQUISITION, "warnings"]),
        overlays={name: patient.overlay for name, patient in usable.items()},
        problems=problems,
    )


def _as_rows(features: Mapping[str, pd.Series]) -> pd.DataFrame:
    return pd.concat(features, axis=1, sort=False).T


def _further(wanted: Sequence[str]) -> list[str]:
    """The regions whose volumes are not among `_MEASURES`."""
    return [region for region in wanted if region == "rim" or region not in REGIONS]


def _extract(case: Case, settings: dict, engine: str, wanted: tuple[str, ...]) -> _Patient:
    try:
        return _measured(case, Extraction.from_dict(settings), engine, wanted)
    except MemoryError, ImportError:
        raise
    except Exception as error:
        return _Patient(refusal=refusal(case, error))


def _measured(case: Case, extraction: Extraction, engine: str, wanted: tuple[str, ...]) -> _Patient:
    from crlmrad.features.patient import patient_features
    from crlmrad.imaging.overlay import overlay_jpeg
    from crlmrad.imaging.regions import load_regions

    regions = load_regions(case, wanted)
    found = patient_features(regions, wanted, extraction, engine)
    if "lmax" in found.refused:
        raise InputError(found.refused["lmax"])
    measures = {name: getattr(regions, name) for name in _MEASURES}
    warnings = [*regions.warnings]
    warnings += [f"The {name} features are gaps. {why}" for name, why in found.refused.items()]
    for name in _further(wanted):
        if name in regions.masks:
            measures[f"{name}_ml"] = regions.volume_ml(regions.masks[name])
        elif name not in REGIONS:
            warnings.append(f"No structure is drawn for {name}, so its features are gaps.")
    if found.each_lesion is not None and (small := regions.lesion_count - len(found.each_lesion)):
        warnings.append(f"Lesions too small to measure, and left out of the average: {small}.")
    overlay = overlay_jpeg(regions, wanted)
    return _Patient(found.regions, found.each_lesion, measures, tuple(warnings), overlay)


def refusal(case: Case, error: Exception) -> Problem:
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
