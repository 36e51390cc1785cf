"""New patients' table of features, read as the training table was."""

import ast
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.feature_tables import read_feature_table, recorded_settings
from crlmrad.errors import InputError, Problem
from crlmrad.extraction.provenance import recorded_extraction
from crlmrad.features.settings import Extraction
from crlmrad.models.risk_model import is_feature_set
from crlmrad.prediction.frozen import Description
from crlmrad.prediction.new_clinical import NEW
from crlmrad.study.feature_table import FeatureTable
from crlmrad.study.settings import Study
from crlmrad.tables.reading import find_table, read_header

_EXTRACTED = {"id": "patient", "lesion_prefix": "lmax_", "background_prefix": "background_"}

_NO_EFFECT = {"label", "label_channel", "additionalInfo", "correctMask", "geometryTolerance"}


@dataclass(frozen=True)
class NewFeatures:
    tables: dict[str, pd.DataFrame]
    problems: list[Problem]
    overlays: dict[str, bytes] = field(default_factory=dict)


def from_table(about: Description, study: Study, path: Path) -> NewFeatures:
    made_with = recorded_extraction(path)
    if made_with is not None:
        # Any table of `crlmrad extract` stands for them all: their columns share their names.
        layout = FeatureTable(file=path.with_name("features.csv"), **_EXTRACTED)  # type: ignore[arg-type]
    elif about.reading["features"] is not None:
        layout = FeatureTable(file=path, **about.reading["features"])
    else:
        prefixed = any(name.startswith("lmax_") for name in read_header(path, ["patient"]))
        layout = FeatureTable(file=path, **(_EXTRACTED if prefixed else {}))  # type: ignore[arg-type]
    id_column = study.cohorts[NEW].columns.get(study.id, study.id)
    sized = "size" in about.sources and about.reading["size_is_feature"]
    if not sized and not any(map(is_feature_set, about.sources)):
        ids = find_table(layout.file, [], id_column=layout.id or id_column).cells
        named = ids[layout.id or id_column]
        return NewFeatures({"ids": pd.DataFrame(index=pd.Index(named[named != ""].unique()))}, [])
    if conflicts := _conflicts(about, made_with, recorded_settings(layout, id_column)):
        raise InputError(
            f"{path.name} was extracted with other settings than the model's features: "
            f"{'; '.join(conflicts[:5])}. The risks would mean nothing. Extract it again with "
            "the settings in the model's model.json."
        )
    reserved = [name for name in study.columns if name != study.size]
    return NewFeatures(*read_feature_table(layout, id_column, study.missing, reserved=reserved))


def _conflicts(about: Description, made_with: Extraction | None, recorded: list[str]) -> list[str]:
    """How the table's known extraction settings differ from those of the training features."""
    trained, trained_texts = about.extraction, about.reading["recorded_settings"]
    if trained is not None:
        extraction = Extraction.from_dict(trained)
        found = [conflict for text in recorded for conflict in extraction.conflicts(text)]
        if made_with is not None:
            found += _differences(_effective(made_with), _effective(extraction))
        return found
    if made_with is not None:
        return [conflict for text in trained_texts for conflict in made_with.conflicts(text)]
    known = [settings for text in trained_texts if (settings := _parsed(text))]
    return [
        conflict
        for text in recorded
        if known and (settings := _parsed(text))
        for conflict in min((_differences(settings, one) for one in known), key=len)
    ]


def _effective(extraction: Extraction) -> dict[str, object]:
    described = extraction.as_dict()
    return extraction.parameters.setting.model_dump() | {
        name: described[name] for name in ("floor_hu", "imageType")
    }


def _parsed(text: str) -> dict[str, object]:
    try:
        return dict(ast.literal_eval(text))
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return {}


def _differences(theirs: dict[str, object], ours: dict[str, object]) -> list[str]:
    return [
        f"{name} is {theirs.get(name)}, not {ours.get(name)}"
        for name in sorted({*theirs, *ours} - _NO_EFFECT)
        if theirs.get(name) != ours.get(name)
    ]
