"""The neural model families, and how wide each one searches at each budget."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from crlmrad.models.neural import clinical, mlp, sklearn_mlp
from crlmrad.models.neural.bayesian import BayesianOptimisation
from crlmrad.models.neural.genetic import GeneticAlgorithm
from crlmrad.models.neural.stopping import split_for_stopping
from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Fold, Sample
from crlmrad.models.search import (
    Between,
    OneOf,
    Parameters,
    Ranges,
    Search,
    SearchSpace,
    randomised_search,
)
from crlmrad.tasks.progress import advance


@dataclass(frozen=True)
class RandomisedNetwork:
    """A network that is tuned by randomised search.

    `train` takes the parameters, the rows to learn from, the rows to watch and a seed. `budgets`
    gives the number of candidates and the most epochs.
    """

    library: str
    train: Callable[[Parameters, Sample, Sample, int], tuple[Predictor, int]]
    ranges: Ranges
    budgets: Mapping[str, tuple[int, int]]

    def search(self, folds: Sequence[Fold], budget: str, seed: int) -> Search:
        """Find the parameters of highest mean AUC."""
        count = self.budgets[budget][0]

        def fit(parameters: Parameters, fold: Fold) -> tuple[Predictor, int]:
            fitted = self.train(parameters, *split_for_stopping(fold, seed), seed)
            advance(1 / (count * len(folds)))
            return fitted

        return randomised_search(self._ranges(budget), count, fit, folds, seed)

    def fit(self, parameters: Parameters, train: Sample, seed: int) -> Predictor:
        """One network, stopped early on a split of `train`."""
        return self.train(parameters, *split_for_stopping(train, seed), seed)[0]

    def space(self, budget: str) -> SearchSpace:
        """Describe the search."""
        count = self.budgets[budget][0]
        ranges = {name: str(span) for name, span in self._ranges(budget).items()}
        strategy = "randomised search" if count > 1 else "fixed settings"
        return SearchSpace(self.library, strategy, count, ranges)

    def _ranges(self, budget: str) -> Ranges:
        return {**self.ranges, "max_epochs": OneOf((self.budgets[budget][1],))}


def _fit_tabnet(
    parameters: Parameters, learn: Sample, watch: Sample, seed: int
) -> tuple[Predictor, int]:
    # Importing torch takes seconds, which only a study with TabNet should pay.
    from crlmrad.models.neural.tabnet import fit_tabnet

    return fit_tabnet(parameters, learn, watch, seed)


TABNET = RandomisedNetwork(
    "pytorch-tabnet",
    _fit_tabnet,
    {
        "width": Between(8, 16, integer=True),
        "steps": OneOf((1, 2, 3)),
        "gamma": Between(1, 2),
        "lambda_sparse": Between(1e-5, 1e-2, log=True),
        "learning_rate": Between(0.02, 0.1, log=True),
    },
    {"quick": (2, 30), "standard": (5, 100), "paper": (20, 200)},
)
MLP_SKLEARN = RandomisedNetwork(
    "scikit-learn",
    sklearn_mlp.fit_sklearn_mlp,
    sklearn_mlp.RANGES,
    {"quick": (2, 30), "standard": (10, 200), "paper": (30, 200)},
)
MLP_GA = mlp.TunedMlp(
    mlp.RANGES,
    {
        "quick": GeneticAlgorithm(population=3, generations=1),
        "standard": GeneticAlgorithm(population=6, generations=2),
        "paper": GeneticAlgorithm(population=30, generations=10),
    },
)
MLP_BAYES = mlp.TunedMlp(
    mlp.RANGES | mlp.L2_RANGE,
    {
        "quick": BayesianOptimisation(candidates=4, initial=3),
        "standard": BayesianOptimisation(candidates=8, initial=4),
        "paper": BayesianOptimisation(candidates=50, initial=10),
    },
)
CLINICAL_MLP = RandomisedNetwork(
    "TensorFlow",
    clinical.fit_clinical,
    clinical.SETTINGS,
    dict.fromkeys(("quick", "standard", "paper"), (1, 200)),
)
