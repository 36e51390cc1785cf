"""Large arrays that several tasks take reach local workers once, as files that they map.

Otherwise a table of 200 MB would be copied through a pipe for every fold and every model.
"""

import mmap
import pickle
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

_LARGE_BYTES = 1 << 20
# Even for one task: on its way through the pipe, an array is copied twice on each side.
_HUGE_BYTES = 1 << 25


@dataclass(frozen=True)
class Parcel:
    """A pickle, and the files that hold the arrays left out of it."""

    content: bytes
    arrays: tuple[Path, ...]

    def open(self) -> Any:
        """The value. A task that writes to an array changes only its own copy."""
        return pickle.loads(self.content, buffers=map(_mapped, self.arrays))


class SharedArrays:
    """Packs values, none of which may change until `clear`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Holding a buffer keeps its address from being given to another.
        self._seen: dict[tuple[int, int], pickle.PickleBuffer] = {}
        self._files: dict[tuple[int, int], Path] = {}

    def pack(self, value: Any) -> Parcel:
        arrays = []

        def inside(buffer: pickle.PickleBuffer) -> bool:
            raw = buffer.raw()
            if raw.nbytes < _LARGE_BYTES:
                return True
            place = np.frombuffer(raw, np.uint8).ctypes.data, raw.nbytes
            if place not in self._seen:
                self._seen[place] = buffer
                if raw.nbytes < _HUGE_BYTES:
                    return True
            if place not in self._files:
                self._files[place] = self._folder / f"{secrets.token_hex(8)}.partial"
                self._files[place].write_bytes(raw)
            arrays.append(self._files[place])
            return False

        content = cloudpickle.dumps(value, protocol=5, buffer_callback=inside)
        return Parcel(content, tuple(arrays))

    def clear(self) -> None:
        for file in self._files.values():
            file.unlink(missing_ok=True)
        self._seen, self._files = {}, {}


def _mapped(file: Path) -> mmap.mmap:
    with file.open("rb") as stream:
        return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY)
