"""Users' folders, and the zip files in them."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from zipfile import ZipFile

from crlmrad.errors import InputError
from crlmrad.imaging.limits import MAX_ZIPPED_BYTES, refuse_above


@dataclass(frozen=True, slots=True)
class Stored:
    """A file, or the `member` of a zip file, which is read in place."""

    path: Path
    member: str = ""

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name if self.member else self.path.name

    def open(self) -> BinaryIO:
        if not self.member:
            return self.path.open("rb")
        return io.BufferedReader(_archive(self.path).open(self.member))  # type: ignore[type-var]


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


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def contents(file: Path) -> list[Stored]:
    """The members of a zip file; of any other file, the file itself."""
    if not is_zip(file):
        return [Stored(file)]
    members = [member for member in _archive(file).infolist() if not member.is_dir()]
    if any(member.flag_bits & 1 for member in members):
        raise InputError("It is locked with a password. Unpack it.")
    refuse_above(
        max((m.file_size for m in members), default=0), MAX_ZIPPED_BYTES, "bytes in a file"
    )
    return [Stored(file, name) for name in sorted(member.filename for member in members)]


def _archive(path: Path) -> ZipFile:
    state = path.stat()
    return _opened(path, (state.st_mtime_ns, state.st_size, os.getpid()))


@lru_cache(maxsize=2)
def _opened(path: Path, state: tuple[int, ...]) -> ZipFile:
    """Kept open, since listing an archive again for each slice would take quadratic time."""
    return ZipFile(path)
