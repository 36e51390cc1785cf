"""`crlmrad predict`: a frozen model's risks, explanations and external validation."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import crlmrad
from crlmrad.errors import InputError
from crlmrad.prediction.frozen import FrozenModel, load_model
from crlmrad.prediction.new_clinical import NEW, study_of
from crlmrad.prediction.new_patients import read_new_patients
from crlmrad.prediction.patient_pages import write_patient_pages
from crlmrad.results.csv_files import write_csv, write_problems
from crlmrad.results.folder import open_results
from crlmrad.results.record import write_record
from crlmrad.results.schema import FORMAT_VERSION
from crlmrad.study.structures import Structures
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
    report: bool = True,
    jobs: int | None = None,
) -> pd.DataFrame:
    """Apply the frozen model in the folder `model`, and return the rows of `predictions.csv`.

    `input` is a folder of DICOM, a CSV of image files, or a feature table laid out as in training.
    `clinical` is a table of the same patients. If it holds their outcomes, the model is validated
    on them, with a report unless `report` is false.
    """
    frozen, clock = load_model(model), Stopwatch()
    source, table = (Path(path).expanduser().resolve() for path in (input, clinical or input))
    for path in (source, table):
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the path.")
    study = study_of(frozen.description.reading, table)
    given = {name: one for name, one in {"liver": liver, "lesions": lesions}.items() if one}
    structures = Structures.model_validate(study.cohorts[NEW].structures.model_dump() | given)

    with open_results(out, "predict") as folder, Runner(folder.cache, jobs) as runner:
        with clock.stage("inputs"):
            # Outcomes that merely lie in a feature table do not ask for a validation report.
            patients = read_new_patients(frozen, study, source, structures, runner, bool(clinical))
        with clock.stage("prediction"):
            risks = frozen.predict(patients.inputs)
            write_patient_pages(frozen, patients, risks, folder.staging / "explanations")
            write_problems(patients.problems, folder.staging / "problems.csv")
        record = _record(frozen, len(risks))
        rows = risks.reset_index()
        write_csv(rows, folder.staging / "predictions.csv")
        if patients.outcomes is not None:
            # Imported here: it brings in R, which a single new patient should not wait for.
            from crlmrad.prediction.validation import validate

            with clock.stage("validation"):
                validate(frozen, risks, patients.outcomes, record, folder.staging, runner, report)
        write_record(record, folder.staging, clock, runner)
        folder.publish()
    for problem in patients.problems[:20]:
        log.info("%s: %s", problem.severity, problem)
    if unusual := int(risks["unusual"].sum()):
        log.info("%d of %d patients have a warning in predictions.csv.", unusual, len(risks))
    return rows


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
