"""Shapley values of a wide network from its gradients.

A feature's value is its mean effect on coalitions that hold each other feature with probability q,
averaged over q (Owen, 1972). Among many features one effect is close to gradient times difference,
so a single backward pass measures them all.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from crlmrad.models.attribution.links import unit_quadrature
from crlmrad.models.neural.predictors import Affine, Network, TabNetPredictor, sparsemax_threshold
from crlmrad.models.samples import Array

_COALITIONS = 8


def gradient_values(
    network: Network | TabNetPredictor, x: Array, reference: Array, rng: np.random.Generator
) -> Array:
    """First-order values against one reference row."""
    slope = np.zeros(x.shape)
    for share, weight in zip(*unit_quadrature(_COALITIONS), strict=True):
        present = rng.permutation(x.shape[1]) + 0.5 < share * x.shape[1]
        slope += weight * risk_gradient(network, np.where(present, x, reference))
    return slope * (x - reference)


def risk_gradient(network: Network | TabNetPredictor, x: Array) -> Array:
    """The derivative of each row's risk by each of its features."""
    return _perceptron(network, x) if isinstance(network, Network) else _tabnet(network, x)


def _perceptron(network: Network, x: Array) -> Array:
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


def _tabnet(model: TabNetPredictor, x: Array) -> Array:
    x = x * model.scale + model.shift
    width = len(model.head)
    state, back_to_start = _gated(x, model.transformers[0])
    prior, odds, steps = np.ones_like(x), np.zeros(len(x)), []
    for (kernel, bias), layers in zip(model.attention, model.transformers[1:], strict=True):
        raw = state[:, width:] @ kernel + bias
        scores = raw * prior
        mask = np.maximum(scores - sparsemax_threshold(scores), 0)
        state, back = _gated(mask * x, layers)
        steps.append((kernel, raw, prior, mask, state[:, :width] > 0, back))
        prior = prior * (model.gamma - mask)
        odds += np.maximum(state[:, :width], 0) @ model.head

    # Each `by_` array is the derivative of the log-odds by that quantity.
    by_x, by_prior, by_state = np.zeros_like(x), np.zeros_like(x), np.zeros_like(state)
    for kernel, raw, prior, mask, active, back in reversed(steps):
        by_state[:, :width] = active * model.head
        by_masked = back(by_state)
        by_x += by_masked * mask
        chosen = mask > 0
        by_mask = (by_masked * x - by_prior * prior) * chosen
        by_scores = (by_mask - (by_mask.sum(axis=1) / chosen.sum(axis=1))[:, None]) * chosen
        by_prior = by_prior * (model.gamma - mask) + by_scores * raw
        by_state[:, width:] = (by_scores * prior) @ kernel.T
    by_state[:, :width] = 0
    risk = expit(odds)[:, None]
    return (by_x + back_to_start(by_state)) * model.scale * risk * (1 - risk)


def _gated(x: Array, layers: tuple[Affine, ...]) -> tuple[Array, Callable[[Array], Array]]:
    """A feature transformer's output, and the function that takes a derivative back through it."""
    kept = []
    for depth, (kernel, bias) in enumerate(layers):
        signal, opening = np.split(x @ kernel + bias, 2, axis=1)
        gate = expit(opening)
        kept.append((depth, kernel, signal, gate))
        x = (x + signal * gate) * 0.5**0.5 if depth else signal * gate

    def back(by_output: Array) -> Array:
        for depth, kernel, signal, gate in reversed(kept):
            by_gated = by_output * (0.5**0.5 if depth else 1)
            by_both = np.hstack([by_gated * gate, by_gated * signal * gate * (1 - gate)])
            by_output = by_both @ kernel.T + (by_gated if depth else 0)
        return by_output

    return x, back
