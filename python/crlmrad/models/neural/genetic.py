"""A genetic algorithm on the unit cube, from DEAP's operators."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from deap import algorithms, base, tools

CROSSOVER, MUTATION, TOURNAMENT = 0.8, 0.2, 3
# How close children stay to their parents; low values explore.
_CROWDING = 5.0


class _Fitness(base.Fitness):
    weights = (1.0,)


class _Individual(list[float]):
    def __init__(self, genes: Sequence[float] = ()) -> None:
        super().__init__(genes)
        self.fitness = _Fitness()


@dataclass(frozen=True)
class GeneticAlgorithm:
    """A random population and `generations` of offspring. The fittest so far always survives."""

    population: int
    generations: int
    library = "TensorFlow, DEAP"

    @property
    def candidates(self) -> int:
        """How many points are scored, repeats included."""
        return self.population * (self.generations + 1)

    def __str__(self) -> str:
        return (
            f"genetic algorithm (population {self.population}, generations {self.generations}, "
            f"crossover {CROSSOVER}, mutation {MUTATION})"
        )

    def maximise(self, score: Callable[[Sequence[float]], float], size: int, seed: int) -> None:
        """Call `score` on `candidates` points of `size` coordinates, seeking the highest."""
        rng = np.random.default_rng(seed)
        toolbox = base.Toolbox()
        bounded = {"eta": _CROWDING, "low": 0.0, "up": 1.0}
        toolbox.register("mate", tools.cxSimulatedBinaryBounded, **bounded)
        toolbox.register("mutate", tools.mutPolynomialBounded, indpb=0.5, **bounded)
        fitness = attrgetter("fitness")

        def scored(individuals: list[_Individual]) -> list[_Individual]:
            for individual in individuals:
                individual.fitness.values = (score(individual),)
            return individuals

        population = scored([_Individual(g) for g in rng.random((self.population, size)).tolist()])
        for _ in range(self.generations):
            with _seeded(int(rng.integers(2**63))):
                parents = tools.selTournament(population, self.population, TOURNAMENT)
                offspring = algorithms.varAnd(parents, toolbox, CROSSOVER, MUTATION)
            elite = max(population, key=fitness)
            population = sorted([elite, *scored(offspring)], key=fitness)[1:]


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """DEAP draws from the global generator: borrow it, and put it back as it was."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)
