"""Tasks on one patient's images, cached by the content of the files and not by their names."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from crlmrad.errors import InputError
from crlmrad.imaging.cases import Case
from crlmrad.tasks.cache import CLOCK_TICK_NS, Cache, file_stamp
from crlmrad.tasks.digests import Digests, file_digest
from crlmrad.tasks.runner import Runner

_INDEX = "file-digests"
_READERS = 4


@dataclass(frozen=True)
class _Content:
    """A file's digest, and the stamp that vouches for it: none if the file was still new."""

    digest: str
    stamp: tuple[int, ...] | None


def map_cases[T](
    runner: Runner,
    label: str,
    function: Callable[..., T],
    cases: Sequence[Case],
    *settings: Any,
    unkeyed: tuple = (),
    memory_gb: float | None = None,
) -> list[T]:
    """`[function(case, *settings, *unkeyed) for case in cases]`, through `runner`.

    `unkeyed` holds what cannot change a result, so the cache ignores it.
    """
    contents = _contents(cases, runner.cache)
    return runner.map(
        label,
        partial(_on_unchanged_files, function),
        [(case, held, *settings, *unkeyed) for case, held in zip(cases, contents, strict=True)],
        code=("imaging", "features"),
        identities=[(digest, *settings) for digest in map(_digest, cases, contents, strict=True)],
        names=[f"patient {case.patient}" for case in cases],
        memory_gb=memory_gb,
    )


def case_digests(cases: Sequence[Case], cache: Cache) -> list[str]:
    """A digest of all that decides each case's regions."""
    return list(map(_digest, cases, _contents(cases, cache), strict=True))


@contextmanager
def reading_files_of(case: Case) -> Iterator[None]:
    """Report a file that cannot be read by its patient's id, since its path may hold their name."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{case.patient}: an image file cannot be read ({error.strerror}). Check that the "
            "images are still in place, and that every worker can reach them."
        ) from None


def _digest(case: Case, contents: Sequence[_Content]) -> str:
    return Digests().of((case.patient, case.recipe, [content.digest for content in contents]))


def _on_unchanged_files[T](
    function: Callable[..., T], case: Case, contents: Sequence[_Content], *settings: Any
) -> T:
    """The result is cached under digests that were taken earlier, so they must still hold."""
    stamps = [file_stamp(file) for file in case.files]
    result = function(case, *settings)
    with reading_files_of(case):
        for file, stamp, content in zip(case.files, stamps, contents, strict=True):
            same = stamp == content.stamp or file_digest(file) == content.digest
            if not same or file_stamp(file) != stamp:
                raise InputError(
                    f"{case.patient}: a scan or mask changed during the run. Run the command "
                    "again once the file is saved; the other patients' work is kept."
                )
    return result


def _contents(cases: Sequence[Case], cache: Cache) -> list[list[_Content]]:
    """Of each case's files. A file is read again only if its stamp has changed."""
    owners = {file: case for case in cases for file in case.files}
    # By file, so that each edit replaces its entry.
    known: dict[str, list[str]] = json.loads(cache.get(_INDEX) or b"{}")
    before, now = dict(known), time.time_ns()

    def content(file: Path) -> _Content:
        stamp, name = file_stamp(file), Digests().of(str(file))
        state, digest = known.get(name, ("", ""))
        if state != repr(stamp):
            with reading_files_of(owners[file]):
                digest = file_digest(file)
        if not stamp or now - stamp[-1] <= CLOCK_TICK_NS:
            return _Content(digest, None)
        known[name] = [repr(stamp), digest]
        return _Content(digest, stamp)

    with ThreadPoolExecutor(_READERS) as readers:
        contents = dict(zip(owners, readers.map(content, owners), strict=True))
    if known != before:
        cache.put(_INDEX, json.dumps(known).encode())
    return [[contents[file] for file in case.files] for case in cases]
