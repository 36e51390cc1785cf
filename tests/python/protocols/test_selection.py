import numpy as np
import pytest

from crlmrad.protocols.sound.selection import Contest, simplest_within_one_error


@pytest.mark.parametrize(
    ("auc", "winner"),
    [
        ([0.66, 0.67, 0.68, 0.70], 0),
        ([0.60, 0.67, 0.68, 0.70], 2),
        ([0.60, 0.62, 0.64, 0.70], 3),
    ],
)
def test_the_best_of_the_simplest_step_within_one_error_wins(auc, winner):
    step = np.array([0, 1, 1, 4])
    assert simplest_within_one_error(np.array([auc]), np.full((4, 4), 0.05), step) == winner


def test_a_model_that_may_not_be_chosen_neither_wins_nor_sets_the_bar():
    outcome = np.tile([0.0, 1.0], 100)
    noise = np.random.default_rng(0).normal(size=(200, 3))
    contest = Contest.of(outcome, noise + np.outer(outcome, [0.8, 0.9, 5]), seed=0)
    assert contest.winner(np.array([0, 1, 2]), np.array([True, True, True])) == 2
    assert contest.winner(np.array([0, 1, 2]), np.array([True, True, False])) == 0


def test_the_luckiest_of_many_useless_models_seldom_displaces_a_useless_baseline():
    outcome, everyone = np.tile([0.0, 1.0], 60), np.ones(41, dtype=bool)
    step = np.array([0, *[1] * 40])
    contests = [
        Contest.of(outcome, np.random.default_rng(seed).random((120, 41)), seed)
        for seed in range(20)
    ]
    # The best of 40 normal draws lies 2.16 standard errors up, and one error here is 0.053.
    luck = np.mean([contest.luck(step, everyone) for contest in contests], axis=0)
    assert luck[0] < 0.002
    assert luck[1] == pytest.approx(2.16 * 0.053, abs=0.025)
    assert np.mean([contest.winner(step, everyone) == 0 for contest in contests]) >= 0.75


def test_the_correction_removes_the_luck_of_the_best_of_many_useless_models():
    outcome, everyone = np.tile([0.0, 1.0], 60), np.ones(25, dtype=bool)
    naive, corrected = [], []
    for seed in range(12):
        contest = Contest.of(outcome, np.random.default_rng(seed).random((120, 25)), seed)
        naive.append(contest.auc.max())
        corrected.append(contest.corrected_auc(np.zeros(25), everyone)[0])
    assert np.mean(naive) > 0.58
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.025)
