"""pytorch-tabnet's network, loss and optimiser, in a loop made for small cohorts.

The library's own loop drops the last batch, which here is the only one, and its running
batch-normalisation statistics need hundreds of steps to settle.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from pytorch_tabnet.tab_network import GBN, TabNetNoEmbeddings
from torch.optim.adam import adam

from crlmrad.models.neural.predictors import Affine, TabNetPredictor, sparsemax_threshold
from crlmrad.models.neural.stopping import cross_entropy, stop_early
from crlmrad.models.samples import Array, Sample
from crlmrad.models.search import Parameters

MAX_BATCH = 256
PATIENCE = 15
# The defaults of `torch.optim.Adam`.
_ADAM: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "weight_decay": 0,
    "amsgrad": False,
    "maximize": False,
}


def fit_tabnet(
    parameters: Parameters, learn: Sample, watch: Sample, seed: int
) -> tuple[TabNetPredictor, int]:
    """The network of lowest loss on `watch`, and the epochs run."""
    threads = torch.get_num_threads()
    # The order of a sum, and so its last bits, would depend on the number of threads.
    torch.set_num_threads(1)
    try:
        network = build(parameters, learn.x.shape[1], seed)
        predictors = map(export, epochs(network, parameters, learn, seed))
        return stop_early(
            ((cross_entropy(watch.outcome, p.risk(watch.x)), p) for p in predictors), PATIENCE
        )
    finally:
        torch.set_num_threads(threads)


def build(parameters: Parameters, features: int, seed: int) -> Any:
    """The library's untrained network, with shortcuts that leave its results as they are."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        network = TabNetNoEmbeddings(
            features,
            output_dim=2,
            n_d=parameters["width"],
            n_a=parameters["width"],
            n_steps=parameters["steps"],
            gamma=parameters["gamma"],
            n_independent=1,
            n_shared=1,
            virtual_batch_size=MAX_BATCH,
            group_attention_matrix=_Ungrouped(features),
        )
    for attention in network.encoder.att_transformers:
        attention.selector = _Sparsemax()
    for module in network.modules():
        if isinstance(module, torch.nn.BatchNorm1d):
            module.momentum = 1.0
        elif isinstance(module, GBN):
            module.forward = module.bn.forward  # No batch is large enough to be cut into ghosts.
    return network


def epochs(network: Any, parameters: Parameters, learn: Sample, seed: int) -> Iterator[Any]:
    """Train `network` in place, and yield it after each epoch."""
    x = torch.tensor(learn.x, dtype=torch.float32)
    outcome = torch.tensor(learn.outcome, dtype=torch.int64)
    weights = list(network.parameters())
    step = _adam(parameters["learning_rate"])
    rng = np.random.default_rng(seed)
    batches = -(-len(x) // MAX_BATCH)

    def differentiate(rows: Array) -> None:
        for weight in weights:
            weight.grad = None
        logits, negative_entropy = network(x[rows])
        loss = torch.nn.functional.cross_entropy(logits, outcome[rows])
        (loss - parameters["lambda_sparse"] * negative_entropy).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)

    # Each epoch ends on a forward pass, so that the normalisation belongs to the weights yielded.
    differentiate(rng.permutation(len(x))[:MAX_BATCH])
    for _ in range(parameters["max_epochs"]):
        # Batches of equal size: none is dropped, and none has a single row.
        for rows in np.array_split(rng.permutation(len(x)), batches):
            step([weight for weight in weights if weight.grad is not None])
            differentiate(rows)
        yield network


def _adam(rate: float) -> Callable[[list[Any]], None]:
    """The step of `torch.optim.Adam`. That class loads a compiler, at a cost of seconds."""
    state: list[list[Any]] = []

    @torch.no_grad()
    def step(weights: list[Any]) -> None:
        if not state:
            state.extend([torch.zeros_like(weight) for weight in weights] for _ in range(2))
            state.append([torch.zeros(()) for _ in weights])
        means, squares, steps = state
        gradients = [weight.grad for weight in weights]
        adam(weights, gradients, means, squares, [], steps, fused=True, lr=rate, **_ADAM)

    return step


def export(network: Any) -> TabNetPredictor:
    """A copy of the network in evaluation mode, as arrays."""
    encoder = network.encoder
    transformers = tuple(
        tuple(map(_affine, [*transformer.shared.glu_layers, *transformer.specifics.glu_layers]))
        for transformer in (encoder.initial_splitter, *encoder.feat_transformers)
    )
    attention = tuple(map(_affine, encoder.att_transformers))
    other, event = _array(network.final_mapping.weight)
    scale, shift = _normalisation(encoder.initial_bn)
    return TabNetPredictor(scale, shift, transformers, attention, encoder.gamma, event - other)


def _array(tensor: Any) -> Array:
    return tensor.detach().numpy().astype(float)


def _normalisation(norm: Any) -> tuple[Array, Array]:
    scale = _array(norm.weight) / np.sqrt(_array(norm.running_var) + norm.eps)
    return scale, _array(norm.bias) - scale * _array(norm.running_mean)


def _affine(layer: Any) -> Affine:
    scale, shift = _normalisation(layer.bn.bn)
    return _array(layer.fc.weight).T * scale, shift


class _Ungrouped:
    """Stands for the identity matrix by which the library multiplies every mask.

    At a thousand features that product costs more than the rest of the network.
    """

    def __init__(self, features: int) -> None:
        self.shape = (features, features)

    @classmethod
    def __torch_function__(cls, function: Any, _: Any, args: Any, kwargs: Any = None) -> Any:
        return args[0] if function is torch.matmul else NotImplemented


class _Sparsemax(torch.nn.Module):
    """The library's sparsemax, with NumPy's much faster sort to find the chosen features."""

    def forward(self, scores: Any) -> Any:
        values = scores.detach().numpy()
        values = values - values.max(axis=1, keepdims=True)
        chosen = torch.from_numpy((values > sparsemax_threshold(values)).astype(np.float32))
        threshold = ((scores * chosen).sum(1, keepdim=True) - 1) / chosen.sum(1, keepdim=True)
        return torch.relu((scores - threshold) * chosen)
