"""The genetic algorithm and Bayesian optimisation, on functions whose maximum is known."""

import random

import numpy as np
import pytest
from deap import tools
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.models import registry
from crlmrad.models.neural.bayesian import BayesianOptimisation
from crlmrad.models.neural.genetic import GeneticAlgorithm

PEAK = np.array([0.2, 0.7, 0.9])


def closeness(point):
    return -float(np.square(np.asarray(point) - PEAK).sum())


def points_tried(strategy, function=closeness, seed=0):
    points = []

    def score(point):
        points.append(list(point))
        return function(point)

    strategy.maximise(score, len(PEAK), seed)
    return np.array(points)


@pytest.mark.parametrize("strategy", [GeneticAlgorithm(30, 10), BayesianOptimisation(20, 6)])
def test_the_search_closes_in_on_the_maximum(strategy):
    points = points_tried(strategy)
    assert len(points) == strategy.candidates
    # A random point is 0.7 away on average.
    distance = np.linalg.norm(points - PEAK, axis=1)
    assert distance.min() < 0.08
    assert np.median(distance[-8:]) < 0.3


@given(st.integers(0, 2**32), st.sampled_from([-1, 1]))
def test_genes_stay_in_bounds_when_the_maximum_is_at_a_corner(seed, sign):
    points = points_tried(GeneticAlgorithm(8, 8), lambda point: sign * sum(point), seed)
    assert ((points >= 0) & (points <= 1)).all()


def test_the_fittest_so_far_is_among_every_generations_parents(monkeypatch):
    rng, scores, select, gaps = np.random.default_rng(0), [], tools.selTournament, []

    def noise(_):
        scores.append(rng.random())
        return scores[-1]

    def watched(population, *arguments):
        assert len(population) == 6
        gaps.append(max(scores) - max(one.fitness.values[0] for one in population))
        return select(population, *arguments)

    monkeypatch.setattr(tools, "selTournament", watched)
    points_tried(GeneticAlgorithm(6, 12), noise)
    assert gaps == [0] * 12


@pytest.mark.parametrize("strategy", [GeneticAlgorithm(6, 3), BayesianOptimisation(5, 3)])
def test_the_global_generators_are_neither_read_nor_moved(strategy):
    runs = []
    for state in (1, 2):
        random.seed(state)
        np.random.seed(state)
        runs.append(points_tried(strategy))
        assert random.random() == random.Random(state).random()
        assert np.random.random() == np.random.RandomState(state).random()
    np.testing.assert_array_equal(*runs)
    assert not np.array_equal(runs[0], points_tried(strategy, seed=1))


def test_bayesian_optimisation_survives_scores_that_never_differ():
    assert len(points_tried(BayesianOptimisation(6, 3), lambda _: 0.5)) == 6


def test_the_paper_budget_is_the_published_search():
    space = registry.family("mlp_ga").space("paper")
    assert "population 30, generations 10, crossover 0.8, mutation 0.2" in space.strategy
    assert space.ranges == {
        "units_1": "64 to 623",
        "units_2": "8 to 15",
        "dropout_1": "0.1 to 0.5",
        "dropout_2": "0.1 to 0.5",
        "learning_rate": "1e-05 to 0.001",
        "max_epochs": "200",
    }
    penalty = {"l2": "0.0001 to 0.01 (log scale)"}
    assert registry.family("mlp_bayes").space("paper").ranges == space.ranges | penalty
