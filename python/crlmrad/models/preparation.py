"""From a table of raw features to the matrix that a model sees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd

from crlmrad.errors import InputError
from crlmrad.messages import listed
from crlmrad.models.combat import Harmonisation
from crlmrad.models.predictor import check_finite, damaged
from crlmrad.models.samples import Array

CLIP_QUANTILES = (0.05, 0.95)
MAX_CORRELATION = 0.5
_PER_OUTPUT = ("median", "lower", "upper", "mean", "sd")


@dataclass(frozen=True, eq=False)
class Preparation:
    """What was learnt from the training rows: five summary numbers for each of `outputs`.

    All five are in the feature's own units. Clipping and z-scoring commute, so one transform serves
    the orders of both protocols. With `zero`, they are logarithms instead: a value of zero is first
    raised to its column's entry there, and a negative one is a gap.
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    median: Array
    lower: Array
    upper: Array
    mean: Array
    sd: Array
    harmonisation: Harmonisation | None = None
    zero: Array | None = None

    @property
    def logged(self) -> bool:
        """Whether the values enter as their logarithms."""
        return self.zero is not None

    def __post_init__(self) -> None:
        for name in _PER_OUTPUT:
            check_finite(name, getattr(self, name))
            if getattr(self, name).shape != (len(self.outputs),):
                raise ValueError(f"'{name}' is not one number for each feature")
        if (self.sd <= 0).any() or (self.lower > self.upper).any():
            raise ValueError("a feature has no spread")
        harmonised = len(self.inputs if self.harmonisation is None else self.harmonisation.mean)
        if not set(self.outputs) <= set(self.inputs) or harmonised != len(self.inputs):
            raise ValueError("the prepared features do not match the raw ones")

    def raw(self, features: pd.DataFrame) -> Array:
        """The values of `outputs` as given, ready for any logarithm, with NaN for gaps."""
        x = feature_matrix(features, self.outputs)
        return x if self.zero is None else np.select([x > 0, x == 0], [x, self.zero], np.nan)

    def transform(self, features: pd.DataFrame, batch: pd.Series | None = None) -> Array:
        """Prepare rows, finding columns by name. `batch` holds a label for each row, in order."""
        if self.harmonisation is None:
            x = np.log(self.raw(features)) if self.logged else self.raw(features)
        else:
            # ComBat's priors pool all features, so it needs those that are dropped later too.
            x = self.harmonisation.apply(feature_matrix(features, self.inputs), batch)
            x = x[:, pd.Index(self.inputs).get_indexer(pd.Index(self.outputs))]
        # In place: `x` is a copy by now, and may be hundreds of megabytes.
        np.copyto(x, self.median, where=np.isnan(x))
        np.clip(x, self.lower, self.upper, out=x)
        x -= self.mean
        x /= self.sd
        return np.ascontiguousarray(x)

    def only(self, kept: Array) -> Self:
        """The same preparation, for the outputs that `kept` flags."""
        summaries = {name: getattr(self, name)[kept] for name in _PER_OUTPUT}
        zero = None if self.zero is None else self.zero[kept]
        return replace(self, zero=zero, outputs=tuple(compress(self.outputs, kept)), **summaries)

    def to_arrays(self) -> dict[str, Array]:
        """Named arrays that `numpy.savez` stores without pickling."""
        names = ("inputs", "outputs", *_PER_OUTPUT)
        arrays = {name: np.asarray(getattr(self, name)) for name in names}
        if self.zero is not None:
            arrays["zero"] = self.zero
        if self.harmonisation is not None:
            arrays |= {f"combat.{name}": part for name, part in vars(self.harmonisation).items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        """Rebuild the preparation that `to_arrays` flattened."""
        try:
            harmonisation = None
            if any(name.startswith("combat.") for name in arrays):
                parts = (arrays[f"combat.{field.name}"] for field in fields(Harmonisation))
                harmonisation = Harmonisation(*parts)
            return cls(
                tuple(arrays["inputs"].tolist()),
                tuple(arrays["outputs"].tolist()),
                **{name: arrays[name] for name in _PER_OUTPUT},
                harmonisation=harmonisation,
                zero=arrays.get("zero"),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(error) from error


@dataclass(frozen=True, eq=False)
class Prepared:
    """A fitted preparation, SMOTE's rows (prepared; there may be none) and the pruning record.

    `pruning` has a row for each raw feature. One that is neither kept nor displaced was constant.
    """

    preparation: Preparation
    synthetic_x: Array
    synthetic_outcome: Array
    pruning: pd.DataFrame | None


def prune(features: pd.DataFrame, threshold: float = MAX_CORRELATION) -> pd.DataFrame:
    """R's choice of features of which every pair has |Spearman rho| below `threshold`."""
    from crlmrad import rbridge

    return rbridge.call("prune_features", data=features, threshold=threshold)


def feature_matrix(features: pd.DataFrame, names: Sequence[str]) -> Array:
    """The named columns as floats, with every value that is not finite as NaN."""
    if list(names) != features.columns.tolist() or features.columns.has_duplicates:
        features = features.iloc[:, _positions(features, names)]
    try:
        x = features.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Features must be numbers or gaps ({error}).") from error
    return np.where(np.isfinite(x), x, np.nan)


def _positions(features: pd.DataFrame, names: Sequence[str]) -> Array:
    columns = features.columns.astype(str)
    if columns.has_duplicates:
        repeated = columns[columns.duplicated()].tolist()
        raise InputError(f"Feature names must differ, but these repeat: {listed(repeated, 5)}.")
    positions = columns.get_indexer(pd.Index(names))
    if (positions < 0).any():
        absent = [name for name, position in zip(names, positions, strict=True) if position < 0]
        raise InputError(
            f"The table lacks {len(absent)} of the model's features: {listed(absent, 5)}. "
            "Extract and name the features as they were in training."
        )
    return positions
