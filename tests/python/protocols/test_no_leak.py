"""Nothing that is held out reaches a fit, for any model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from crlmrad.models.registry import MODELS
from crlmrad.protocols.plan import Effort, Plan, in_turn
from crlmrad.protocols.sound.controls import out_of_fold_estimate
from crlmrad.protocols.sound.families import family_keys, search_families
from crlmrad.protocols.sound.fixed import fit_part, fixed_keys
from crlmrad.protocols.sound.folds import Split
from crlmrad.results.key import Key
from protocols.synthetic import censored, synthetic

EFFORT = Effort("quick", smote=True)


def fits_without_the_first_sixteen(patients):
    plan, folds = Plan("e", ("lmax",), (True,), "all", EFFORT), 1 + (np.arange(80) >= 16)[None]
    split, keys = Split(0, 1), family_keys(plan, patients)
    fits = dict(fit_part(fixed_keys(plan, patients), patients, split.training(folds), 1).fitted)
    clinical = fits[Key("sound", "e", "none", False, "clinical")]
    searches = search_families([patients], keys, folds, [split], EFFORT, in_turn, "")
    return fits | {key: searches.fitted(key, split, clinical) for key in keys}


def test_a_held_out_risk_depends_on_no_held_out_outcome_and_no_other_held_out_patient():
    patients, _ = censored("d", 80, 2)
    scanners = pd.Series(["a", "b"] * 40, patients.outcomes.index, dtype="category")
    patients = replace(patients, batch=scanners)
    inputs = {name: table.copy() for name, table in patients.inputs.items()}
    for table in inputs.values():
        table.iloc[1:16] *= 100
    outcomes = patients.outcomes.copy()
    outcomes.iloc[:16] = outcomes.iloc[16:32].to_numpy()
    first = fits_without_the_first_sixteen(patients)
    second = fits_without_the_first_sixteen(replace(patients, inputs=inputs, outcomes=outcomes))
    assert {key.model for key in first} == set(MODELS)
    for key, one in first.items():
        other = second[key]
        assert (one.threshold, one.cut) == (other.threshold, other.cut), key
        assert one.held_out_risk[0] == other.held_out_risk[0], key
    assert any((one.held_out_risk != second[key].held_out_risk).any() for key, one in first.items())


@pytest.mark.parametrize("model", ["radiomic", "logit", "random_forest", "mlp_sklearn"])
def test_shuffled_outcomes_give_chance_even_with_smote(model):
    # Rare events and many features: where oversampling before the split would give above 0.9.
    patients = synthetic("d", 160, 1, features=40, rate=0.25).shuffled(5).untimed()
    key = Key("sound", "e", "all" if model == "radiomic" else "lmax", False, model)
    # Two and a half standard errors of a useless model's AUC on 40 against 120.
    assert out_of_fold_estimate(key, patients, EFFORT) == pytest.approx(0.5, abs=0.135)
