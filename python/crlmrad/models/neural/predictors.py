"""Fitted networks and their forward passes, in NumPy alone."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit

from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array


@dataclass(frozen=True, eq=False)
class Network(Predictor):
    """A multilayer perceptron: ReLU layers, then one logistic unit.

    Layer `i` has `kernels[i]`, which is (inputs, units), and `biases[i]`.
    """

    kernels: tuple[Array, ...]
    biases: tuple[Array, ...]

    def __post_init__(self) -> None:
        units = [len(self.kernels[0]), *(len(bias) for bias in self.biases)]
        shapes = [kernel.shape for kernel in self.kernels]
        flat = all(bias.ndim == 1 for bias in self.biases)
        if shapes != list(pairwise(units)) or units[-1] != 1 or not flat:
            raise ValueError(f"layers of shapes {shapes} do not form a network")

    def risk(self, x: Array) -> Array:
        values = np.asarray(x, dtype=float) @ self.kernels[0] + self.biases[0]
        for kernel, bias in zip(self.kernels[1:], self.biases[1:], strict=True):
            values = np.maximum(values, 0) @ kernel + bias
        return expit(values[..., 0])

    def to_keras(self) -> Any:
        """The same network as a Keras model, whose one output is the risk."""
        import keras

        hidden = [keras.layers.Dense(len(bias), "relu") for bias in self.biases[:-1]]
        model = keras.Sequential(
            [keras.Input((len(self.kernels[0]),)), *hidden, keras.layers.Dense(1, "sigmoid")]
        )
        for layer, kernel, bias in zip(model.layers, self.kernels, self.biases, strict=True):
            layer.set_weights([kernel, bias])
        return model


def sparsemax_threshold(scores: Array) -> Array:
    """For each row, the number whose subtraction leaves positive parts that sum to 1.

    Martins and Astudillo (2016). It is the largest of (sum of the k highest scores - 1) / k.
    """
    highest_first = np.sort(scores, axis=1)[:, ::-1]
    counts = np.arange(1, scores.shape[1] + 1, dtype=scores.dtype)
    return ((highest_first.cumsum(axis=1) - 1) / counts).max(axis=1, keepdims=True)


# A kernel (inputs, units) and a bias, with the batch normalisation that follows folded in.
Affine = tuple[Array, Array]


@dataclass(frozen=True, eq=False)
class TabNetPredictor(Predictor):
    """TabNet (Arik and Pfister, 2021).

    `transformers` holds the gated layers of each feature transformer: one that starts the
    attention, then one for each decision step. `attention` holds each step's layer that chooses
    features. `head` turns the summed decisions into the log odds.
    """

    scale: Array
    shift: Array
    transformers: tuple[tuple[Affine, ...], ...]
    attention: tuple[Affine, ...]
    gamma: float
    head: Array

    def __post_init__(self) -> None:
        # Arrays that do not fit together raise a ValueError here.
        self.risk(np.zeros((1, len(self.scale))))

    def risk(self, x: Array) -> Array:
        x = np.asarray(x, dtype=float) * self.scale + self.shift
        width = len(self.head)
        state = _transform(x, self.transformers[0])
        prior = np.ones_like(x)
        decision = np.zeros((len(x), width))
        for (kernel, bias), layers in zip(self.attention, self.transformers[1:], strict=True):
            scores = (state[:, width:] @ kernel + bias) * prior
            mask = np.maximum(scores - sparsemax_threshold(scores), 0)
            prior *= self.gamma - mask
            state = _transform(mask * x, layers)
            decision += np.maximum(state[:, :width], 0)
        return expit(decision @ self.head)


def _transform(x: Array, layers: tuple[Affine, ...]) -> Array:
    for depth, (kernel, bias) in enumerate(layers):
        both = x @ kernel + bias
        half = len(bias) // 2
        gated = both[:, :half] * expit(both[:, half:])
        x = (x + gated) * 0.5**0.5 if depth else gated
    return x
