"""How discovery is cut into folds, the same for every model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from crlmrad.models.samples import Array
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import FOLDS

MAX_REPEATS = 10
# Repeats average away the luck of one split, of which a large cohort has little.
_RISKS_WANTED = 3000


@dataclass(frozen=True)
class Split:
    """One fit of the cross-validation. Fold 0 holds nobody out, and gives the frozen model."""

    repeat: int
    fold: int

    def training(self, folds: Array) -> Array:
        """Flags the patients that it learns from, given the (repeats, patients) fold numbers."""
        return folds[self.repeat] != self.fold


WHOLE = Split(0, 0)


def repeats_for(patients: int) -> int:
    """How often the cross-validation is repeated."""
    return int(np.clip(_RISKS_WANTED // patients, 1, MAX_REPEATS))


def outer_folds(discovery: Patients, seed: int) -> Array:
    """Fold numbers from 1, as (repeats, patients). Several hospitals are each a fold."""
    if discovery.hospital is not None:
        return pd.factorize(discovery.hospital, sort=True)[0][None] + 1
    repeats = repeats_for(len(discovery.outcomes))
    return np.array([dealt(discovery, FOLDS, [seed, 0, repeat]) for repeat in range(repeats)])


def splits_of(folds: Array) -> list[Split]:
    """Every outer split, repeat by repeat."""
    return [Split(at, int(fold)) for at, row in enumerate(folds) for fold in np.unique(row)]


def dealt(patients: Patients, folds: int, seed: list[int]) -> Array:
    """A fold number from 1 for each patient, with each kind of outcome dealt evenly."""
    strata = patients.outcomes[["outcome", "competing", "event"]].fillna(-1).to_numpy()
    chance = np.random.default_rng(seed).permutation(len(strata))
    fold = np.empty(len(strata), dtype=int)
    fold[np.lexsort([chance, *strata.T])] = np.arange(len(strata)) % folds + 1
    return fold
