"""The radiomic scores of one training part, with the out-of-fold values that weigh them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from crlmrad.models.radiomic_score import Ridges, Sets
from crlmrad.models.samples import Array
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import FOLDS
from crlmrad.protocols.sound.folds import dealt, repeats_for
from crlmrad.protocols.sound.preparation import Columns


@dataclass(frozen=True)
class Score:
    """Coefficients by feature set, and the score of the training and the held-out patients.

    A fitted score separates its own patients even on noise. So `inner` comes from fits that left
    each patient out, and its standard deviation is the score's unit.
    """

    beta: Mapping[str, Array]
    inner: Array
    held_out: Array


def fit_scores(
    features: Mapping[str, Columns],
    readings: Mapping[str, Sets],
    patients: Patients,
    seed: int,
    *,
    frozen: bool,
) -> dict[str, Score]:
    """One score for each of `readings`. The `frozen` ones are weighed on repeated inner folds."""
    tables = {name: one.training for name, one in features.items()}
    ridges = Ridges(tables)

    def coefficients(rows: Array) -> dict[Sets, Array]:
        return ridges.coefficients(rows, _target(patients, rows), list(readings.values()))

    inner = {name: np.zeros(len(patients.outcomes)) for name in readings}
    repeats = repeats_for(len(patients.outcomes)) if frozen else 1
    for repeat in range(repeats):
        fold = dealt(patients, FOLDS, [seed, 1, repeat])
        for number in np.unique(fold):
            left, found = fold == number, coefficients(fold != number)
            unseen = {name: x[left] for name, x in tables.items()}
            for name, sets in readings.items():
                inner[name][left] += np.hstack([unseen[s] for s in sets]) @ found[sets] / repeats
    whole, scores = coefficients(np.ones(len(patients.outcomes), dtype=bool)), {}
    for name, sets in readings.items():
        sd = inner[name].std() or 1.0
        ends = np.cumsum([tables[source].shape[1] for source in sets])[:-1]
        beta = dict(zip(sets, np.split(whole[sets] / sd, ends), strict=True))
        held_out = np.sum([features[source].held_out @ beta[source] for source in sets], axis=0)
        scores[name] = Score(beta, inner[name] / sd, held_out)
    return scores


def _target(patients: Patients, rows: Array) -> Array:
    """Observed less expected events, which with times is the martingale residual.

    It is taken within each hospital, or the score would learn to tell the hospitals apart.
    """
    chosen = np.flatnonzero(rows)
    hospital = np.zeros(len(chosen), dtype=np.int64)
    if patients.hospital is not None:
        hospital = pd.factorize(patients.hospital)[0][chosen]
    target = np.empty(len(chosen))
    for own in (hospital == number for number in np.unique(hospital)):
        target[own] = patients.likelihood.rows(chosen[own]).residuals(np.zeros(own.sum()))
    return target
