"""A task's result as cache entries. A large file that several results hold is stored once."""

import hashlib
import io
import pickle
from dataclasses import dataclass
from typing import Any

from crlmrad.tasks.cache import Cache

_LARGE_BYTES = 100_000


@dataclass(frozen=True)
class Packed:
    """A pickle, and by key the large `bytes` that were left out of it."""

    content: bytes
    pieces: dict[str, bytes]

    def store(self, cache: Cache, key: str) -> None:
        for name, piece in self.pieces.items():
            cache.put(name, piece)
        cache.put(key, self.content)


@dataclass(frozen=True)
class Loaded:
    """A result, and the keys of all entries that it came from."""

    value: Any
    keys: list[str]


def packed(value: Any) -> Packed:
    pieces, stream = {}, io.BytesIO()

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: Any) -> str | None:
            if type(part) is not bytes or len(part) < _LARGE_BYTES:
                return None
            name = f"piece-{hashlib.sha256(part).hexdigest()}"
            pieces[name] = part
            return name

    Pickler(stream, protocol=5).dump(value)
    return Packed(stream.getvalue(), pieces)


def loaded(cache: Cache, key: str) -> Loaded | None:
    """The result under `key`, or None unless all of it is there."""
    keys = []

    def entry(name: str) -> bytes:
        if (content := cache.get(name)) is None:
            raise _AbsentError
        keys.append(name)
        return content

    class Unpickler(pickle.Unpickler):
        persistent_load = staticmethod(entry)

    try:
        return Loaded(Unpickler(io.BytesIO(entry(key))).load(), keys)
    except _AbsentError:
        return None


class _AbsentError(Exception):
    pass
