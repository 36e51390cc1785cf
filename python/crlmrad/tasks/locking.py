"""One command at a time in a folder."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from crlmrad.errors import InputError

# What a cluster's file system may answer when it is asked for a lock.
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def alone(file: Path, refusal: str) -> Iterator[None]:
    """Hold the lock `file`, or raise `refusal` at once if another process does."""
    try:
        lock = _acquired(file)
    except Timeout:
        raise InputError(refusal) from None
    try:
        yield
    finally:
        lock.release()


def _acquired(file: Path) -> BaseFileLock:
    lock: BaseFileLock = FileLock(file, fallback_to_soft=False)
    try:
        lock.acquire(timeout=0)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        lock = SoftFileLock(f"{file}.owner")
        lock.acquire(timeout=0)
    return lock
