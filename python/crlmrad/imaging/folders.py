"""Users' folders."""

import os
from collections.abc import Iterator
from pathlib import Path


def files_under(path: Path) -> Iterator[Path]:
    """Every regular file, in a fixed order, following links to folders once."""
    if path.is_file():
        yield path
    visited = set()
    for folder, subfolders, names in os.walk(path, followlinks=True):
        if (real := Path(folder).resolve()) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders.sort()
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))
