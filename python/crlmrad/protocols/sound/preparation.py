"""The order in which `sound` prepares a training fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from crlmrad.models.preparation import Preparation, Prepared
from crlmrad.models.preparation_steps import Training
from crlmrad.models.risk_model import is_feature_set
from crlmrad.models.samples import Array
from crlmrad.protocols.patients import Patients


def prepare_features(
    features: pd.DataFrame, batch: pd.Series | None, *, reduced: bool, in_fold: bool = False
) -> Training:
    """Harmonise, impute, clip, z-score, drop constants, prune.

    A few rare mutations may all be constant `in_fold`. They are then zeros, and get no weight.
    """
    rows = Training.imputed(features, batch).clipped(sparing_flags=True).standardised()
    if in_fold and not np.ptp(rows.x, axis=0).any():
        return rows
    return rows.varying().pruned() if reduced else rows.varying()


def prepare(
    patients: Patients,
    source: str,
    *,
    reduced: bool = False,
    smote_seed: int | None = None,
    in_fold: bool = False,
) -> Prepared:
    """Learn the preparation of one input table. With `smote_seed`, features are oversampled last.

    Sizes and clinical predictors are not clipped, which would tie the largest lesions. Sizes and
    counts are skewed, so they enter as logarithms. A lesion that has shrunk to nothing must not
    change that for everyone: its size counts as the smallest that was measured.
    """
    table = patients.inputs[source]
    if not is_feature_set(source):
        logged = source != "clinical" and bool(((table.min() >= 0) & (table.max() > 0)).all())
        return Training.imputed(table, logged=logged).standardised().finished()
    rows = prepare_features(table, patients.batch, reduced=reduced, in_fold=in_fold)
    return (
        rows if smote_seed is None else rows.oversampled(patients.outcome, smote_seed)
    ).finished()


@dataclass(frozen=True)
class Columns:
    """One input table, prepared: the rows of the `training` and of the `held_out` patients."""

    preparation: Preparation
    training: Array
    held_out: Array
    pruning: pd.DataFrame | None

    def without(self, names: Sequence[str]) -> Self:
        """The same, less the columns called `names`."""
        kept = ~np.isin(self.preparation.outputs, names)
        return type(self)(
            self.preparation.only(kept), self.training[:, kept], self.held_out[:, kept], None
        )


def prepared_columns(
    discovery: Patients, patients: Patients, training: Array, source: str, reduced: bool
) -> Columns:
    """`source` as prepared by `patients`, who are those that `training` flags in `discovery`."""
    prepared = prepare(patients, source, reduced=reduced, in_fold=not training.all())
    x = prepared.preparation.transform(discovery.inputs[source], discovery.batch)
    return Columns(prepared.preparation, x[training], x[~training], prepared.pruning)
