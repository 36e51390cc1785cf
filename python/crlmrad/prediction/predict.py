"""`crlmrad predict`: a frozen model's risks, explanations and external validation."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

import crlmrad
from crlmrad.errors import InputError
from crlmrad.prediction.description import NEW
from crlmrad.prediction.frozen import SCORE_ALONE, FrozenModel, load_model
from crlmrad.prediction.new_patients import Given, NewPatients, read_new_patients
from crlmrad.prediction.patient_pages import write_patient_pages
from crlmrad.prediction.reading import Settings
from crlmrad.problem_log import problem_lines
from crlmrad.results.csv_files import write_csv, write_problems
from crlmrad.results.folder import open_results
from crlmrad.results.record import write_record
from crlmrad.results.schema import FORMAT_VERSION
from crlmrad.study.measurement import LiverDrawing
from crlmrad.study.structures import Structures
from crlmrad.study.syntax import explain
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.stopwatch import Stopwatch

log = logging.getLogger(__name__)


def predict(
    model: str | Path,
    input: str | Path,
    out: str | Path,
    *,
    clinical: str | Path | None = None,
    liver: str | Sequence[str] | None = None,
    lesions: str | Sequence[str] | None = None,
    structures: Mapping[str, Any] | None = None,
    settings: Settings | None = None,
    tables: Mapping[str, str | Path] | None = None,
    segment_liver: str | None = None,
    liver_weights: str | Path | None = None,
    corrected_livers: str | Path | None = None,
    report: bool = True,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Apply the frozen model in the folder `model`, and return the rows of `predictions.csv`.

    `input` is a folder of DICOM, a CSV of image files, or a feature table laid out as in training.
    `clinical` is a table of the same patients. If it holds their outcomes, the model is validated
    on them, with a report unless `report` is false. `structures`, `settings` and `tables` take the
    keys that a cohort has in a study file, and the three of the liver are a study's own.
    """
    frozen, clock = load_model(model), Stopwatch()
    reading = frozen.description.reading.with_settings(settings)
    named = {name: one for name, one in {"liver": liver, "lesions": lesions}.items() if one}
    drawing = {
        "segment_liver": segment_liver,
        "liver_weights": liver_weights,
        "corrected_livers": corrected_livers,
    }
    try:
        given = Given(
            _existing(input),
            None if clinical is None else _existing(clinical),
            {name: _existing(file) for name, file in (tables or {}).items()},
            reading,
            Structures.model_validate(
                {**reading.structures.model_dump(), **(structures or {}), **named}
            ),
            LiverDrawing.model_validate(drawing),
        )
    except ValidationError as error:
        raise explain("predict", error) from None
    with open_results(out, "predict") as folder, Runner(folder.cache, jobs) as runner:
        with folder.publishing():
            with clock.stage("inputs"):
                patients = read_new_patients(frozen, given, runner)
            for line in problem_lines(patients.problems):
                log.info("%s", line)
            risks = _write(frozen, patients, folder.staging, clock, runner, report)
        folder.drop_unreached(runner)
    if frozen.able_with(patients.inputs) is not frozen:
        log.info("%s Give them with --clinical; the model's README.md lists them.", SCORE_ALONE)
    if unusual := int(risks["unusual"].sum()):
        log.info("%d of %d patients have a warning in predictions.csv.", unusual, len(risks))
    return risks.reset_index()


def _existing(given: str | Path) -> Path:
    if not (path := Path(given).expanduser().resolve()).exists():
        raise InputError(f"{path} does not exist. Check the path.")
    return path


def _write(
    frozen: FrozenModel,
    patients: NewPatients,
    folder: Path,
    clock: Stopwatch,
    runner: Runner,
    report: bool,
) -> pd.DataFrame:
    used = frozen.able_with(patients.inputs)
    with clock.stage("prediction"):
        risks = frozen.predict(patients.inputs)
        write_patient_pages(used, patients, risks, folder / "explanations", runner)
    write_problems(patients.problems, folder / "problems.csv")
    write_csv(risks.reset_index(), folder / "predictions.csv")
    record = _record(used, len(risks))
    if patients.outcomes is not None:
        # Imported here: it brings in R, which a single new patient should not wait for.
        from crlmrad.prediction.validation import render_validation, validate

        with clock.stage("validation"):
            if validate(used, risks, patients, record, folder / "validation", runner) and report:
                # With this written, a report that fails does not take the risks with it.
                write_record(record, folder, clock, runner)
                render_validation(folder / "validation", runner)
    write_record(record, folder, clock, runner)
    return risks


def _record(frozen: FrozenModel, patients: int) -> dict[str, Any]:
    about = frozen.description
    discovery = about.performance[0]
    named = {"protocol", "endpoint", "feature_set", "reduced", "model", "voting", "threshold"}
    return {
        "format_version": FORMAT_VERSION,
        "settings": {"title": about.title, "synthetic": about.synthetic},
        "versions": {"crlmrad": crlmrad.__version__},
        "cohorts": [{"name": NEW, "role": "validation", "n": patients}],
        "endpoints": [{"name": about.endpoint, "label": about.label, "horizon": about.horizon}],
        "model": about.model_dump(include=named)
        | {
            "discovery_n": discovery.n,
            "discovery_events": discovery.events,
            "discovery_metric": discovery.metric,
            "discovery_auc": discovery.auc,
            "discovery_auc_corrected": discovery.corrected,
        },
    }
