"""The state of the code that a cached result depends on."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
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
    "keras",
    "tensorflow",
    "tensorflow-cpu",
    "torch",
    "pytorch-tabnet",
)
_IMAGING = ("SimpleITK", "pydicom", "highdicom", "nibabel", "scikit-image", "torch")
_LIBRARIES = {
    "imaging": _IMAGING,
    "features": (*_IMAGING, "PyWavelets", "pyradiomics"),
    "models": _MODELLING,
    "protocols": _MODELLING,
    "evaluation": _MODELLING,
}
_IMPORT = re.compile(r"^ *from (crlmrad[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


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
    The module that defines `function` always counts, and so do all of ours that it leads to by
    `from ... import`: code that moves cannot leave a stale result behind.
    """
    areas = {Path(name).parts[0] for name in code}
    libraries = {*_EVERYWHERE, *(name for area in areas for name in _LIBRARIES.get(area, ()))}
    versions = {name: installed_version(name) for name in sorted(libraries)}
    if "R" in areas:
        from crlmrad.rbridge import r_versions

        versions |= r_versions()
    called = [function.func, *function.args] if isinstance(function, partial) else [function]
    modules = _imported_from(each.__module__ for each in called if callable(each))
    return Digests().of((crlmrad.__version__, versions, [*map(sources, code), modules]))


def _imported_from(modules: Iterable[str]) -> list[Path]:
    """The files of those of `modules` that are ours, and of all that they import from us."""
    waiting, files = list(modules), set()
    while waiting:
        file = compendium.PACKAGE.parent / f"{waiting.pop().replace('.', '/')}.py"
        if file not in files and file.is_file():
            files.add(file)
            for home, names in _IMPORT.findall(file.read_text("utf-8")):
                waiting += [home, *(f"{home}.{name}" for name in re.findall(r"\w+", names))]
    return sorted(files)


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
