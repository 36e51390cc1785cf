"""New patients' images or tables, read into what a frozen model takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.feature_names import select_features
from crlmrad.errors import InputError, Problem, stop_on_errors
from crlmrad.imaging.cases import is_export
from crlmrad.messages import listed
from crlmrad.models.risk_model import is_feature_set
from crlmrad.prediction.frozen import FrozenModel
from crlmrad.prediction.new_clinical import compare_features, read_clinical_table
from crlmrad.prediction.new_features import NewFeatures, from_table
from crlmrad.prediction.new_images import from_images
from crlmrad.prediction.new_tables import with_own_tables
from crlmrad.prediction.reading import Reading
from crlmrad.problem_log import ProblemLog
from crlmrad.study.measurement import LiverDrawing
from crlmrad.study.structures import Structures
from crlmrad.tables.reading import name_key, read_header
from crlmrad.tasks.runner import Runner


@dataclass(frozen=True)
class Given:
    """What the user handed to `predict`. `source` holds the images or the features."""

    source: Path
    clinical: Path | None
    tables: Mapping[str, Path]
    reading: Reading
    structures: Structures
    drawing: LiverDrawing


@dataclass(frozen=True)
class NewPatients:
    """A table for each source of the model that can be applied, and any outcomes and pictures."""

    inputs: dict[str, pd.DataFrame]
    outcomes: pd.DataFrame | None
    features: NewFeatures
    problems: list[Problem]

    @property
    def overlays(self) -> dict[str, bytes]:
        """Each patient's regions over the CT, if images were given."""
        return self.features.overlays


def read_new_patients(frozen: FrozenModel, given: Given, runner: Runner) -> NewPatients:
    """Without a clinical table, clinical columns are looked for in the table of features."""
    about, reading, scanned = frozen.description, given.reading, _holds_images(given.source)
    if scanned:
        features = from_images(
            about, reading, given.source, given.structures, runner, given.drawing
        )
    else:
        steps = frozen.model.preparations
        known = [name for source in steps if source != "clinical" for name in steps[source].inputs]
        features = from_table(about, reading, given.source, known)
    files = [*filter(None, [given.clinical]), *[given.source] * (not scanned)]
    features = with_own_tables(frozen, reading, features, given.tables, files)
    patients = next(iter(features.tables.values())).index
    available, problems, outcomes = dict(features.tables), list(features.problems), None
    # Outcomes that merely lie in a feature table do not ask for a validation.
    wanted = [*about.sources, *["outcomes"] * bool(given.clinical)]
    if files and {"clinical", "size", "outcomes"} & set(wanted):
        read = read_clinical_table(reading, files[0], patients, wanted)
        problems, outcomes = problems + read.problems, read.outcomes
        if read.predictors is not None:
            available["clinical"] = read.predictors
        if read.size is not None:
            available["size"] = read.size.to_frame()
    if reading.size_is_feature and "lmax" in available:
        available.setdefault("size", available["lmax"])
    stop_on_errors(problems)
    used = frozen.able_with(available)
    inputs = {name: _columns_for(used, name, available) for name in used.description.sources}
    problems += compare_features(reading, inputs)
    stop_on_errors(problems)

    # Imputation would turn a patient of whom nothing was measured into an average one.
    measured = [table for name, table in inputs.items() if is_feature_set(name)] or inputs.values()
    unknown = pd.concat([table.isna().all(axis=1) for table in measured], axis=1).all(axis=1)
    ProblemLog(problems=problems).exclude(
        patients[unknown],
        "Every value that the model rests on is missing, so there is no risk.",
        "Check the patient's id, segmentation and clinical row.",
    )
    if unknown.all():
        raise InputError("\n- ".join(["No patient can be scored.", *map(str, problems[:20])]))
    return NewPatients(
        {name: table[~unknown] for name, table in inputs.items()},
        None if outcomes is None else outcomes[~unknown],
        features,
        problems,
    )


def _columns_for(
    frozen: FrozenModel, source: str, available: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    step, reading = frozen.model.preparations[source], frozen.description.reading
    if source not in available:
        if source not in ("clinical", "size"):
            raise InputError(
                f"This model reads `{source}`, which the input does not give. Give the images, or "
                "the features of every region that it needs, laid out as in training."
            )
        columns = [name for name, _ in reading.expected([source])]
        raise InputError(
            f"This model reads the columns {listed(columns)}. Give a table that has them with "
            "--clinical. The model of features alone is in its `radiomic` folder."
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


def _holds_images(path: Path) -> bool:
    names = ["image", "lesions"]
    return is_export(path) or set(names) <= set(map(name_key, read_header(path, names)))
