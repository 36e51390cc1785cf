"""Bayesian optimisation on the unit cube, by scikit-optimize."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class BayesianOptimisation:
    """`initial` random points, then each time the point of highest expected improvement."""

    candidates: int
    initial: int
    library = "TensorFlow, scikit-optimize"

    def __str__(self) -> str:
        return (
            "Bayesian optimisation (Gaussian process, expected improvement, "
            f"{self.initial} random starts)"
        )

    def maximise(self, score: Callable[[Sequence[float]], float], size: int, seed: int) -> None:
        """Call `score` on `candidates` points of `size` coordinates, seeking the highest."""
        from sklearn.exceptions import ConvergenceWarning
        from skopt import Optimizer
        from skopt.utils import cook_estimator

        rng = np.random.RandomState(np.random.MT19937(seed))
        cube = [(0.0, 1.0)] * size
        # By default the kernel is fitted three times and three acquisition functions are each
        # climbed five times, which takes longer than training the networks.
        process = cook_estimator("GP", cube, n_restarts_optimizer=0, random_state=rng)
        optimiser = Optimizer(
            cube,
            process,
            n_initial_points=self.initial,
            acq_func="EI",
            acq_optimizer="sampling",
            acq_optimizer_kwargs={"n_points": 2000},
            model_queue_size=1,
            random_state=rng,
        )
        for remaining in reversed(range(self.candidates)):
            point = optimiser.ask()
            loss = -score(point)
            with warnings.catch_warnings():
                # A parameter that does not matter drives its length scale to the bound.
                warnings.simplefilter("ignore", ConvergenceWarning)
                optimiser.tell(point, loss, fit=remaining > 0)
