"""New patients' images or tables, read into what a frozen model takes."""

import ast
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.feature_names import select_features
from crlmrad.cohorts.feature_tables import read_feature_table, recorded_settings, with_ratio
from crlmrad.cohorts.findings import listed
from crlmrad.cohorts.new_patients import NEW, read_new_clinical
from crlmrad.errors import InputError, Problem, stop_on_errors
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import find_cases
from crlmrad.models.frozen import Description, FrozenModel
from crlmrad.models.risk_model import RADIOMIC_SOURCES
from crlmrad.pipeline.extract_tables import recorded_extraction
from crlmrad.pipeline.extraction import extract_cases
from crlmrad.pipeline.tasks import Runner
from crlmrad.study import FeatureTable, Structures, Study
from crlmrad.tables import find_table, name_key, read_header

_EXTRACTED = {"id": "patient", "lesion_prefix": "lmax_", "background_prefix": "background_"}
_NO_EFFECT = {"label", "label_channel", "additionalInfo", "correctMask", "geometryTolerance"}


@dataclass(frozen=True)
class NewPatients:
    """A table for each of the model's sources, and outcomes and overlays where there are any."""

    inputs: dict[str, pd.DataFrame]
    outcomes: pd.DataFrame | None
    overlays: dict[str, bytes]
    problems: list[Problem]


@dataclass(frozen=True)
class _Features:
    tables: dict[str, pd.DataFrame]
    problems: list[Problem]
    overlays: dict[str, bytes] = field(default_factory=dict)


def read_new_patients(
    frozen: FrozenModel,
    study: Study,
    source: Path,
    structures: Structures,
    runner: Runner,
    with_outcomes: bool,
) -> NewPatients:
    """Read `source`, and the clinical table of `study`, which may be `source` itself."""
    about, clinical = frozen.description, study.cohorts[NEW].clinical
    if source.is_dir() or _lists_images(source):
        features = _from_images(about, study, source, structures, runner)
    else:
        features = _from_table(about, study, source)
    patients = next(iter(features.tables.values())).index
    available, problems, outcomes = dict(features.tables), list(features.problems), None
    wanted = [*about.sources, *["outcomes"] * with_outcomes]
    if clinical.is_file() and not set(wanted) <= set(RADIOMIC_SOURCES):
        read = read_new_clinical(study, about.reading["categories"], patients, wanted)
        problems, outcomes = problems + read.problems, read.outcomes
        if read.predictors is not None:
            available["clinical"] = read.predictors
        if read.size is not None:
            available["size"] = read.size.to_frame()
    if about.reading["size_is_feature"] and "lmax" in available:
        available.setdefault("size", available["lmax"])
    stop_on_errors(problems)

    inputs = {name: _columns_for(frozen, name, available, study) for name in about.sources}
    # Imputation would turn a patient of whom nothing is known into an average one.
    unknown = pd.concat([table.isna().all(axis=1) for table in inputs.values()], axis=1).any(axis=1)
    problems += [
        Problem(
            patient=patient,
            severity="excluded",
            problem="Every value of one of the model's inputs is missing, so there is no risk.",
            remedy="Check the patient's id, segmentation and clinical row.",
        )
        for patient in patients[unknown]
    ]
    if unknown.all():
        raise InputError("\n- ".join(["No patient can be scored.", *map(str, problems[:20])]))
    return NewPatients(
        {name: table[~unknown] for name, table in inputs.items()},
        None if outcomes is None else outcomes[~unknown],
        features.overlays,
        problems,
    )


def _lists_images(path: Path) -> bool:
    return {"image", "lesions"} <= set(map(name_key, read_header(path, ["image", "lesions"])))


def _columns_for(
    frozen: FrozenModel, source: str, available: dict[str, pd.DataFrame], study: Study
) -> pd.DataFrame:
    step = frozen.model.preparations[source]
    if source not in available:
        if source in RADIOMIC_SOURCES:
            raise InputError(
                "This model reads ratios, so it needs the features of the background liver beside "
                "those of the lesion, laid out as in training."
            )
        columns = study.clinical_predictors if source == "clinical" else [study.size]
        other = " The best radiomic model is in its `radiomic` folder."
        raise InputError(
            f"This model reads the clinical columns {listed(columns)}. Give a table that has "
            f"them, and the ids in {study.id!r}, with --clinical.{other}"
        )
    table, absent = select_features(
        available[source], step.inputs if step.harmonisation else step.outputs
    )
    if absent:
        raise InputError(
            f"{len(absent)} of the model's features are absent: {listed(absent)}. Extract and "
            "name the features as they were in training."
        )
    return table


def _from_images(
    about: Description, study: Study, images: Path, structures: Structures, runner: Runner
) -> _Features:
    if about.extraction is None:
        raise InputError(
            "This model learned from a table of features whose extraction crlmrad cannot repeat, "
            "so it takes no images. Give it a table made in the same way."
        )
    cases, problems = find_cases(images, structures)
    stop_on_errors(problems)
    extraction, ratios = Extraction.from_dict(about.extraction), "ratio" in about.sources
    extracted = extract_cases(cases, extraction, study.engine, runner, background=ratios)
    problems = problems + extracted.problems
    if extracted.lmax.empty:
        raise InputError("\n- ".join([f"No patient in {images} can be used.", *map(str, problems)]))
    tables = with_ratio(extracted.lmax, extracted.background if ratios else None)
    return _Features(tables, problems, extracted.overlays)


def _from_table(about: Description, study: Study, path: Path) -> _Features:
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
    if not sized and not set(about.sources) & set(RADIOMIC_SOURCES):
        ids = find_table(layout.file, [], id_column=layout.id or id_column).cells
        named = ids[layout.id or id_column]
        return _Features({"ids": pd.DataFrame(index=pd.Index(named[named != ""].unique()))}, [])
    if conflicts := _conflicts(about, made_with, recorded_settings(layout, id_column)):
        raise InputError(
            f"{path.name} was extracted with other settings than the model's features: "
            f"{'; '.join(conflicts[:5])}. The risks would mean nothing. Extract it again with "
            "the settings in the model's model.json."
        )
    reserved = [name for name in study.columns if name != study.size]
    return _Features(*read_feature_table(layout, id_column, study.missing, reserved=reserved))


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
