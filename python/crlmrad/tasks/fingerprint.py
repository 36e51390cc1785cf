"""The state of the code that a cached result depends on."""

from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import crlmrad
from crlmrad import compendium
from crlmrad.tasks.digests import Digests

_EVERYWHERE = ("numpy", "scipy", "pandas", "numba")
_MODELLING = (
    "scikit-learn",
    "scikit-survival",
    "scikit-optimize",
    "imbalanced-learn",
    "deap",
    "shap",
    "tensorflow",
    "tensorflow-cpu",
    "torch",
    "pytorch-tabnet",
)
_IMAGING = ("SimpleITK", "pydicom", "highdicom", "scikit-image", "connected-components-3d", "edt")
_LIBRARIES = {
    "imaging": _IMAGING,
    "features": (*_IMAGING, "PyWavelets", "pyradiomics"),
    "models": _MODELLING,
    "evaluation": _MODELLING,
}


@cache
def installed_version(library: str) -> str | None:
    """The version of a Python distribution, or None if it is not installed."""
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


def fingerprint(function: Callable[..., Any], code: tuple[str, ...]) -> str:
    """A digest of the product's version, of the sources named in `code` and of their libraries.

    Each name is a folder, file or glob inside the package (`models`) or the compendium (`R`).
    The module that defines `function` always counts.
    """
    areas = {Path(name).parts[0] for name in code}
    libraries = {*_EVERYWHERE, *(name for area in areas for name in _LIBRARIES.get(area, ()))}
    versions = {name: installed_version(name) for name in sorted(libraries)}
    if "R" in areas:
        from crlmrad.rbridge import r_versions

        versions |= r_versions()
    module = compendium.PACKAGE.parent / f"{function.__module__.replace('.', '/')}.py"
    files = [sources(name) for name in code] + [[module] if module.is_file() else []]
    return Digests().of((crlmrad.__version__, versions, files))


def sources(name: str) -> list[Path]:
    """The files in the folder, file or glob `name` of the package and of the compendium."""
    found = sorted(compendium.PACKAGE.glob(name)) + sorted(compendium.root().glob(name))
    if not found:
        raise ValueError(f"No source file or folder is called {name!r}.")
    files = (file for path in found for file in (path, *sorted(path.rglob("*"))))
    return [
        file
        for file in files
        if file.is_file() and "__pycache__" not in file.parts and not file.name.startswith(".")
    ]
