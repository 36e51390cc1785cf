"""From a table of raw features to the matrix that a model sees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd

from crlmrad.errors import InputError
from crlmrad.models.combat import Harmonisation
from crlmrad.models.predictor import check_finite, damaged
from crlmrad.models.samples import Array

CLIP_QUANTILES = (0.05, 0.95)
MAX_CORRELATION = 0.5
_SMOTE_NEIGHBOURS = 5
_PER_OUTPUT = ("median", "lower", "upper", "mean", "sd")


@dataclass(frozen=True, eq=False)
class Preparation:
    """What was learnt from the training rows: five summary numbers for each of `outputs`.

    All five are in the feature's own units. Clipping and z-scoring commute, so one transform
    serves the orders of both protocols.
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    median: Array
    lower: Array
    upper: Array
    mean: Array
    sd: Array
    harmonisation: Harmonisation | None = None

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

    def transform(self, features: pd.DataFrame, batch: pd.Series | None = None) -> Array:
        """Prepare rows, finding columns by name. `batch` holds a label for each row, in order."""
        if self.harmonisation is None:
            x = feature_matrix(features, self.outputs)
        else:
            # ComBat's priors pool all features, so it needs those that are dropped later too.
            x = self.harmonisation.apply(feature_matrix(features, self.inputs), batch)
            x = x[:, pd.Index(self.inputs).get_indexer(pd.Index(self.outputs))]
        x = np.clip(np.where(np.isnan(x), self.median, x), self.lower, self.upper)
        return np.ascontiguousarray((x - self.mean) / self.sd)

    def to_arrays(self) -> dict[str, Array]:
        """Named arrays that `numpy.savez` stores without pickling."""
        names = ("inputs", "outputs", *_PER_OUTPUT)
        arrays = {name: np.asarray(getattr(self, name)) for name in names}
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


def prepare(
    features: pd.DataFrame,
    outcome: Array,
    *,
    protocol: str,
    reduced: bool,
    smote: bool = False,
    clip: bool = True,
    batch: pd.Series | None = None,
    seed: int,
) -> Prepared:
    """Learn the preparation of `features`. Only SMOTE reads `outcome`, which may hold NaN.

    `paper`: impute, z-score, SMOTE, clip, prune. `sound`: impute, clip, z-score, prune, SMOTE.
    Both drop the features that are empty, or constant once clipped. With `batch`, ComBat comes
    first, since clipping would flatten a scanner that lies far from the others. `clip=False` is
    for sizes, which clipping would tie, and rare 0/1 predictors, which it would erase.
    """
    if protocol not in ("paper", "sound"):
        raise InputError(f"The protocol is 'paper' or 'sound', not '{protocol}'.")
    inputs = tuple(map(str, features.columns))
    x = feature_matrix(features, inputs)
    harmonisation = None
    if batch is not None:
        harmonisation = Harmonisation.fit(x, batch)
        x = harmonisation.apply(x, batch)
    median = _medians(x)
    x = np.where(np.isnan(x), median, x)

    synthetic, synthetic_outcome = np.empty((0, len(inputs))), np.empty(0)
    if protocol == "paper":
        mean, sd = x.mean(axis=0), x.std(axis=0)
        if smote:
            z = (x - mean) / np.where(_varies(x), sd, np.inf)
            synthetic, synthetic_outcome = _smote(z, outcome, seed)
            synthetic = synthetic * sd + mean
    x = np.vstack([x, synthetic])
    lower, upper = _quantiles(x, *CLIP_QUANTILES) if clip else _unbounded(len(inputs))
    x = np.clip(x, lower, upper)
    if protocol == "sound":
        mean, sd = x.mean(axis=0), x.std(axis=0)

    kept = _varies(x)
    if not kept.any():
        raise InputError(
            f"None of these features varies among the {len(features)} training patients"
            f"{', once extreme values are clipped' if clip else ''}: {_listed(inputs)}. "
            "Check that they hold measurements."
        )
    names, pruning = np.array(inputs), None
    if reduced:
        pruning = prune(pd.DataFrame(x[:, kept], columns=names[kept], copy=False))
        pruning = pruning.set_index("feature").reindex(pd.Index(inputs, name="feature"))
        pruning = pruning.assign(kept=pruning["kept"].isin([True])).reset_index()
        kept = pruning["kept"].to_numpy()

    z = (x[:, kept] - mean[kept]) / sd[kept]
    synthetic = z[len(features) :]
    if protocol == "sound" and smote:
        synthetic, synthetic_outcome = _smote(z, outcome, seed)
    summaries = (part[kept] for part in (median, lower, upper, mean, sd))
    preparation = Preparation(
        inputs,
        tuple(names[kept].tolist()),
        **dict(zip(_PER_OUTPUT, summaries, strict=True)),
        harmonisation=harmonisation,
    )
    return Prepared(preparation, synthetic.copy(), synthetic_outcome, pruning)


def prune(features: pd.DataFrame, threshold: float = MAX_CORRELATION) -> pd.DataFrame:
    """R's choice of features of which every pair has |Spearman rho| below `threshold`."""
    from crlmrad import rbridge

    return rbridge.call("prune_features", data=features, threshold=threshold)


def feature_matrix(features: pd.DataFrame, names: Sequence[str]) -> Array:
    """The named columns as floats, with every value that is not finite as NaN."""
    columns = features.columns.astype(str)
    if columns.has_duplicates:
        repeated = columns[columns.duplicated()].tolist()
        raise InputError(f"Feature names must differ, but these repeat: {_listed(repeated)}.")
    positions = columns.get_indexer(pd.Index(names))
    if (positions < 0).any():
        absent = [name for name, position in zip(names, positions, strict=True) if position < 0]
        raise InputError(
            f"The table lacks {len(absent)} of the model's features: {_listed(absent)}. "
            "Extract and name the features as they were in training."
        )
    try:
        x = features.iloc[:, positions].to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Features must be numbers or gaps ({error}).") from error
    return np.where(np.isfinite(x), x, np.nan)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")


def _medians(x: Array) -> Array:
    """Column medians. An empty column gets 0, and is then dropped as constant."""
    return np.nan_to_num(_quantiles(x, 0.5)[0])


def _quantiles(x: Array, *shares: float) -> Array:
    """`np.nanquantile` of each column. One vectorised sort is far quicker than its selections."""
    ordered = np.sort(x.T)
    position = np.outer(shares, (~np.isnan(ordered)).sum(axis=1).clip(min=1) - 1)
    below, above = (
        np.take_along_axis(ordered, index(position).astype(int).T, axis=1).T
        for index in (np.floor, np.ceil)
    )
    return below + (above - below) * (position % 1)


def _unbounded(width: int) -> Array:
    """Limits that clip nothing, yet are finite, as all saved numbers are."""
    return np.outer([-1, 1], np.full(width, np.finfo(float).max))


def _varies(x: Array) -> Array:
    # Z-scoring would blow up differences in the last bits into a feature.
    return np.ptp(x, axis=0) > 1e-12 * np.abs(x).max(axis=0)


def _smote(z: Array, outcome: Array, seed: int) -> tuple[Array, Array]:
    """New rows of the rarer outcome, enough to make the two equally common."""
    from imblearn.over_sampling import SMOTE

    outcome = np.asarray(outcome, dtype=float)
    known = ~np.isnan(outcome)
    labels = outcome[known].astype(int)
    rarer = int(np.bincount(labels, minlength=2).min())
    if rarer < 2:
        raise InputError(
            f"SMOTE needs two patients of each outcome, but a training set has {rarer} of one. "
            "Add patients, or use the sound protocol without SMOTE."
        )
    sampler = SMOTE(k_neighbors=min(_SMOTE_NEIGHBOURS, rarer - 1), random_state=seed)
    rows, balanced = sampler.fit_resample(z[known], labels)
    return rows[len(labels) :], balanced[len(labels) :].astype(float)
