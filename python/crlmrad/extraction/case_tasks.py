"""Tasks on one patient's images, cached by the content of the files and not by their names."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from crlmrad.errors import InputError
from crlmrad.imaging.cases import Case
from crlmrad.tasks.cache import CLOCK_TICK_NS, Cache, file_stamp
from crlmrad.tasks.digests import Digests, file_digest
from crlmrad.tasks.runner import Runner

T = TypeVar("T")

_INDEX = "file-digests"
_READERS = 4


def map_cases(
    runner: Runner, label: str, function: Callable[..., T], cases: Sequence[Case], *settings: Any
) -> list[T]:
    """`[function(case, *settings) for case in cases]`, through `runner`."""
    return runner.map(
        label,
        function,
        [(case, *settings) for case in cases],
        code=("imaging", "features"),
        identities=[(digest, *settings) for digest in case_digests(cases, runner.cache)],
        names=[f"patient {case.patient}" for case in cases],
    )


def case_digests(cases: Sequence[Case], cache: Cache) -> list[str]:
    """A digest of all that decides each case's regions."""
    content = _file_digests({file: case for case in cases for file in case.files}, cache)
    return [
        Digests().of((case.patient, case.recipe, [content[file] for file in case.files]))
        for case in cases
    ]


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


def _file_digests(files: dict[Path, Case], cache: Cache) -> dict[Path, str]:
    """A file is read again only if its stamp has changed."""
    known: dict[str, str] = json.loads(cache.get(_INDEX) or b"{}")
    before, now = len(known), time.time_ns()

    def digest(file: Path) -> tuple[Path, str]:
        stamp = file_stamp(file)
        state = Digests().of(repr((file, stamp)))
        with reading_files_of(files[file]):
            result = known.get(state) or file_digest(file)
        if stamp and now - stamp[-1] > CLOCK_TICK_NS:
            known[state] = result
        return file, result

    with ThreadPoolExecutor(_READERS) as readers:
        digests = dict(readers.map(digest, files))
    if len(known) > before:
        cache.put(_INDEX, json.dumps(known).encode())
    return digests
