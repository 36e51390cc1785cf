"""`run.json`: what was run, on what, with which versions, and what was left out."""

import json
import platform
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import crlmrad
from crlmrad import rbridge
from crlmrad.cohorts.cohort import Cohort
from crlmrad.evaluation.plan import BOOTSTRAPS, FOLDS, Effort
from crlmrad.pipeline.endpoint_data import feature_sets
from crlmrad.pipeline.fingerprint import installed_version
from crlmrad.pipeline.inputs import Inputs
from crlmrad.pipeline.stopwatch import Stopwatch
from crlmrad.pipeline.tasks import Runner
from crlmrad.study import Study

FORMAT_VERSION = 1
_LIBRARIES = (
    *("numpy", "scipy", "pandas", "numba", "scikit-learn", "scikit-survival", "imbalanced-learn"),
    *("tensorflow", "tensorflow-cpu", "deap", "scikit-optimize", "torch", "pytorch-tabnet"),
    *("SimpleITK", "pydicom", "highdicom", "pyradiomics", "rpy2"),
)


def versions() -> dict[str, str]:
    """Of crlmrad, Python, R, and the installed libraries that decide results."""
    libraries = {name: found for name in _LIBRARIES if (found := installed_version(name))}
    own = {"crlmrad": crlmrad.__version__, "Python": platform.python_version()}
    return own | libraries | rbridge.r_versions()


def study_record(study: Study, inputs: Inputs) -> dict[str, Any]:
    """Everything in `run.json` but the seconds and the task counts."""
    cohorts, effort = inputs.cohorts, Effort(study.budget, study.seed)
    return {
        "format_version": FORMAT_VERSION,
        "settings": study.model_dump(mode="json"),
        "seeds": {"study": study.seed},
        "versions": versions(),
        "cohorts": [{"name": one.name, "role": one.role, "n": len(one.table)} for one in cohorts],
        "endpoints": [
            {
                "name": name,
                "label": endpoint.label,
                "horizon": endpoint.horizon,
                "has_times": endpoint.has_times,
            }
            for name, endpoint in study.endpoints.items()
        ],
        "feature_sets": {
            name: cohorts[0].features[name].shape[1] for name in feature_sets(study, cohorts)
        },
        "design": {
            "outer_folds": FOLDS,
            "inner_folds": effort.inner_folds,
            "bootstraps": BOOTSTRAPS,
            "shuffles": effort.shuffles,
        },
        "omitted": list(_omitted(study, cohorts)),
        **inputs.record,
    }


def write_record(record: dict[str, Any], folder: Path, clock: Stopwatch, runner: Runner) -> None:
    """Write `run.json`, with the time and the tasks so far."""
    tasks = {"computed": runner.computed, "reused": runner.reused}
    text = json.dumps(record | {"seconds": clock.seconds, "tasks": tasks}, indent=1)
    (folder / "run.json").write_text(text, encoding="utf-8")


def _omitted(study: Study, cohorts: Sequence[Cohort]) -> Iterator[str]:
    if len(cohorts) == 1:
        yield "There was no validation cohort, so no result is externally validated."
    if not all("ratio" in cohort.features for cohort in cohorts):
        yield "Background liver features were not available, so RATIO models were left out."
    for name, endpoint in study.endpoints.items():
        if not endpoint.has_times:
            yield (
                f"There were no event times for {endpoint.label or name}, so its cutpoints, Cox "
                "regression, Kaplan-Meier curves and survival models were left out."
            )
    if not study.clinical_predictors:
        yield "No clinical predictors were named, so there is no clinical model to compare with."
    if any(cohort.size is None for cohort in cohorts):
        yield "No measure of lesion size was available, so there is no size baseline."
