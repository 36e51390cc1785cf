"""The TensorFlow MLP with two hidden layers, and its tuning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from crlmrad.models.neural.bayesian import BayesianOptimisation
from crlmrad.models.neural.genetic import GeneticAlgorithm
from crlmrad.models.neural.predictors import Network
from crlmrad.models.neural.stopping import split_for_stopping
from crlmrad.models.neural.trainer import Recipe, glorot_network, train
from crlmrad.models.samples import Fold, Sample
from crlmrad.models.search import (
    Between,
    Candidate,
    Parameters,
    Ranges,
    Search,
    SearchSpace,
    mean_discrimination,
)
from crlmrad.tasks.progress import advance

RANGES = {
    "units_1": Between(64, 623, integer=True),
    "units_2": Between(8, 15, integer=True),
    "dropout_1": Between(0.1, 0.5),
    "dropout_2": Between(0.1, 0.5),
    # On a log scale half of the candidates would learn too slowly for the epochs allowed.
    "learning_rate": Between(1e-5, 1e-3),
}
L2_RANGE = {"l2": Between(1e-4, 1e-2, log=True)}
MAX_EPOCHS = {"quick": 30, "standard": 100, "paper": 200}


def fit_mlp(
    parameters: Parameters, data: Fold | Sample, seed: int, reduce_on_plateau: bool = False
) -> tuple[Network, int]:
    """One network, and the epochs that it ran."""
    learn, watch = split_for_stopping(data, seed)
    start = glorot_network(learn.x.shape[1], (parameters["units_1"], parameters["units_2"]), seed)
    recipe = Recipe(
        parameters["learning_rate"],
        (parameters["dropout_1"], parameters["dropout_2"]),
        parameters.get("l2", 0.0),
        parameters["max_epochs"],
        reduce_on_plateau=reduce_on_plateau,
    )
    return train(start, recipe, learn, watch, seed)


def fit_folds(
    parameters: Parameters, folds: Sequence[Fold], seed: int, reduce_on_plateau: bool = False
) -> tuple[tuple[Network, ...], int]:
    """A network for each fold, each from its own start, and the epochs that they ran in all."""
    fits = (fit_mlp(parameters, f, seed + i, reduce_on_plateau) for i, f in enumerate(folds))
    networks, epochs = zip(*fits, strict=True)
    return networks, sum(epochs)


@dataclass(frozen=True)
class TunedMlp:
    """The MLP with the ranges to search, and the search to use at each budget."""

    ranges: Ranges
    strategies: Mapping[str, GeneticAlgorithm | BayesianOptimisation]

    def search(self, folds: Sequence[Fold], budget: str, seed: int) -> Search:
        """Find the parameters of highest mean AUC. A repeated candidate is not fitted again."""
        strategy = self.strategies[budget]
        candidates: list[Candidate] = []
        winner = Search((), {}, ())

        def score(point: Sequence[float]) -> float:
            nonlocal winner
            spans = zip(self.ranges.items(), point, strict=True)
            parameters = {name: span.at(float(quantile)) for (name, span), quantile in spans}
            parameters["max_epochs"] = MAX_EPOCHS[budget]
            earlier = next((c for c in candidates if c.parameters == parameters), None)
            if earlier:
                candidates.append(replace(earlier, fits=0, epochs=0))
            else:
                networks, epochs = fit_folds(parameters, folds, seed)
                auc = mean_discrimination(folds, networks)
                if all(auc > candidate.score for candidate in candidates):
                    winner = Search((), parameters, networks)
                candidates.append(Candidate(parameters, auc, len(folds), epochs))
            advance(1 / strategy.candidates)
            return candidates[-1].score

        strategy.maximise(score, len(self.ranges), seed)
        return replace(winner, candidates=tuple(candidates))

    def fit(self, parameters: Parameters, train: Sample, seed: int) -> Network:
        """One network, stopped early on a split of `train`."""
        return fit_mlp(parameters, train, seed)[0]

    def members(
        self, parameters: Parameters, folds: Sequence[Fold], seed: int
    ) -> tuple[Network, ...]:
        """The voting ensemble: a network for each fold, its learning rate reduced on plateau."""
        return fit_folds(parameters, folds, seed, reduce_on_plateau=True)[0]

    def space(self, budget: str) -> SearchSpace:
        """Describe the search."""
        strategy = self.strategies[budget]
        ranges = {name: str(span) for name, span in self.ranges.items()}
        ranges["max_epochs"] = str(MAX_EPOCHS[budget])
        return SearchSpace(strategy.library, str(strategy), strategy.candidates, ranges)
