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
# What must remain when a hospital is left out.
_LEAST_SHARE = 1 / 3
_LEAST_EVENTS = 10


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
    """Fold numbers from 1, as (repeats, patients). Hospitals are the folds, if they can be."""
    if discovery.hospital is not None and not why_not_by_hospital(discovery):
        return pd.factorize(discovery.hospital, sort=True)[0][None] + 1
    repeats = repeats_for(len(discovery.outcomes))
    return np.array([dealt(discovery, FOLDS, [seed, 0, repeat]) for repeat in range(repeats)])


def why_not_by_hospital(discovery: Patients) -> str | None:
    """What keeps several hospitals from being the folds. A fit to a remnant judges no model."""
    if (hospital := discovery.hospital) is None:
        return None
    outcomes = discovery.outcomes
    events = outcomes["event" if discovery.has_times else "outcome"] == 1
    rests = [hospital != name for name in hospital.unique()]
    if any(rest.mean() < _LEAST_SHARE for rest in rests):
        return "one hospital has over two thirds of the patients"
    if any(rest[events].sum() < _LEAST_EVENTS for rest in rests):
        return f"leaving one out would leave fewer than {_LEAST_EVENTS} events"
    if discovery.has_times and hospital[outcomes["time"] >= discovery.horizon].nunique() == 1:
        return "only one hospital followed patients to the horizon"
    return None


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
