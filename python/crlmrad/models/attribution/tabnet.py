"""TabNet's log odds and their gradient, compiled.

Its masks make TabNet so rugged that a patient needs tens of thousands of coalitions. A mask holds
few features, and visiting only those is several times cheaper than `TabNetPredictor.risk`.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from crlmrad.models.neural.predictors import TabNetPredictor
from crlmrad.models.samples import Array

_HALF = np.float32(0.5**0.5)
_compiled = njit(cache=True, fastmath=True, error_model="numpy")


class _Weights(NamedTuple):
    """Arrays by transformer, or by step. `first` reads the features, and `later` follow it."""

    first: Array
    later: Array
    biases: Array
    attention: Array
    attention_biases: Array
    gamma: np.float32
    head: Array


class _Pass(NamedTuple):
    """What a forward pass leaves for the backward one. `chosen` lists each mask's features."""

    entering: Array
    state: Array
    attention: Array
    prior: Array
    scores: Array
    mask: Array
    chosen: Array
    sizes: Array


class CompiledTabNet:
    """A `TabNetPredictor` in single precision."""

    def __init__(self, model: TabNetPredictor) -> None:
        def single(values: object) -> Array:
            return np.ascontiguousarray(values, dtype=np.float32)

        units, steps = model.transformers[0][0][0].shape[1], len(model.attention)
        later = single([[kernel for kernel, _ in layers[1:]] for layers in model.transformers])
        self._scale, self._shift = single(model.scale), single(model.shift)
        self._weights = _Weights(
            single([layers[0][0] for layers in model.transformers]),
            later.reshape(steps + 1, -1, units // 2, units),
            single([[bias for _, bias in layers] for layers in model.transformers]),
            single([kernel for kernel, _ in model.attention]),
            single([bias for _, bias in model.attention]),
            np.float32(model.gamma),
            single(model.head),
        )
        wide = (steps + 1, len(model.scale))
        self._pass = _Pass(
            entering=np.zeros_like(self._weights.biases),
            state=np.zeros((steps + 1, units // 2), np.float32),
            chosen=np.zeros(wide, np.int32),
            sizes=np.ones(steps, np.int32),
            **{
                name: np.ones(wide, np.float32) for name in ("attention", "prior", "scores", "mask")
            },
        )

    def gradient(self, x: Array) -> tuple[Array, Array]:
        """The log odds of each row, and their derivative by each feature."""
        x, reading = x * self._scale + self._shift, self._weights.first[0]
        log_odds, by_x, by_start = _gradients(self._weights, self._pass, x, x @ reading)
        return log_odds, (by_x + by_start @ reading.T) * self._scale

    def moved(self, x: Array, columns: Array, steps: Array) -> Array:
        """The log odds, as (rows, columns), with each of `columns` in turn moved by its step."""
        x = x * self._scale + self._shift
        start, steps = x @ self._weights.first[0], steps * self._scale[columns]
        return _moved(self._weights, self._pass, x, start, columns, np.ascontiguousarray(steps))


@_compiled
def _moved(net: _Weights, at: _Pass, x: Array, start: Array, columns: Array, steps: Array) -> Array:
    log_odds = np.empty_like(steps)
    for row in range(len(x)):
        for k, j in enumerate(columns):
            before = x[row, j]
            x[row, j] += steps[row, k]
            at.entering[0, 0] = start[row]
            _add(at.entering[0, 0], steps[row, k], net.first[0, j])
            log_odds[row, k] = _forward(net, at, x[row])
            x[row, j] = before
    return log_odds


@_compiled
def _gradients(net: _Weights, at: _Pass, x: Array, start: Array) -> tuple[Array, Array, Array]:
    """The log odds, and their derivatives through the masks and through the first transformer."""
    log_odds, by_x, by_start = np.empty(len(x), np.float32), np.zeros_like(x), np.empty_like(start)
    width = len(net.head)
    for row in range(len(x)):
        at.entering[0, 0] = start[row]
        log_odds[row] = _forward(net, at, x[row])
        by_prior, by_state = np.zeros_like(x[row]), np.zeros_like(at.state[0])
        for step in range(len(at.sizes) - 1, -1, -1):
            for i in range(width):
                by_state[i] = net.head[i] * (at.state[step + 1, i] > 0)
            by_entering = _back(net, at, step + 1, by_state)
            chosen, prior = at.chosen[step, : at.sizes[step]], at.prior[step]
            by_mask = np.empty(len(chosen), np.float32)
            for k, j in enumerate(chosen):
                by_masked = _dot(by_entering, net.first[step + 1, j])
                by_x[row, j] += by_masked * at.mask[step, j]
                by_mask[k] = by_masked * x[row, j] - by_prior[j] * prior[j]
            for j in range(len(by_prior)):
                by_prior[j] *= net.gamma - at.mask[step, j]
            by_state[:] = 0
            by_mask -= by_mask.mean()
            for k, j in enumerate(chosen):
                by_prior[j] += by_mask[k] * at.attention[step, j]
                _add(by_state[width:], by_mask[k] * prior[j], net.attention[step, :, j])
        by_start[row] = _back(net, at, 0, by_state)
    return log_odds, by_x, by_start


@_compiled
def _forward(net: _Weights, at: _Pass, x: Array) -> float:
    """The log odds of one row, whose product with the first kernel is in `at.entering[0, 0]`."""
    width, log_odds = len(net.head), 0.0
    _transform(net, at, 0)
    for step in range(len(at.sizes)):
        attention, scores, mask = at.attention[step], at.scores[step], at.mask[step]
        prior, next_prior = at.prior[step], at.prior[step + 1]
        _product(attention, at.state[step, width:], net.attention[step])
        for j in range(len(x)):
            attention[j] += net.attention_biases[step, j]
            scores[j] = attention[j] * prior[j]
        threshold = _sparsemax_threshold(scores, at.chosen[step, : at.sizes[step]])
        for j in range(len(x)):
            mask[j] = max(scores[j] - threshold, np.float32(0))
            next_prior[j] = prior[j] * (net.gamma - mask[j])
        at.entering[step + 1, 0], count = 0, 0
        for j in range(len(x)):
            if mask[j] > 0:
                at.chosen[step, count], count = j, count + 1
                _add(at.entering[step + 1, 0], mask[j] * x[j], net.first[step + 1, j])
        at.sizes[step] = count
        _transform(net, at, step + 1)
        for i in range(width):
            log_odds += net.head[i] * max(at.state[step + 1, i], 0)
    return log_odds


@_compiled
def _sparsemax_threshold(scores: Array, guess: Array) -> np.float32:
    """Raise the threshold until no more scores drop below it, which needs no sort.

    The threshold of any `guess` at the chosen features is a lower bound to start from.
    """
    total = np.float32(-1)
    for j in guess:
        total += scores[j]
    threshold, before = total / np.float32(len(guess)), len(scores) + 1
    while True:
        total, count = np.float32(0), np.float32(0)
        for j in range(len(scores)):
            above = np.float32(scores[j] > threshold)
            total += above * scores[j]
            count += above
        if not 0 < count < before:
            return threshold
        threshold, before = (total - np.float32(1)) / count, int(count)


@_compiled
def _transform(net: _Weights, at: _Pass, number: int) -> None:
    """The gated layers of a transformer. Each leaves its values and gates in `at.entering`."""
    state, half = at.state[number], at.state.shape[1]
    for depth in range(net.biases.shape[1]):
        both = at.entering[number, depth]
        if depth:
            _product(both, state, net.later[number, depth - 1])
        _add(both, np.float32(1), net.biases[number, depth])
        for i in range(half):
            both[half + i] = 1 / (1 + np.exp(min(-both[half + i], np.float32(80))))
            gated = both[i] * both[half + i]
            state[i] = (state[i] + gated) * _HALF if depth else gated


@_compiled
def _back(net: _Weights, at: _Pass, number: int, by_state: Array) -> Array:
    """From the derivative by a transformer's output to that by its first layer's sums."""
    half, by_both = len(by_state), np.empty_like(at.entering[0, 0])
    for depth in range(net.biases.shape[1] - 1, -1, -1):
        for i in range(half):
            value, gate = at.entering[number, depth, i], at.entering[number, depth, half + i]
            by_both[i] = by_state[i] * gate
            by_both[half + i] = by_both[i] * value * (1 - gate)
        for i in range(half if depth else 0):
            by_state[i] = (by_state[i] + _dot(by_both, net.later[number, depth - 1, i])) * _HALF
    return by_both


@njit(inline="always")
def _product(result: Array, weights: Array, rows: Array) -> None:
    """`weights @ rows`, four rows to a sweep: storing the result is what takes the time."""
    whole = len(weights) // 4 * 4
    for j in range(len(result)):
        result[j] = 0
    for i in range(0, whole, 4):
        a, b, c, d = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        for j in range(len(result)):
            result[j] += (
                a * rows[i, j] + b * rows[i + 1, j] + c * rows[i + 2, j] + d * rows[i + 3, j]
            )
    for i in range(whole, len(weights)):
        _add(result, weights[i], rows[i])


@njit(inline="always")
def _add(total: Array, factor: np.float32, values: Array) -> None:
    for i in range(len(total)):
        total[i] += factor * values[i]


@njit(inline="always")
def _dot(a: Array, b: Array) -> np.float32:
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
