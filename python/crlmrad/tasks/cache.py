"""Finished work, one file a task, named by the digest of everything that decided it."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

_CHECKSUM_BYTES = hashlib.sha256().digest_size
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
    """A folder of checksummed entries. One that a power cut has damaged counts as absent."""

    folder: Path

    def get(self, key: str) -> bytes | None:
        try:
            entry = (self.folder / key).read_bytes()
        except FileNotFoundError:
            return None
        checksum, content = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
        return content if hashlib.sha256(content).digest() == checksum else None

    def put(self, key: str, content: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / key, hashlib.sha256(content).digest() + content)
