"""Early stopping: which rows it watches, and which epoch it keeps."""

from collections.abc import Iterable

import numpy as np

from crlmrad.models.samples import Array, Fold, Sample

PATIENCE = 10
WATCHED_SHARE = 0.2


def split_for_stopping(data: Fold | Sample, seed: int) -> tuple[Sample, Sample]:
    """The labelled rows to learn from, and those whose loss decides when to stop.

    The test rows are watched only if the fold asks for it. Otherwise a fifth of each outcome's
    training rows is set aside: at least one, but never the only one.
    """
    if isinstance(data, Fold) and data.stop_on_test and len(data.test.labelled().outcome):
        return data.train.labelled(), data.test.labelled()
    train = (data.train if isinstance(data, Fold) else data).labelled()
    rng = np.random.default_rng(seed)
    watched = np.zeros(len(train.outcome), dtype=bool)
    for outcome in (0, 1):
        rows = np.flatnonzero(train.outcome == outcome)
        if len(rows) > 1:
            watched[rng.permutation(rows)[: max(1, round(WATCHED_SHARE * len(rows)))]] = True
    return train.rows(~watched), train.rows(watched) if watched.any() else train


def stop_early[Model](
    epochs: Iterable[tuple[float, Model]], patience: int = PATIENCE
) -> tuple[Model, int]:
    """Draw (loss, model) pairs until `patience` in a row bring no lower loss.

    Returns the model of lowest loss and the number of epochs run.
    """
    lowest, best_epoch, epoch = np.inf, 0, 0
    for loss, model in epochs:
        epoch += 1
        if loss < lowest or epoch == 1:
            lowest, best, best_epoch = loss, model, epoch
        elif epoch - best_epoch >= patience:
            break
        # TensorFlow updates weights in place only if nobody holds them.
        del model
    return best, epoch


def cross_entropy(outcome: Array, risk: Array) -> float:
    """The mean negative log likelihood, without the checks that slow scikit-learn's down."""
    likelihood = np.where(outcome == 1, risk, 1 - risk)
    return float(-np.log(np.maximum(likelihood, 1e-15)).mean())
