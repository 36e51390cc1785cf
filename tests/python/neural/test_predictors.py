import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pytorch_tabnet.sparsemax import sparsemax

from crlmrad.errors import InputError
from crlmrad.models.neural.predictors import Network, sparsemax_threshold
from crlmrad.models.neural.trainer import glorot_network
from crlmrad.models.predictor import from_arrays, to_arrays


@pytest.mark.parametrize("hidden", [(2,), (70, 9)])
def test_an_exported_keras_model_predicts_the_same_after_saving(hidden, planted, tmp_path):
    import keras

    start, rng = glorot_network(6, hidden, 0), np.random.default_rng(0)
    network = Network(start.kernels, tuple(rng.normal(size=b.shape) for b in start.biases))
    network.to_keras().save(tmp_path / "network.keras")
    x = planted(30, 6).x
    exported = keras.models.load_model(tmp_path / "network.keras")(x)
    np.testing.assert_allclose(exported[:, 0], network.risk(x), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "shape"), [("kernels.1", (5, 3)), ("biases.0", (1,)), ("biases.0", (4, 1))]
)
def test_layers_that_do_not_fit_together_are_refused(name, shape):
    arrays = to_arrays(glorot_network(6, (4, 3), 0)) | {f"model.{name}": np.zeros(shape)}
    with pytest.raises(InputError, match="damaged"):
        from_arrays(arrays)


@given(st.lists(st.floats(-20, 20), min_size=1, max_size=30))
def test_sparsemax_is_the_librarys(values):
    scores = np.array([values])
    ours = np.maximum(scores - sparsemax_threshold(scores), 0)
    np.testing.assert_allclose(ours, sparsemax(torch.tensor(scores), -1), atol=1e-9)
