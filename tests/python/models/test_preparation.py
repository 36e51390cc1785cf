"""The preparation, against scikit-learn's steps taken in each protocol's order."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTE
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from crlmrad.errors import InputError
from crlmrad.models.preparation import Preparation
from crlmrad.protocols.paper import training as paper
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.sound import preparation as sound

OUTCOME = (np.arange(41) % 3 == 0).astype(float)
SCANNER = pd.Series(["a", "b"] * 20 + ["a"])


def table(seed=0, rows=41):
    """Skewed features on unlike scales, with gaps. Each odd one nearly repeats the one before."""
    rng = np.random.default_rng(seed)
    x = np.exp(np.repeat(rng.normal(size=(rows, 4)), 2, axis=1) + rng.normal(size=(rows, 8)) / 10)
    x[rng.random(x.shape) < 0.05] = np.nan
    return pd.DataFrame(x * 10.0 ** np.arange(-4, 4)).add_prefix("wavelet-f")


def prepared(
    features,
    protocol="sound",
    reduced=False,
    outcome=OUTCOME,
    smote=False,
    batch=None,
    source="lmax",
):
    patients = Patients("", {source: features}, pd.DataFrame({"outcome": outcome}), batch=batch)
    if protocol == "paper":
        return paper.prepare(patients, reduced, seed=1)
    return sound.prepare(patients, source, reduced=reduced, smote_seed=1 if smote else None)


@given(st.integers(0, 10_000))
def test_sound_imputes_clips_and_then_scales(seed):
    train, new = table(seed), table(seed + 1)
    imputer = SimpleImputer(strategy="median").fit(train)
    limits = np.percentile(imputer.transform(train), [5, 95], axis=0)
    scaler = StandardScaler().fit(imputer.transform(train).clip(*limits))
    expected = scaler.transform(imputer.transform(new).clip(*limits))
    assert_allclose(prepared(train).preparation.transform(new), expected, atol=1e-9)


def test_paper_scales_and_oversamples_before_it_clips():
    train, new = table(), table(1)
    imputer = SimpleImputer(strategy="median").fit(train)
    scaler = StandardScaler().fit(imputer.transform(train))
    z, labels = SMOTE(random_state=1).fit_resample(
        scaler.transform(imputer.transform(train)), OUTCOME
    )
    limits = np.percentile(z, [5, 95], axis=0)
    ours = prepared(train, "paper", smote=True)
    expected = scaler.transform(imputer.transform(new)).clip(*limits)
    assert_allclose(ours.preparation.transform(new), expected, atol=1e-9)
    assert_allclose(ours.synthetic_x, z[41:].clip(*limits), atol=1e-9)
    assert_array_equal(ours.synthetic_outcome, labels[41:])


def test_sound_oversamples_last_and_only_from_labelled_patients():
    outcome = np.where(np.arange(41) < 5, np.nan, OUTCOME)
    plain = prepared(table(), reduced=True).preparation.transform(table())
    ours = prepared(table(), reduced=True, outcome=outcome, smote=True)
    expected, _ = SMOTE(random_state=1).fit_resample(plain[5:], OUTCOME[5:])
    assert_array_equal(ours.preparation.transform(table()), plain)
    assert_allclose(ours.synthetic_x, expected[36:])


@given(st.integers(0, 10_000))
def test_pruning_keeps_the_first_of_each_correlated_group(seed):
    features = table(seed)
    full = prepared(features).preparation.transform(features)
    rho = pd.DataFrame(full, columns=features.columns).corr("spearman").abs()
    kept = []
    for name in features:
        if (rho.loc[name, kept] < 0.5).all():
            kept.append(name)
    assert list(prepared(features, reduced=True).preparation.outputs) == kept


@pytest.mark.parametrize("protocol", ["sound", "paper"])
def test_empty_and_constant_features_are_dropped_and_one_is_enough(protocol):
    features = (
        table().iloc[:, :1].assign(empty=np.nan, flat=0.1, rare=np.eye(41)[1] - np.eye(41)[2])
    )
    ours = prepared(features, protocol, reduced=True, smote=protocol == "paper")
    assert ours.preparation.outputs == ("wavelet-f0",)
    assert ours.pruning["kept"].tolist() == [True, False, False, False]
    assert ours.pruning["displaced_by"].isna().all()


@pytest.mark.parametrize(
    ("protocol", "source"), [("sound", "lmax"), ("sound", "clinical"), ("paper", "clinical")]
)
def test_a_rare_flag_or_predictor_is_not_clipped_away(protocol, source):
    features = pd.DataFrame({"rare": np.eye(41)[0]})
    ours = prepared(features, protocol, source=source).preparation.transform(features)
    assert_allclose(ours, StandardScaler().fit_transform(features))


def test_a_size_enters_as_its_logarithm_and_zero_as_the_smallest_size():
    size = pd.DataFrame({"size": np.arange(1.0, 42)})
    step = Preparation.from_arrays(prepared(size, source="size").preparation.to_arrays())
    assert_allclose(step.transform(size), StandardScaler().fit_transform(np.log(size)))
    assert step.transform(size * 0)[0] == step.transform(size)[0]
    assert step.transform(-size)[0] == step.transform(size)[20]
    assert prepared(size - 1, source="size").preparation.zero == [1]
    assert not prepared(size - 2, source="size").preparation.logged


def test_columns_are_found_by_name_and_infinity_is_a_gap():
    preparation = prepared(table()).preparation
    untidy = table().iloc[:, ::-1].fillna(np.inf).assign(note="text")
    assert_array_equal(preparation.transform(untidy), preparation.transform(table()))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: prepared(table().notna() * 0.0), "None of these features varies"),
        (lambda: prepared(table().assign(note="text")), "must be numbers"),
        (lambda: prepared(table().iloc[:, [0, 0]]), "repeat: wavelet-f0"),
        (lambda: prepared(table(), outcome=np.eye(41)[0], smote=True), "SMOTE needs two"),
        (lambda: prepared(table()).preparation.transform(table().iloc[:, 1:]), "wavelet-f0"),
    ],
)
def test_unusable_tables_are_refused(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


@pytest.mark.parametrize("batch", [None, SCANNER])
def test_saved_arrays_repeat_the_transform_and_hold_no_patients_row(batch):
    features = table().fillna(1.0)
    preparation = prepared(features, batch=batch).preparation
    arrays = preparation.to_arrays()
    loaded = Preparation.from_arrays(arrays)
    assert_array_equal(loaded.transform(features, batch), preparation.transform(features, batch))

    assert all(41 not in array.shape and not array.dtype.hasobject for array in arrays.values())
    numbers = np.vstack([array for array in arrays.values() if array.dtype.kind == "f"])
    for rows in (features.to_numpy(), preparation.transform(features, batch)):
        assert not np.isclose(numbers[:, None], rows, atol=0).all(axis=2).any()


def test_damaged_arrays_are_refused():
    arrays = prepared(table(), batch=SCANNER).preparation.to_arrays()
    narrower = {name: array[..., 1:] for name, array in arrays.items() if "combat." in name}
    damages = [
        {"sd": 0 * arrays["sd"]},
        {"lower": arrays["upper"] + 1},
        {"combat.spread": 0 * arrays["combat.spread"]},
        narrower | {"combat.batches": arrays["combat.batches"]},
        *({name: array[1:]} for name, array in arrays.items()),
        *({name: array * np.nan} for name, array in arrays.items() if array.dtype.kind == "f"),
    ]
    incomplete = [{key: arrays[key] for key in arrays if key != name} for name in arrays]
    for damaged in [*(arrays | damage for damage in damages), *incomplete]:
        with pytest.raises(InputError, match="damaged"):
            Preparation.from_arrays(damaged)
