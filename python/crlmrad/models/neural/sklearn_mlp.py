"""scikit-learn's MLP, an epoch at a time so that it stops early on the same rows as the others."""

from collections.abc import Iterator

import numpy as np

from crlmrad.models.neural.predictors import Network
from crlmrad.models.neural.stopping import cross_entropy, stop_early
from crlmrad.models.samples import Sample
from crlmrad.models.search import Between, OneOf, Parameters

RANGES: dict[str, Between | OneOf] = {
    "units": Between(16, 128, log=True, integer=True),
    "layers": OneOf((1, 2)),
    "alpha": Between(1e-4, 1, log=True),
    "learning_rate": Between(3e-4, 1e-2, log=True),
}


def fit_sklearn_mlp(
    parameters: Parameters, learn: Sample, watch: Sample, seed: int
) -> tuple[Network, int]:
    """The network of lowest loss on `watch`, and the epochs run."""
    from sklearn import config_context
    from sklearn.neural_network import MLPClassifier

    model = MLPClassifier(
        (parameters["units"],) * parameters["layers"],
        alpha=parameters["alpha"],
        learning_rate_init=parameters["learning_rate"],
        batch_size=min(64, len(learn.x)),
        # Given a number, `partial_fit` would shuffle every epoch alike.
        random_state=np.random.RandomState(np.random.MT19937(seed)),
    )
    x, outcome = learn.x.astype(np.float32), learn.outcome.astype(int)

    def epochs() -> Iterator[tuple[float, Network]]:
        for epoch in range(parameters["max_epochs"]):
            model.partial_fit(x, outcome, classes=None if epoch else [0, 1])
            network = Network(
                tuple(kernel.copy() for kernel in model.coefs_),
                tuple(bias.copy() for bias in model.intercepts_),
            )
            yield cross_entropy(watch.outcome, network.risk(watch.x)), network

    # Checking the same rows again for each epoch takes as long as learning from them.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return stop_early(epochs())
