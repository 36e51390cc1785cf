"""SHAP values of any predictor, on its own scale."""

from dataclasses import replace

import numpy as np

from crlmrad.errors import InputError
from crlmrad.models.additive import Additive
from crlmrad.models.combine import Stack, Vote, log_odds
from crlmrad.models.linked_sum import Scored
from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array
from crlmrad.models.scales import LOG_ODDS, RISK, Scale, scale_of
from crlmrad.models.trees import Trees

_BACKGROUND_ROWS = 8
_MIN_PATIENTS_PER_VALUE = 5
_MOST_ENUMERATED = 8
# A stack reads its members' log odds with a floor, which keeps those of a hard vote in bounds.
_IN_A_STACK = replace(LOG_ODDS, of=log_odds)


def summarise_background(x: Array) -> Array:
    """Up to eight made-up rows that keep each feature's mean and most of its spread.

    A feature's sorted values are cut into equal groups, and the group means are shuffled, each
    feature separately. Every number is thus a mean of at least five patients, and no row is
    anyone's. Cluster centres would not do: in a wide table they all lie near the mean.
    """
    groups = int(np.clip(len(x) // _MIN_PATIENTS_PER_VALUE, 1, _BACKGROUND_ROWS))
    means = np.array([part.mean(axis=0) for part in np.array_split(np.sort(x, axis=0), groups)])
    return np.random.default_rng(0).permuted(means, axis=0)


def shap_values(
    predictor: Predictor, x: Array, background: Array, seed: int
) -> tuple[Array, float]:
    """Each feature's share of each row's output, and the background's mean output.

    Both are on the scale that `scale_of(predictor)` names, where a row's values and the base sum to
    its output. An absent feature takes its value from a background row (interventional SHAP). A
    row's values do not depend on the other rows.
    """
    x, background = np.asarray(x, dtype=float), np.asarray(background, dtype=float)
    if x.ndim != 2 or x.shape[1:] != background.shape[1:] or not np.isfinite(x).all():
        raise InputError("SHAP needs prepared rows: no gaps, and the features of the background.")
    scale = scale_of(predictor)
    if isinstance(predictor, Scored):
        outputs = predictor.intercept + predictor.slope * predictor.total(background)
    else:
        outputs = scale.of(predictor.risk(background))
    return _values(predictor, scale, x, background, seed), float(outputs.mean())


def _values(predictor: Predictor, scale: Scale, x: Array, background: Array, seed: int) -> Array:
    # Imported here: shap and numba take seconds, which a mere risk should not wait for.
    from crlmrad.models.attribution import exact, sampling

    match predictor:
        case Additive() if _adds_up(predictor, scale):
            return exact.additive_values(predictor, x, background)
        case Trees() if _adds_up(predictor, scale):
            return exact.tree_values(predictor, x, background)
        case Stack():
            return _of_stack(predictor, x, background, seed)
        case _ if x.shape[1] <= _MOST_ENUMERATED:
            return exact.enumerated_values(lambda x: scale.of(predictor.risk(x)), x, background)
        case Vote(members, None) if scale is RISK and any(_adds_up(one, RISK) for one in members):
            # An average that holds a forest, whose share is then exact.
            return np.mean([_values(one, RISK, x, background, seed) for one in members], axis=0)
    return sampling.sampled_values(predictor, scale, x, background, seed)


def _adds_up(predictor: Predictor, scale: Scale) -> bool:
    """Whether, on this scale, the predictor is a sum of terms or of trees."""
    return isinstance(predictor, Scored) and scale_of(predictor) is scale


def _of_stack(stack: Stack, x: Array, background: Array, seed: int) -> Array:
    """Each member's values in log odds, by its weight."""
    values = np.zeros(x.shape)
    for member, columns, weight in zip(stack.members, stack.columns(), stack.weights, strict=True):
        own, own_background = x[:, columns], background[:, columns]
        risks = member.risk(np.vstack([own, own_background]))
        above_floor = np.array_equal(log_odds(risks), LOG_ODDS.of(risks))
        scale = LOG_ODDS if above_floor and scale_of(member) is LOG_ODDS else _IN_A_STACK
        values[:, columns] = weight * _values(member, scale, own, own_background, seed)
    return values
