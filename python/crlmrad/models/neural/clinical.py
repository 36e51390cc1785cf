"""The clinical model: an MLP with one hidden layer of two neurons."""

import numpy as np

from crlmrad.models.neural.predictors import Network
from crlmrad.models.neural.trainer import Recipe, train
from crlmrad.models.samples import Sample
from crlmrad.models.search import OneOf, Parameters

SETTINGS = {"learning_rate": OneOf((0.01,)), "patience": OneOf((20,))}


def fit_clinical(
    parameters: Parameters, learn: Sample, watch: Sample, seed: int
) -> tuple[Network, int]:
    """The network, and the epochs that it ran."""
    recipe = Recipe(dropout=(0.0,), **parameters)
    return train(_living_start(learn), recipe, learn, watch, seed)


def _living_start(learn: Sample) -> Network:
    """A network that predicts the event rate, with both neurons active for every patient.

    From a random start, two ReLU neurons often die or point the wrong way, and early stopping then
    keeps a constant or a random score. Here one neuron raises the risk and the other lowers it:
    they learn as a logistic regression would, and part ways where the data bend.
    """
    events = learn.outcome.sum()
    log_odds = np.log((events + 0.5) / (len(learn.outcome) - events + 0.5))
    return Network(
        kernels=(np.zeros((learn.x.shape[1], 2)), np.array([[1.0], [-1.0]])),
        biases=(np.full(2, 0.5), np.array([log_odds])),
    )
