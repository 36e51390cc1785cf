"""The one trainer of every TensorFlow network. It does what Keras' `fit` does."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np

from crlmrad.models.neural.predictors import Network
from crlmrad.models.neural.stopping import PATIENCE, stop_early
from crlmrad.models.samples import Array, Sample

# Fits share the graph's variables.
_ONE_FIT_AT_A_TIME = Lock()


@dataclass(frozen=True)
class Recipe:
    """How to train: Adam on the binary cross-entropy, in shuffled batches of 32.

    `dropout` has a rate for each hidden layer. `l2` times the sum of the hidden kernels' squares
    is added to the loss, the watched loss included.
    """

    learning_rate: float
    dropout: tuple[float, ...]
    l2: float = 0.0
    max_epochs: int = 200
    patience: int = PATIENCE
    reduce_on_plateau: bool = False


@dataclass
class Plateau:
    """Halves the learning rate whenever the loss has not fallen for five epochs."""

    rate: float
    factor: float = 0.5
    patience: int = 5
    min_delta: float = 1e-4
    _lowest: float = np.inf
    _waited: int = 0

    def observe(self, loss: float) -> None:
        """Take note of an epoch's watched loss."""
        self._waited += 1
        if loss < self._lowest - self.min_delta:
            self._lowest, self._waited = loss, 0
        elif self._waited >= self.patience:
            self.rate, self._waited = self.rate * self.factor, 0


def glorot_network(features: int, hidden: tuple[int, ...], seed: int) -> Network:
    """An untrained network as Keras starts one: Glorot-uniform kernels and no bias."""
    rng = np.random.default_rng([seed, 1])
    kernels = []
    for inputs, units in pairwise((features, *hidden, 1)):
        kernel = rng.random((units, inputs), dtype=np.float32)
        kernel -= 0.5
        kernel *= 2 * (6 / (inputs + units)) ** 0.5
        kernels.append(kernel.T)
    return Network(tuple(kernels), tuple(np.zeros(k.shape[1], np.float32) for k in kernels))


def shuffles(rows: int, seed: int) -> Iterator[Array]:
    """The order of the rows in each epoch."""
    rng = np.random.default_rng([seed, 2])
    while True:
        yield rng.permutation(rows).astype(np.int32)


def dropout_mask(shape: tuple[int, ...], rate: float, rng: np.random.Generator) -> Array:
    """0 with probability `rate`, and otherwise the factor that keeps the mean at 1."""
    # Sixteen bits a draw are plenty, and four times as fast.
    draws = rng.bit_generator.random_raw((*shape[:-1], shape[-1] // 4)).view(np.uint16)
    mask = (draws >= round(rate * 2**16)).astype(np.float32)
    mask *= 1 / (1 - rate)
    return mask


def train(
    start: Network, recipe: Recipe, learn: Sample, watch: Sample, seed: int
) -> tuple[Network, int]:
    """Train from `start`; return the network of lowest loss on `watch`, and the epochs run."""
    with _ONE_FIT_AT_A_TIME:
        tensors, epochs = stop_early(_epochs(start, recipe, learn, watch, seed), recipe.patience)
    weights = [tensor.numpy() for tensor in tensors]
    return Network(tuple(k.T for k in weights[::2]), tuple(b[:, 0] for b in weights[1::2])), epochs


def _epochs(
    start: Network, recipe: Recipe, learn: Sample, watch: Sample, seed: int
) -> Iterator[tuple[float, list[Any]]]:
    from crlmrad.models.neural.graph import BATCH_SIZE, epoch_graph

    graph = epoch_graph(len(recipe.dropout), recipe.l2 > 0)
    layers = zip(start.kernels, start.biases, strict=True)
    graph.load(
        [part for kernel, bias in layers for part in (kernel.T, bias[:, None])],
        [part for rows in (learn, watch) for part in (rows.x, rows.outcome[None])],
        recipe.l2,
    )
    batches = -(-len(learn.x) // BATCH_SIZE)
    orders, rng = shuffles(len(learn.x), seed), np.random.default_rng([seed, 3])
    schedule = Plateau(recipe.learning_rate)
    for _ in range(recipe.max_epochs):
        masks = [
            dropout_mask((batches, len(bias), BATCH_SIZE), rate, rng)
            for bias, rate in zip(start.biases[:-1], recipe.dropout, strict=True)
        ]
        loss, weights = graph.epoch(next(orders), masks, schedule.rate)
        if recipe.reduce_on_plateau:
            schedule.observe(loss)
        yield loss, weights
        del weights
