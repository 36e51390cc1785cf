"""One epoch of Adam on a multilayer perceptron, as a TensorFlow graph that fits any size.

Everything is laid out with units first: kernels are (units, inputs) and activations are
(units, rows), which is the order that multiplies fastest. The gradients are written out because
automatic differentiation of unknown shapes adds more operations than the network has.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf

from crlmrad.models.samples import Array

BATCH_SIZE = 32
# Keras' defaults.
_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7
# It costs a fraction of the usual executor for each operation.
_EXECUTOR = "SINGLE_THREADED_EXECUTOR"

# The order of a sum, and so its last bits, would depend on the number of threads.
try:
    tf.config.threading.set_intra_op_parallelism_threads(1)
except RuntimeError:
    warnings.warn(
        "TensorFlow was started before crlmrad could limit it to one thread, so networks fitted in "
        "this process may differ from a study's with the same seed. Call "
        "tf.config.threading.set_intra_op_parallelism_threads(1) before using TensorFlow.",
        stacklevel=1,
    )

# glibc hands freed megabytes back to the system, to be faulted in again at the next step, until
# it has seen a larger block freed.
np.empty(30 * 2**20, np.uint8)


def _variable(rank: int) -> Any:
    return tf.Variable(np.zeros([0] * rank, np.float32), shape=[None] * rank, trainable=False)


class EpochGraph:
    """The weights and Adam's state for one fit at a time, and the function that advances them.

    `weights` alternates kernels and biases, which are columns.
    """

    def __init__(self, hidden_layers: int, penalised: bool) -> None:
        self._penalised = penalised
        self._weights, self._means, self._squares = (
            [_variable(2) for _ in range(2 * hidden_layers + 2)] for _ in range(3)
        )
        self._x, self._watched_x, self._outcome, self._watched_outcome = (
            _variable(2) for _ in range(4)
        )
        self._l2, self._steps = _variable(0), _variable(0)
        matrix, number = tf.TensorSpec([None, None]), tf.TensorSpec([])
        self._load = _trace(self._load_graph, [matrix] * len(self._weights), [matrix] * 4, number)
        self._epoch = _trace(
            self._epoch_graph,
            tf.TensorSpec([None], tf.int32),
            [tf.TensorSpec([None, None, None])] * hidden_layers,
            number,
        )

    def load(self, weights: Sequence[Array], data: Sequence[Array], l2: float) -> None:
        """Start a fit. `data` is x and a row of outcomes to learn from, then the same to watch."""
        self._load(*(np.asarray(part, np.float32) for part in (*weights, *data, l2)))

    def epoch(self, order: Array, dropout: Sequence[Array], rate: float) -> tuple[float, list[Any]]:
        """Learn from the rows in `order`; return the watched loss and the weights.

        `dropout` multiplies each hidden layer's output, and is (batches, units, BATCH_SIZE).
        """
        loss, *weights = self._epoch(order, *dropout, np.float32(rate))
        return float(loss), weights

    def _load_graph(self, weights: list[Any], data: list[Any], l2: Any) -> None:
        for variable, mean, square, value in zip(
            self._weights, self._means, self._squares, weights, strict=True
        ):
            variable.assign(value)
            mean.assign(tf.zeros_like(value))
            square.assign(tf.zeros_like(value))
        holders = (self._x, self._outcome, self._watched_x, self._watched_outcome)
        for variable, value in zip(holders, data, strict=True):
            variable.assign(value)
        self._l2.assign(l2)
        self._steps.assign(0.0)

    def _epoch_graph(self, order: Any, dropout: list[Any], rate: Any) -> list[Any]:
        # Adam's step is the same in any unit that gradients and epsilon share. In this one the
        # penalty's gradient is the kernel itself, which saves a pass over it at every step.
        unit = 2 * self._l2 if self._penalised else 1.0

        def learn(batch: Any) -> list[Any]:
            rows = order[batch * BATCH_SIZE : (batch + 1) * BATCH_SIZE]
            x = tf.gather(self._x.value(), rows)
            outcome = tf.gather(self._outcome.value(), rows, axis=1)
            masks = [mask[batch, :, : tf.size(rows)] for mask in dropout]
            self._adam(self._gradients(x, outcome, masks, unit), rate, _EPSILON / unit)
            return [batch + 1]

        batches = tf.shape(dropout[0])[0]
        tf.while_loop(lambda batch: batch < batches, learn, [0], parallel_iterations=1)
        weights = [variable.read_value() for variable in self._weights]
        logits, _ = _forward(weights, self._watched_x, masks=None)
        loss = tf.reduce_mean(tf.nn.softplus(logits) - logits * self._watched_outcome)
        if self._penalised:
            loss += 2 * self._l2 * tf.add_n([tf.nn.l2_loss(kernel) for kernel in weights[:-2:2]])
        return [loss, *weights]

    def _gradients(self, x: Any, outcome: Any, masks: list[Any], unit: Any) -> list[Any]:
        weights = [variable.read_value() for variable in self._weights]
        kernels = weights[::2]
        logits, hidden = _forward(weights, x, masks)
        error = (tf.sigmoid(logits) - outcome) / (unit * tf.cast(tf.size(outcome), tf.float32))
        gradients: list[Any] = []
        for layer in reversed(range(len(kernels))):
            if layer:
                gradient = tf.matmul(error, hidden[layer - 1], transpose_b=True)
            else:
                gradient = tf.matmul(error, x)
            if self._penalised and layer < len(hidden):
                gradient += kernels[layer]
            gradients[:0] = [gradient, tf.reduce_sum(error, axis=1, keepdims=True)]
            if layer:
                error = tf.matmul(kernels[layer], error, transpose_a=True) * masks[layer - 1]
                error = tf.raw_ops.ReluGrad(gradients=error, features=hidden[layer - 1])
        return gradients

    def _adam(self, gradients: list[Any], rate: Any, epsilon: Any) -> None:
        step = self._steps.assign_add(1.0)
        powers = {"beta1_power": _BETA_1**step, "beta2_power": _BETA_2**step}
        # Updating a kernel that a gradient has yet to read would copy it.
        with tf.control_dependencies(gradients):
            for variable, mean, square, gradient in zip(
                self._weights, self._means, self._squares, gradients, strict=True
            ):
                tf.raw_ops.ResourceApplyAdam(
                    var=variable.handle,
                    m=mean.handle,
                    v=square.handle,
                    grad=gradient,
                    lr=rate,
                    beta1=_BETA_1,
                    beta2=_BETA_2,
                    epsilon=epsilon,
                    **powers,
                )


def _forward(weights: list[Any], x: Any, masks: list[Any] | None) -> tuple[Any, list[Any]]:
    values = tf.matmul(weights[0], x, transpose_b=True) + weights[1]
    hidden = []
    for layer, (kernel, bias) in enumerate(zip(weights[2::2], weights[3::2], strict=True)):
        hidden.append(tf.nn.relu(values) * masks[layer] if masks else tf.nn.relu(values))
        values = tf.matmul(kernel, hidden[-1]) + bias
    return values, hidden


def _trace(function: Any, *signature: Any) -> Callable[..., Any]:
    """Trace `function`, to be called with its arrays in one flat list of arguments."""
    with tf.experimental.function_executor_type(_EXECUTOR):
        graph = tf.function(function, autograph=False).get_concrete_function(*signature)
    graph.add_to_graph()

    def call(*arrays: Any) -> Any:
        # Calling `graph` itself spends longer on checking types than a small epoch takes.
        return tf.raw_ops.StatefulPartitionedCall(
            args=[*map(tf.constant, arrays), *graph.captured_inputs],
            Tout=[output.dtype for output in graph.outputs],
            f=graph,
            executor_type=_EXECUTOR,
        )

    return call


@cache
def epoch_graph(hidden_layers: int, penalised: bool) -> EpochGraph:
    """The process's one graph for networks of this depth."""
    return EpochGraph(hidden_layers, penalised)
