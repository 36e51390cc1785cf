"""Searches, calibration, and tables at the edge of what can be fitted."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sksurv.metrics import concordance_index_censored

from crlmrad.errors import InputError
from crlmrad.models.calibration import logistic_calibration
from crlmrad.models.registry import family
from crlmrad.models.samples import Fold, Sample
from crlmrad.models.search import Between, auc, draw
from crlmrad.models.survival import cox_calibration
from models.examples import FAMILIES, PARAMETERS, folds, sample

seeds = st.integers(0, 10_000)


def tuned(name, train, splits=None):
    search = family(name).search(splits or folds(train), "quick", 1)
    return search, family(name).fit(search.best, train, 1)


@pytest.mark.parametrize("name", FAMILIES)
def test_a_search_finds_the_signal_and_reports_its_folds_c_index(name):
    train, new = sample(120, horizon=1.0), sample(400, seed=1, horizon=1.0).labelled()
    search, model = tuned(name, train)
    assert roc_auc_score(new.outcome, model.risk(new.x)) > 0.8
    assert model.risk(new.x).mean() == pytest.approx(new.outcome.mean(), abs=0.1)

    tests = [fold.test for fold in folds(train)]
    pairs = zip(tests, search.predictors, strict=True)
    score = np.mean(
        [
            concordance_index_censored(t.event == 1, t.time, one.risk(t.x), tied_tol=0)[0]
            for t, one in pairs
        ]
    )
    # Cox's search ranks the log hazards, of which the highest all round to a risk of 1.
    close = pytest.approx(score, abs=0.002 if name == "cox_net" else 1e-9)
    assert max(candidate.score for candidate in search.candidates) == close
    assert len(search.candidates) == family(name).space("quick").candidates


@pytest.mark.parametrize("name", FAMILIES)
def test_folds_may_differ_in_width_down_to_one_feature(name):
    def first(part, width):
        return replace(part, x=part.x[:, :width])

    splits = [
        Fold(first(fold.train, width), first(fold.test, width))
        for fold, width in zip(folds(sample()), (1, 3, 6), strict=True)
    ]
    train = first(sample(), 1)
    assert auc(train.outcome, tuned(name, train, splits)[1].risk(train.x)) > 0.8


@pytest.mark.filterwarnings("ignore:all coefficients are zero")
@pytest.mark.parametrize("width", [1, 80])
@pytest.mark.parametrize("name", FAMILIES)
def test_a_constant_table_gives_everyone_about_the_event_rate(name, width):
    train = replace(sample(), x=np.full((60, width), 0.1))
    search, model = tuned(name, train)
    assert {candidate.score for candidate in search.candidates} == {0.5}
    assert_allclose(model.risk(train.x), train.outcome.mean(), atol=0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["lda", "logit", "naive_bayes", "cox_net"])
@given(seed=seeds, rows=st.integers(12, 40), width=st.sampled_from([1, 2, 30, 300]))
def test_tiny_separable_tables_with_tied_times_give_risks(name, seed, rows, width):
    x = sample(rows, width, seed).x.round(1)
    order = np.argsort(np.argsort(-x[:, 0]))
    event = (order < rows // 2).astype(float)
    train = Sample(x, event, (order // (1 + seed % 3)).astype(float), event)
    risk = tuned(name, train)[1].risk(x)
    assert ((risk >= 0) & (risk <= 1)).all()
    assert auc(event, risk) > 0.7


@pytest.mark.parametrize("name", FAMILIES)
def test_the_same_seed_gives_the_same_model(name):
    first, second = (family(name).fit(PARAMETERS[name], sample(), 7) for _ in range(2))
    assert_array_equal(first.risk(sample().x), second.risk(sample().x))


@pytest.mark.parametrize(("name", "learns_from_them"), [("logit", False), ("cox_net", True)])
def test_only_time_to_event_models_learn_from_patients_censored_early(name, learns_from_them):
    train = sample(horizon=1.5)
    risks = [
        family(name).fit(PARAMETERS[name], rows, 1).risk(train.x)
        for rows in (train, train.labelled())
    ]
    assert np.allclose(*risks) != learns_from_them


def test_survival_trees_do_not_grow_with_a_large_cohort():
    forest = family("survival_forest").fit(PARAMETERS["survival_forest"], sample(2000), 1)
    assert len(forest.value) / len(forest.roots) < 2 * 500 / 4


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("logit", {"outcome": np.ones(60)}, "same outcome"),
        ("cox_net", {"time": None, "event": None}, "need follow-up times"),
        ("survival_forest", {"event": np.zeros(60)}, "has an event"),
        ("svm", {}, "no model called 'svm'"),
    ],
)
def test_what_cannot_be_fitted_is_refused(name, change, message):
    with pytest.raises(InputError, match=message):
        family(name).fit(PARAMETERS.get(name, {}), replace(sample(), **change), 1)


def test_calibration_recovers_a_known_slope_and_intercept():
    rng = np.random.default_rng(0)
    score = 5 * rng.normal(size=4000)
    outcome = (rng.random(4000) < expit(0.3 * score - 1)).astype(float)
    time = rng.exponential(np.exp(1 - 0.3 * score))
    held_out = Sample(np.empty((4000, 0)), outcome, time, np.ones(4000), horizon=1.0)
    assert logistic_calibration(score, held_out) == pytest.approx((0.3, -1), rel=0.1)
    assert cox_calibration(score, held_out) == pytest.approx((0.3, -1), rel=0.1)


@given(seeds, st.floats(1e-3, 1e3))
def test_calibration_never_reverses_a_ranking(seed, scale):
    held_out = sample(30, 1, seed)
    assert logistic_calibration(-scale * held_out.x[:, 0], held_out)[0] > 0


@given(seeds)
def test_auc_equals_scikit_learns_with_ties_and_unlabelled_rows(seed):
    whole = sample(seed=seed, horizon=1.0)
    known = whole.labelled()
    expected = roc_auc_score(known.outcome, known.x[:, 0].round())
    assert auc(whole.outcome, whole.x[:, 0].round()) == pytest.approx(expected)


@given(seeds, st.integers(1, 12))
def test_draws_put_one_candidate_in_each_part_of_a_range(seed, count):
    values = sorted(each["a"] for each in draw({"a": Between(0, 1)}, count, seed))
    assert_allclose(values, (np.arange(count) + 0.5) / count, atol=0.5 / count + 1e-3)
