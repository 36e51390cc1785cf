"""Digests that depend on what a value holds, and not on where or how it is stored.

A hash of a pickle would not do: it changes with an array's memory order, a frame's blocks and
which strings happen to be one object, all of which differ between fresh and cached values.
"""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import partial
from pathlib import Path
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

_SCALARS = (type(None), bool, int, float, complex, str, bytes, range, Enum, type(pd.NA))
_VALUES_AT_ONCE = 1 << 16


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's content."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


class Digests:
    """Digests values, each object once, so none may change while this is in use."""

    def __init__(self) -> None:
        # Holding the object keeps its id from being given to another.
        self._known: dict[int, tuple[object, str]] = {}

    def of(self, value: Any) -> str:
        """The digest of `value`. A path stands for its file's content."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, _SCALARS):
            return hashlib.sha256(repr(value).encode()).hexdigest()
        if id(value) not in self._known:
            digest = hashlib.sha256(type(value).__name__.encode())
            for part in _parts(value):
                digest.update(part if isinstance(part, memoryview) else self.of(part).encode())
            self._known[id(value)] = (value, digest.hexdigest())
        return self._known[id(value)][1]


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield from _array_parts(value)
    elif isinstance(value, pd.DataFrame):
        yield from (value.index, value.columns, [str(dtype) for dtype in value.dtypes])
        if all(dtype == np.float64 for dtype in value.dtypes):
            # A frame stores its columns one after another, so this order needs no copy.
            yield from _array_parts(value.to_numpy().T)
        else:
            yield from (column for _, column in value.items())
    elif isinstance(value, pd.Series):
        yield from (value.name, value.index, str(value.dtype))
        yield from _array_parts(value.to_numpy())
    elif isinstance(value, pd.Index):
        yield from (list(value.names), value.tolist())
    elif isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, list | tuple):
        # Thousands of column names are far quicker in one piece.
        plain = all(type(item) is str for item in value)
        yield from [memoryview(repr(value).encode())] if plain else value
    elif isinstance(value, set | frozenset):
        yield from sorted(value, key=repr)
    elif isinstance(value, Path):
        yield file_digest(value)
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, type | FunctionType | BuiltinFunctionType):
        if "<" in value.__qualname__:
            raise TypeError(f"A task cannot take {value.__qualname__}: define it in a module.")
        yield from (value.__module__, value.__qualname__)
    elif dataclasses.is_dataclass(value):
        yield from ((field.name, getattr(value, field.name)) for field in dataclasses.fields(value))
    elif hasattr(value, "__dict__"):
        yield vars(value)
    else:
        yield value.__reduce__()[:3]


def _array_parts(array: np.ndarray) -> Iterator[Any]:
    yield from (array.dtype.str, array.shape)
    if array.dtype == object:
        yield array.ravel().tolist()
        return
    values = array.ravel()
    for start in range(0, values.size, _VALUES_AT_ONCE):
        part = values[start : start + _VALUES_AT_ONCE]
        if part.dtype.kind == "f" and (gaps := np.isnan(part)).any():
            part = np.where(gaps, np.nan, part)  # 0/0 and np.nan differ in their sign bit
        yield part.view(np.uint8).data
