"""Which of a folder's results must be kept when new ones take their place."""

import os
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from crlmrad.tasks.digests import Digests


def origin_of(study_file: Path, title: str, out: Path) -> str:
    """What tells one study from another. It survives moving the study and its results together."""
    return Digests().of((os.path.relpath(study_file.resolve(), out.resolve()), title))


def worth_keeping(old: Mapping[str, Any], new: Mapping[str, Any]) -> tuple[list[str], str]:
    """The files of the manifest `old` that `new` must not destroy, and what to call them.

    A study's tables can be made again from its file. Its frozen models may already have been
    published or applied, so those that an edit changes are kept too, with their settings.
    """
    files = old.get("files", {})
    if old.get("command") == "run" and old.get("origin") != new["origin"]:
        return list(files), "The results of another study, or of an earlier release,"
    models = [name for name in files if name.startswith("models/")]
    if any(new["files"].get(name) != files[name] for name in models):
        return [*models, "run.json"], "The frozen models have changed. The earlier ones"
    return [], ""


def first_free(out: Path, kind: str, name: str = "") -> str:
    """`kind/N/name` for the first N at which `out` has no such file or folder."""
    places = (Path(kind, str(number), name) for number in count(1))
    return next(place for place in places if not (out / place).exists()).as_posix()
