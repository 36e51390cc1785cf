import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from crlmrad.models.samples import Fold, Sample


@pytest.fixture(scope="session")
def planted():
    """Makes synthetic rows whose outcome depends on the first feature alone."""

    def make(rows, features, seed=0, strength=3.0):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(rows, features))
        return Sample(x, (strength * x[:, 0] + rng.normal(size=rows) > 0).astype(float))

    return make


@pytest.fixture(scope="session")
def folds_of():
    def split(sample, count=2, stop_on_test=False):
        splits = StratifiedKFold(count).split(sample.x, sample.outcome)
        return [Fold(sample.rows(train), sample.rows(test), stop_on_test) for train, test in splits]

    return split
