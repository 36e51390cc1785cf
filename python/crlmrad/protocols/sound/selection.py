"""Choosing one of the listed models inside a training part, blind to the held-out patients."""

from collections.abc import Mapping

import numpy as np

from crlmrad.models.registry import MODELS
from crlmrad.models.samples import Array
from crlmrad.models.search import discrimination
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Effort
from crlmrad.protocols.sound.inner_folds import inner_folds
from crlmrad.results.key import Key


def choose(inner_risks: Mapping[Key, Array], part: Patients, effort: Effort) -> Key:
    """The simplest candidate within one standard error of the best, in the part's inner folds."""
    fold, outcomes = inner_folds(part, effort), part.outcome_sample()
    tests = [(fold == number, outcomes.rows(fold == number)) for number in np.unique(fold)]
    scores = np.array(
        [
            [discrimination(test, risk[rows]) for risk in inner_risks.values()]
            for rows, test in tests
        ]
    )
    steps = np.array([MODELS[key.model].step for key in inner_risks])
    return list(inner_risks)[simplest_within_one_error(np.nan_to_num(scores, nan=0.5), steps)]


def simplest_within_one_error(scores: Array, steps: Array) -> int:
    """The column of `scores`, which is (folds, candidates), that the rule picks.

    The error is that of the paired difference from the best. Within a step, the higher score wins.
    """
    mean = scores.mean(axis=0)
    behind = scores[:, [mean.argmax()]] - scores
    close = behind.mean(axis=0) <= behind.std(axis=0, ddof=1) / np.sqrt(len(scores))
    # A score is at most 1, so a step of 2 always outweighs it.
    return int(np.where(close, mean - 2 * steps, -np.inf).argmax())
