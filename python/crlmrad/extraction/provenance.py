"""The settings that made a table of features: recorded, read back and compared."""

from pathlib import Path
from typing import Any

from crlmrad.cohorts.extracted_tables import record_beside
from crlmrad.cohorts.feature_tables import recorded_settings
from crlmrad.errors import InputError
from crlmrad.extraction.patients import usable_engine
from crlmrad.features.settings import Extraction, load_extraction
from crlmrad.study.settings import Study


def extraction_record(
    extraction: Extraction, engine: str, agreement: dict | None
) -> dict[str, Any]:
    """The `extraction` entry of `run.json`."""
    return {
        "name": extraction.name,
        "engine": engine,
        "parameters": extraction.as_dict(),
        "agreement": agreement,
    }


def recorded_extraction(table: Path) -> Extraction | None:
    """The settings that made `table`, if it lies where `crlmrad extract` wrote it."""
    record = record_beside(table)
    parameters = record and record["extraction"].get("parameters")
    return Extraction.from_dict(parameters) if parameters else None


def shared_extraction(study: Study) -> Extraction | None:
    """Features made with different settings share their names, and cannot share a model."""
    known: dict[str, Extraction] = {}
    for name, settings in study.cohorts.items():
        if settings.images:
            known[name] = load_extraction(study.extraction)
            usable_engine(known[name], study.engine)
        elif settings.features and (recorded := recorded_extraction(settings.features.file)):
            known[name] = recorded
    first = next(iter(known), "")
    ignored = dict.fromkeys(["name", "voxelSetting"])
    for name, other in known.items():
        if other.as_dict() | ignored != known[first].as_dict() | ignored:
            raise InputError(
                f"The features of {first} ({known[first].name}) and of {name} ({other.name}) have "
                "different extraction settings. Extract every cohort with the same."
            )
    for name, settings in study.cohorts.items():
        if known and name not in known and settings.features:
            texts = recorded_settings(settings.features, settings.columns.get(study.id, study.id))
            if conflicts := sorted({c for text in texts for c in known[first].conflicts(text)}):
                raise InputError(
                    f"The features of {name} were extracted with other settings than those of "
                    f"{first}: {'; '.join(conflicts)}. Extract every cohort with the same."
                )
    return known.get(first)
