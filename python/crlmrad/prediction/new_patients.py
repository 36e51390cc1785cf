"""New patients' images or tables, read into what a frozen model takes."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.feature_names import select_features
from crlmrad.errors import InputError, Problem, stop_on_errors
from crlmrad.messages import listed
from crlmrad.models.risk_model import is_feature_set
from crlmrad.prediction.frozen import FrozenModel
from crlmrad.prediction.new_clinical import NEW, read_new_clinical
from crlmrad.prediction.new_features import from_table
from crlmrad.prediction.new_images import from_images
from crlmrad.study.settings import Study
from crlmrad.study.structures import Structures
from crlmrad.tables.reading import name_key, read_header
from crlmrad.tasks.runner import Runner


@dataclass(frozen=True)
class NewPatients:
    """A table for each of the model's sources, and outcomes and overlays where there are any."""

    inputs: dict[str, pd.DataFrame]
    outcomes: pd.DataFrame | None
    overlays: dict[str, bytes]
    problems: list[Problem]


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
        features = from_images(about, study, source, structures, runner)
    else:
        features = from_table(about, study, source)
    patients = next(iter(features.tables.values())).index
    available, problems, outcomes = dict(features.tables), list(features.problems), None
    wanted = [*about.sources, *["outcomes"] * with_outcomes]
    if clinical.is_file() and (with_outcomes or not all(map(is_feature_set, about.sources))):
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
        if is_feature_set(source):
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
