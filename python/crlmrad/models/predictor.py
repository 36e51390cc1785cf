"""Fitted models as plain arrays: saving one needs no pickle, and loading one runs no code."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import Field, dataclass, fields
from importlib import import_module
from typing import Any

import numpy as np

from crlmrad.errors import InputError
from crlmrad.models.samples import Array

# A saved model can name these classes and no others.
_MODULE_OF_KIND = {
    "Additive": "crlmrad.models.additive",
    "Trees": "crlmrad.models.trees",
    "Vote": "crlmrad.models.combine",
    "Stack": "crlmrad.models.combine",
    "Network": "crlmrad.models.neural.predictors",
    "TabNetPredictor": "crlmrad.models.neural.predictors",
}


@dataclass(frozen=True, eq=False)
class Predictor(ABC):
    """A fitted model.

    Subclasses are frozen dataclasses whose fields are arrays, numbers, text, None, predictors, or
    tuples of these. A `ValueError` from `__post_init__` marks saved arrays as damaged.
    """

    @abstractmethod
    def risk(self, x: Array) -> Array:
        """The probability of the event for each row of `x`, which is (rows, features)."""


def to_arrays(predictor: Predictor) -> dict[str, Array]:
    """Flatten a predictor into named arrays that `numpy.savez` stores without pickling."""
    return _flatten(predictor, "model")


def from_arrays(arrays: Mapping[str, Array]) -> Predictor:
    """Rebuild the predictor that `to_arrays` flattened."""
    try:
        predictor = _rebuild(arrays, "model")
        if not isinstance(predictor, Predictor):
            raise ValueError("it holds no predictor")
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise damaged(error) from error
    return predictor


def damaged(cause: Exception) -> InputError:
    """The error for saved arrays that do not fit together."""
    detail = f"{cause} is missing" if isinstance(cause, KeyError) else cause
    return InputError(
        f"The saved model is damaged ({detail}). Copy its folder again, or rerun the study."
    )


def check_finite(name: str, array: Array) -> None:
    """Raise a `ValueError` unless a saved array holds only finite numbers."""
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise ValueError(f"{name} does not hold finite numbers")


def _flatten(value: Any, name: str) -> dict[str, Array]:
    parts: dict[str, Any] = {}
    if isinstance(value, Predictor):
        kind = type(value).__name__
        if kind not in _MODULE_OF_KIND:
            raise TypeError(f"{kind} is not among the predictors that can be saved.")
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
    elif isinstance(value, tuple):
        kind = "tuple"
        parts = {"length": len(value)} | {str(i): part for i, part in enumerate(value)}
    elif value is None:
        kind = "none"
    elif np.asarray(value).dtype.hasobject:
        raise TypeError(f"{name} cannot be saved without pickling.")
    else:
        return {name: np.asarray(value)}
    arrays = {f"{name}:kind": np.asarray(kind)}
    for key, part in parts.items():
        arrays |= _flatten(part, f"{name}.{key}")
    return arrays


def _rebuild(arrays: Mapping[str, Array], name: str) -> Any:
    if f"{name}:kind" not in arrays:
        array = arrays[name]
        check_finite(name, array)
        return array.item() if array.ndim == 0 else array
    kind = str(arrays[f"{name}:kind"])
    if kind == "none":
        return None
    if kind == "tuple":
        length = _rebuild(arrays, f"{name}.length")
        return tuple(_rebuild(arrays, f"{name}.{i}") for i in range(length))
    if kind not in _MODULE_OF_KIND:
        raise ValueError(f"{kind!r} is not a known kind of model")
    cls = getattr(import_module(_MODULE_OF_KIND[kind]), kind)
    return cls(**{field.name: _field(arrays, name, field) for field in fields(cls)})


def _field(arrays: Mapping[str, Array], owner: str, field: Field[Any]) -> Any:
    name = f"{owner}.{field.name}"
    value = str(arrays[name]) if field.type is str else _rebuild(arrays, name)
    if field.type in (int, float, float | None) and np.ndim(value):
        raise ValueError(f"{name} is not a single number")
    return value
