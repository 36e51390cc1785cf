"""What every neural family promises."""

import os
import pickle
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier

from crlmrad.models import registry
from crlmrad.models.neural import graph, mlp
from crlmrad.models.neural.genetic import GeneticAlgorithm
from crlmrad.models.neural.sklearn_mlp import fit_sklearn_mlp
from crlmrad.models.neural.stopping import split_for_stopping
from crlmrad.models.predictor import from_arrays, to_arrays
from crlmrad.models.samples import Fold, Sample
from crlmrad.models.search import auc

each_family = pytest.mark.parametrize(
    "name", ["tabnet", "mlp_sklearn", "mlp_ga", "mlp_bayes", "clinical_mlp"]
)
MLP = {
    "units_1": 300,
    "units_2": 10,
    "dropout_1": 0.2,
    "dropout_2": 0.2,
    "learning_rate": 1e-3,
    "max_epochs": 3,
}


@each_family
def test_a_search_finds_the_signal_and_reports_its_winner(name, planted, folds_of):
    sample, new, family = planted(200, 4), planted(300, 4, 1), registry.family(name)
    folds = folds_of(sample)
    search = family.search(folds, "quick", 0)
    assert len(search.candidates) == family.space("quick").candidates
    winner = max(search.candidates, key=lambda candidate: candidate.score)
    scores = [
        roc_auc_score(fold.test.outcome, predictor.risk(fold.test.x))
        for fold, predictor in zip(folds, search.predictors, strict=True)
    ]
    assert (search.best, np.mean(scores)) == (winner.parameters, pytest.approx(winner.score))

    fitted = family.fit(search.best, sample, 0)
    assert auc(new.outcome, fitted.risk(new.x)) > 0.9
    np.testing.assert_array_equal(from_arrays(to_arrays(fitted)).risk(new.x), fitted.risk(new.x))


@each_family
def test_a_fit_does_not_depend_on_what_ran_before(name, planted, folds_of):
    family, sample = registry.family(name), planted(50, 5)
    folds = folds_of(sample)[:1]
    first = family.search(folds, "quick", 7)
    family.fit(first.best, planted(45, 9, 1), 8)
    for reseed in (random.seed, np.random.seed, torch.manual_seed):
        reseed(99)
    second = family.search(folds, "quick", 7)
    assert first.candidates == second.candidates
    np.testing.assert_array_equal(*(s.predictors[0].risk(sample.x) for s in (first, second)))


def test_a_fresh_process_with_other_threads_fits_the_same_network(planted):
    sample = planted(90, 1246)
    script = (
        "import pickle, sys; from crlmrad.models.neural.mlp import fit_mlp; "
        "pickle.dump(fit_mlp(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)"
    )
    fresh = subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps((MLP, sample, 1)),
        env=os.environ | {"TF_NUM_INTRAOP_THREADS": "4"},
        stdout=subprocess.PIPE,
        check=True,
    )
    ours, theirs = mlp.fit_mlp(MLP, sample, 1)[0], pickle.loads(fresh.stdout)[0]
    np.testing.assert_array_equal(ours.kernels[0], theirs.kernels[0])


def test_a_process_that_started_tensorflow_itself_is_warned():
    script = "import tensorflow as tf; tf.ones(1); import crlmrad.models.neural.graph"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "set_intra_op_parallelism_threads(1) before using TensorFlow" in run.stderr


@each_family
@pytest.mark.parametrize("stop_on_test", [False, True])
def test_the_test_fold_shapes_the_fit_only_if_asked(name, stop_on_test, planted):
    train, test = planted(60, 4), planted(30, 4, 1)
    family = registry.family(name)
    # With one candidate, the test rows cannot matter through the choice of a winner.
    if isinstance(family, mlp.TunedMlp):
        family = replace(family, strategies={"quick": GeneticAlgorithm(1, 0)})
    else:
        family = replace(family, budgets={"quick": (1, 20)})
    risks = [
        family.search([Fold(train, rows, stop_on_test)], "quick", 1).predictors[0].risk(train.x)
        for rows in (test, Sample(2 * test.x, 1 - test.outcome))
    ]
    assert np.array_equal(*risks) != stop_on_test


@each_family
def test_few_rows_one_feature_and_censored_patients_still_fit(name, planted):
    outcome = np.array([1, 0, 0, 0, np.nan, 0, np.nan])
    rows = Sample(planted(7, 1).x, outcome)
    (predictor,) = registry.family(name).search([Fold(rows, rows)], "quick", 0).predictors
    risk = predictor.risk(rows.x)
    assert risk.shape == (7,)
    assert ((risk >= 0) & (risk <= 1)).all()


@given(st.integers(2, 40), st.integers(2, 40), st.integers(0, 5), st.integers(0, 100))
def test_the_stopping_split_parts_the_labelled_rows_by_outcome(events, others, censored, seed):
    outcome = np.repeat([1, 0, np.nan], [events, others, censored])
    learn, watch = split_for_stopping(Sample(np.arange(len(outcome))[:, None], outcome), seed)
    assert sorted([*learn.x[:, 0], *watch.x[:, 0]]) == list(range(events + others))
    assert set(learn.outcome) == set(watch.outcome) == {0, 1}
    assert abs(watch.outcome.sum() - events / 5) < 1


def test_fits_and_epochs_are_those_that_ran(planted, folds_of, monkeypatch):
    ran = {"load": 0, "epoch": 0}
    for method in ran:

        def counted(*arguments, method=method, real=getattr(graph.EpochGraph, method)):  # noqa: B008
            ran[method] += 1
            return real(*arguments)

        monkeypatch.setattr(graph.EpochGraph, method, counted)
    family = mlp.TunedMlp(mlp.RANGES, {"quick": GeneticAlgorithm(4, 3)})
    candidates = family.search(folds_of(planted(40, 30, strength=0)), "quick", 0).candidates
    assert len(candidates) == 16
    assert ran == {
        "load": sum(candidate.fits for candidate in candidates),
        "epoch": sum(candidate.epochs for candidate in candidates),
    }
    distinct = {tuple(candidate.parameters.values()) for candidate in candidates}
    assert ran["load"] == 2 * len(distinct) < 32


def test_an_ensemble_has_a_different_network_for_each_fold(planted, folds_of):
    sample = planted(100, 4)
    folds = folds_of(sample, 5, stop_on_test=True)
    members = registry.family("mlp_ga").members(MLP | {"max_epochs": 20}, folds, 0)
    risks = np.array([member.risk(sample.x) for member in members])
    assert len(np.unique(risks, axis=0)) == 5
    assert auc(sample.outcome, risks.mean(axis=0)) > 0.9


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learns_mlp_is_its_own_fit(planted):
    # One batch an epoch, so that the order of the rows does not matter.
    rows = planted(60, 6)
    parameters = {"units": 16, "layers": 2, "alpha": 0.1, "learning_rate": 3e-3, "max_epochs": 15}
    network, epochs = fit_sklearn_mlp(parameters, rows, rows, seed=4)
    state = np.random.RandomState(np.random.MT19937(4))
    model = MLPClassifier(
        (16, 16), alpha=0.1, learning_rate_init=3e-3, max_iter=epochs, random_state=state
    ).fit(rows.x, rows.outcome)
    np.testing.assert_allclose(network.risk(rows.x), model.predict_proba(rows.x)[:, 1], atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_the_clinical_model_has_two_neurons_and_ranks_like_logistic_regression(seed, planted):
    sample, new = planted(160, 3, seed, strength=(-1) ** seed), planted(1000, 3, 9, (-1) ** seed)
    family = registry.family("clinical_mlp")
    network = family.fit(family.search([Fold(sample, sample)], "quick", seed).best, sample, seed)
    assert [kernel.shape for kernel in network.kernels] == [(3, 2), (2, 1)]
    logistic = LogisticRegression().fit(sample.x, sample.outcome).decision_function(new.x)
    assert auc(new.outcome, network.risk(new.x)) > auc(new.outcome, logistic) - 0.04
