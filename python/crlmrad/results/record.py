"""`run.json`, with the versions, times and task counts that every command records."""

import json
import platform
from pathlib import Path
from typing import Any

import crlmrad
from crlmrad import rbridge
from crlmrad.results.privacy import without_paths
from crlmrad.tasks.cache import write_atomically
from crlmrad.tasks.fingerprint import installed_version
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.stopwatch import Stopwatch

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


def write_record(record: dict[str, Any], folder: Path, clock: Stopwatch, runner: Runner) -> None:
    """Write `run.json`, with the time and the tasks so far, and with no absolute path."""
    tasks = {"computed": runner.computed, "reused": runner.reused}
    text = json.dumps(without_paths(record) | {"seconds": clock.seconds, "tasks": tasks}, indent=1)
    write_atomically(folder / "run.json", text.encode())
