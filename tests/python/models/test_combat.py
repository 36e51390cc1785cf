"""ComBat, against the neuroCombat package and against planted scanner effects."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from crlmrad.errors import InputError
from crlmrad.models.combat import MIN_PATIENTS, Harmonisation

# Rows of the example below as neuroCombat 0.2.12 harmonises them, with its defaults.
NEUROCOMBAT = {
    0: [11.71635, 21.05599, 29.55834, 37.85449],
    9: [11.02383, 20.57496, 30.6518, 40.61947],
    10: [11.11875, 20.77144, 30.5688, 40.95787],
    21: [11.56886, 18.22744, 29.30955, 40.38288],
    22: [11.74438, 20.47984, 27.89537, 37.11495],
    35: [11.4695, 20.98907, 30.20509, 39.5858],
}
TWO_SCANNERS = pd.Series(["GE"] * 30 + ["Siemens"] * 30)


def scanned(seed=0, width=12):
    x = np.random.default_rng(seed).normal(size=(60, width))
    x[30:] = 2 * x[30:] + 3
    return x


def harmonised(x, batch=TWO_SCANNERS):
    return Harmonisation.fit(x, batch).apply(x, batch)


def test_the_values_equal_neurocombats():
    row, column = np.arange(36)[:, None], np.arange(1, 5)
    batch = np.repeat([0, 1, 2], [10, 12, 14])[:, None]
    noise = np.sin(row * row * column + column)
    x = noise * (1 + batch * column / 4) + batch * np.cos(column) + 10 * column
    ours = harmonised(x, pd.Series(batch[:, 0]))
    assert_allclose(ours[list(NEUROCOMBAT)], list(NEUROCOMBAT.values()), atol=1e-4)


@given(st.integers(0, 10_000), st.sampled_from([1, 2, 12]), st.floats(1e-6, 1e6))
def test_a_planted_effect_goes_in_any_unit(seed, width, unit):
    x = scanned(seed, width)
    aligned = harmonised(x)
    assert abs(aligned[:30].mean() - aligned[30:].mean()) < 0.2
    assert aligned[:30].std() == pytest.approx(aligned[30:].std(), rel=0.25)
    assert_allclose(harmonised(x * unit) / unit, aligned, atol=1e-6)


def test_gaps_and_constant_features_stay_as_they_are():
    x = scanned()
    x[:, 0], x[:, 1], x[:30, 2], x[::7, 3] = 0.1, np.nan, np.nan, np.nan
    aligned = harmonised(x)
    assert_array_equal(np.isnan(aligned), np.isnan(x))
    assert_array_equal(aligned[:, 0], x[:, 0])


def test_one_patient_of_a_known_scanner_is_aligned_as_in_training():
    fitted = Harmonisation.fit(scanned(), TWO_SCANNERS)
    assert_allclose(fitted.apply(scanned()[-1:], TWO_SCANNERS[-1:]), harmonised(scanned())[-1:])


def test_a_new_hospital_is_aligned_from_the_minimum_on_and_refused_below():
    fitted = Harmonisation.fit(scanned(), TWO_SCANNERS)
    x, batch = 5 * scanned(1)[:MIN_PATIENTS] - 40, pd.Series(["Bari"] * MIN_PATIENTS)
    z = (fitted.apply(x, batch) - fitted.mean) / fitted.sd
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.15)
    with pytest.raises(InputError, match=r"'Bari'.*at least 20 .*there are 19"):
        fitted.apply(x[1:], batch[1:])
    with pytest.raises(InputError, match="needs a scanner"):
        fitted.apply(x, None)


def test_a_rare_or_declared_scanner_is_left_unadjusted():
    labels = ["rare"] * 3 + TWO_SCANNERS.tolist()[3:]
    batch = pd.Series(pd.Categorical(labels, ["GE", "Siemens", "rare", "unseen"]))
    x = scanned()[:2]
    assert_allclose(
        Harmonisation.fit(scanned(), batch).apply(
            x, pd.Series(["rare", "unseen"], dtype=batch.dtype)
        ),
        x,
    )


def test_a_hospital_that_is_left_out_is_aligned_as_a_new_one():
    x, batch = scanned(), TWO_SCANNERS.astype("category")
    own = (batch == "GE").to_numpy()
    aligned = Harmonisation.fit(x[own], batch[own]).apply(x, batch)
    apart = [np.abs(one[own].mean(axis=0) - one[~own].mean(axis=0)).mean() for one in (x, aligned)]
    assert apart[1] < apart[0] / 3
