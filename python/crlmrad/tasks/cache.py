"""Finished work, one file a task, named by the digest of everything that decided it."""

import hashlib
import hmac
import os
import re
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

# NumPy first: in a conda environment it loads that environment's C++ library, whereas pyarrow's
# wheel would load the system's, which can be too old for SciPy.
import numpy  # noqa: F401
import pyarrow

from crlmrad.tasks.signing import user_secret

_SIGNATURE_BYTES = hashlib.sha256().digest_size
_LENGTH_BYTES = 8
_DIGEST_NAME = re.compile(r"(run-|piece-)?[0-9a-f]{64}")
# The coarsest file-system clock in use. Two changes within one tick can leave the same stamp.
CLOCK_TICK_NS = 2_000_000_000


def file_stamp(path: Path) -> tuple[int, ...]:
    """What changes with a file's content, ending in the time of change that `touch` cannot set.

    It is empty for a file that is not there.
    """
    try:
        stat = path.stat()
    except OSError:
        return ()
    return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def write_atomically(path: Path, content: bytes) -> None:
    """Give `path` all of `content`, or leave it as it was."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@dataclass(frozen=True)
class Cache:
    """A folder of compressed, signed entries.

    One that another user wrote, or that a power cut has damaged, counts as absent.
    """

    folder: Path
    secret: bytes = field(default_factory=user_secret, repr=False)

    def get(self, key: str) -> bytes | None:
        try:
            entry = memoryview((self.folder / key).read_bytes())
        except FileNotFoundError, PermissionError:
            return None
        signature, body = entry[:_SIGNATURE_BYTES], entry[_SIGNATURE_BYTES:]
        if not hmac.compare_digest(signature, self._signature(key, body)):
            return None
        length = int.from_bytes(body[:_LENGTH_BYTES])
        return pyarrow.decompress(body[_LENGTH_BYTES:], length, "zstd", asbytes=True)

    def put(self, key: str, content: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        body = len(content).to_bytes(_LENGTH_BYTES) + pyarrow.compress(content, "zstd", True)
        write_atomically(self.folder / key, self._signature(key, body) + body)

    def keep_only(self, keys: Container[str]) -> None:
        """Delete the other entries that are named by a digest."""
        for file in self.folder.iterdir():
            if _DIGEST_NAME.fullmatch(file.name) and file.name not in keys:
                file.unlink(missing_ok=True)

    def _signature(self, key: str, body: bytes | memoryview) -> bytes:
        signed = hmac.new(self.secret, f"{key}\n".encode(), "sha256")
        signed.update(body)
        return signed.digest()
