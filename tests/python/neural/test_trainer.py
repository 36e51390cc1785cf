"""The trainer against Keras' `fit`, from the same start and on the same batches."""

from dataclasses import replace
from itertools import islice

import numpy as np
import psutil
import pytest

from crlmrad.models.neural.trainer import Recipe, dropout_mask, glorot_network, shuffles, train

SEED = 3
NO_DROPOUT = (0.0, 0.0)


def keras_fit(start, recipe, learn, watch):
    import keras

    orders = list(islice(shuffles(len(learn.x), SEED), recipe.max_epochs))

    def batches():
        for order in orders:
            for first in range(0, len(order), 32):
                rows = order[first : first + 32]
                yield learn.x[rows], learn.outcome[rows, None]

    penalty = keras.regularizers.L2(recipe.l2)
    hidden = [
        keras.layers.Dense(len(bias), "relu", kernel_regularizer=penalty)
        for bias in start.biases[:-1]
    ]
    model = keras.Sequential(
        [keras.Input(learn.x.shape[1:]), *hidden, keras.layers.Dense(1, "sigmoid")]
    )
    model.set_weights(weights_of(start))
    model.compile(keras.optimizers.Adam(recipe.learning_rate), "binary_crossentropy")
    callbacks = [keras.callbacks.EarlyStopping(patience=recipe.patience, restore_best_weights=True)]
    if recipe.reduce_on_plateau:
        callbacks.append(keras.callbacks.ReduceLROnPlateau(factor=0.5, patience=5))
    history = model.fit(
        batches(),
        steps_per_epoch=-(-len(learn.x) // 32),
        epochs=recipe.max_epochs,
        validation_data=(watch.x, watch.outcome[:, None]),
        callbacks=callbacks,
        shuffle=False,
        verbose=0,
    )
    return model.get_weights(), history.history


def weights_of(network):
    return [part for layer in zip(network.kernels, network.biases, strict=True) for part in layer]


@pytest.fixture
def against_keras(planted):
    """Checks that weights and epochs are Keras', and returns Keras' history."""

    def compare(recipe, rows=70, strength=1.0):
        learn, watch = planted(rows, 9, 0, strength), planted(40, 9, 1, strength)
        start = glorot_network(9, (20, 8)[: len(recipe.dropout)], SEED)
        network, epochs = train(start, recipe, learn, watch, SEED)
        expected, history = keras_fit(start, recipe, learn, watch)
        assert epochs == len(history["val_loss"])
        for ours, theirs in zip(weights_of(network), expected, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=5e-5)
        assert np.abs(network.kernels[0] - start.kernels[0]).max() > 5e-3
        return history

    return compare


@pytest.mark.parametrize(("rows", "dropout"), [(70, NO_DROPOUT), (65, (0.0,))])
def test_weights_are_those_of_keras(against_keras, rows, dropout):
    against_keras(Recipe(1e-3, dropout, max_epochs=6), rows)


def test_early_stopping_keeps_the_epoch_that_keras_keeps(against_keras):
    losses = against_keras(Recipe(1e-2, NO_DROPOUT, max_epochs=60))["val_loss"]
    assert len(losses) == np.argmin(losses) + 11 < 60


def test_l2_enters_the_gradient_and_the_watched_loss_as_in_keras(against_keras):
    losses = against_keras(Recipe(1e-2, NO_DROPOUT, l2=1e-2, max_epochs=60, patience=3))["val_loss"]
    assert len(losses) < 60


def test_the_learning_rate_falls_when_keras_lowers_it(against_keras):
    recipe = Recipe(0.05, NO_DROPOUT, l2=2e-2, max_epochs=30, reduce_on_plateau=True)
    history = against_keras(recipe)
    # Only a reduction before the epoch that is kept shows in the weights.
    assert history["learning_rate"][np.argmin(history["val_loss"])] < 0.03


def test_a_step_with_dropout_follows_automatic_differentiation(planted):
    import tensorflow as tf

    from crlmrad.models.neural.graph import epoch_graph

    rows, start, rng = planted(20, 5), glorot_network(5, (12, 8), 0), np.random.default_rng(0)
    masks = [dropout_mask((1, units, 32), 0.4, rng) for units in (12, 8)]
    weights = [tf.Variable(part) for part in weights_of(start)]
    with tf.GradientTape() as tape:
        values = tf.constant(rows.x, tf.float32)
        for layer, mask in enumerate(masks):
            values = tf.nn.relu(values @ weights[2 * layer] + weights[2 * layer + 1])
            values *= mask[0, :, :20].T
        logits = (values @ weights[4] + weights[5])[:, 0]
        losses = tf.nn.sigmoid_cross_entropy_with_logits(rows.outcome.astype("float32"), logits)
        loss = tf.reduce_mean(losses)
    gradients = tape.gradient(loss, weights)

    graph = epoch_graph(2, False)
    graph.load([np.atleast_2d(w).T for w in weights_of(start)], [rows.x, rows.outcome[None]] * 2, 0)
    _, stepped = graph.epoch(np.arange(20, dtype=np.int32), masks, 0.01)
    for before, after, gradient in zip(weights, stepped, gradients, strict=True):
        first_adam_step = 0.01 * gradient / (abs(gradient) + 1e-7 / 0.001**0.5)
        np.testing.assert_allclose(
            after.numpy().T.reshape(before.shape), before - first_adam_step, atol=1e-5
        )


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(rate):
    mask = dropout_mask((7, 600, 32), rate, np.random.default_rng(0))
    assert (mask == 0).mean() == pytest.approx(rate, abs=0.005)
    assert mask.mean() == pytest.approx(1, abs=0.01)


def test_each_layers_dropout_reaches_the_fit(planted):
    rows, start = planted(40, 5), glorot_network(5, (12, 8), 0)
    recipe = Recipe(1e-2, NO_DROPOUT, max_epochs=2)
    risks = {
        train(start, replace(recipe, dropout=rates), rows, rows, 0)[0].risk(rows.x).tobytes()
        for rates in (NO_DROPOUT, (0.3, 0.0), (0.0, 0.3))
    }
    assert len(risks) == 3


def test_the_start_is_glorot_uniform():
    kernel = glorot_network(300, (200, 8), 0).kernels[0]
    limit = (6 / 500) ** 0.5
    np.testing.assert_allclose(np.quantile(kernel, [0, 0.25, 1]) / limit, [-1, -0.5, 1], atol=0.02)


def test_memory_does_not_grow_with_fits_of_ever_new_shapes(planted):
    def resident_mb_after(widths):
        for width in widths:
            rows, start = planted(40, width), glorot_network(width, (width, 8), 0)
            train(start, Recipe(1e-3, (0.2, 0.2), max_epochs=2), rows, rows, 0)
        return psutil.Process().memory_info().rss / 2**20

    settled = resident_mb_after(range(420, 400, -1))
    assert resident_mb_after(range(400, 200, -1)) - settled < 30
