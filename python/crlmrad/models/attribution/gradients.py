"""Shapley values of a wide network from its gradients.

A feature's value is its mean effect on coalitions that hold each other feature with probability q,
averaged over q (Owen, 1972). Among many features one effect is close to gradient times difference,
so a single backward pass measures them all.
"""

import numpy as np
from scipy.special import expit

from crlmrad.models.attribution.links import unit_quadrature
from crlmrad.models.neural.predictors import Network
from crlmrad.models.samples import Array

_SHARES = 8
# A smaller network is sampled more often, at about the same cost.
_WEIGHTS_VISITED = 1_000_000
_MAX_ROUNDS = 16


def gradient_values(
    network: Network, x: Array, reference: Array, rng: np.random.Generator
) -> Array:
    """First-order values against one reference row."""
    weights = sum(kernel.size for kernel in network.kernels)
    rounds = int(np.clip(_WEIGHTS_VISITED // weights, 1, _MAX_ROUNDS))
    slope = np.zeros(x.shape)
    for _ in range(rounds):
        for share, weight in zip(*unit_quadrature(_SHARES), strict=True):
            present = rng.random(x.shape[1]) < share
            slope += weight * risk_gradient(network, np.where(present, x, reference))
    return slope / rounds * (x - reference)


def risk_gradient(network: Network, x: Array) -> Array:
    """The derivative of each row's risk by each of its features."""
    # Single precision halves the time, and its error is far below that of sampling.
    kernels = [kernel.astype(np.float32, copy=False) for kernel in network.kernels]
    values, active = x.astype(np.float32), []
    for kernel, bias in zip(kernels[:-1], network.biases[:-1], strict=True):
        values = np.maximum(values @ kernel + bias.astype(np.float32), 0)
        active.append(values > 0)
    risk = expit(values @ kernels[-1] + network.biases[-1].astype(np.float64))
    gradient = np.tile(kernels[-1].T, (len(x), 1))
    for kernel, units in zip(kernels[-2::-1], active[::-1], strict=True):
        gradient = (gradient * units) @ kernel.T
    return gradient * (risk * (1 - risk))
