"""`run.json` travels with a paper, so it must not say where files lay on someone's machine."""

import os
import re
from pathlib import Path
from typing import Any

from crlmrad.imaging.privacy import listed_name

_NESTED_PATH = re.compile(r"~?/[^/\s][^/]*/.+")
_KINDS = {".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods", ".yml", ".yaml", ".md", ".bib", ".csl"}


def without_paths(value: Any) -> Any:
    """A record in which each absolute path has become as much of its file's name as is safe."""
    if isinstance(value, dict):
        return {key: without_paths(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [without_paths(part) for part in value]
    if not isinstance(value, str):
        return value
    home = os.path.expanduser("~").rstrip("/")  # noqa: PTH111
    if value == home:
        return "~"
    # A label such as "/mL" is no path.
    if _NESTED_PATH.fullmatch(value) or (value[:1] == "/" != value and os.path.lexists(value)):
        path = Path(value)
        kind = path.suffix if path.suffix.lower() in _KINDS else ""
        return listed_name(Path(path.name.removesuffix(kind))) + kind
    return value.replace(f"{home}/", "~/") if home else value
