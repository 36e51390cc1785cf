"""Carry the Shapley values of a sum through a function of that sum.

As features join in random order, their running sum is close to a Brownian bridge from the
reference's total to the patient's, with the sum of squared values as its variance. To first order
a feature is then worth its value times the function's mean slope along that bridge. `settled`
adds the second-order term, which is proportional to the squared value.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.polynomial.legendre import leggauss
from scipy.special import erfcx

from crlmrad.models.samples import Array

_STEP = 1e-4


def unit_quadrature(points: int) -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights for a mean over 0 to 1."""
    nodes, weights = leggauss(points)
    return (nodes + 1) / 2, weights / 2


def through_curve(values: Array, start: float, curve: Callable[[Array], Array]) -> Array:
    """First-order values of `curve(start + sum of values)`, for a smooth curve."""
    share, weight = unit_quadrature(16)
    z, z_weight = hermegauss(9)
    mean = start + np.outer(values.sum(axis=1), share)
    sd = np.outer(np.linalg.norm(values, axis=1), np.sqrt(share * (1 - share)))
    points = mean[..., None] + sd[..., None] * z
    slope = (curve(points + _STEP) - curve(points - _STEP)) / (2 * _STEP)
    return values * (slope @ z_weight @ weight / z_weight.sum())[:, None]


def through_step(values: Array, start: float, cut: float) -> Array:
    """First-order values of whether `start + sum of values` reaches `cut`.

    A step's mean slope is the bridge's expected local time at the cut, which has a closed form.
    """
    sd = np.maximum(np.linalg.norm(values, axis=1), 1e-12)
    before, after = (start - cut) / sd, (start + values.sum(axis=1) - cut) / sd
    reaches_cut = np.exp(-2 * np.maximum(before * after, 0))
    local_time = np.sqrt(np.pi / 2) * erfcx((np.abs(before) + np.abs(after)) / np.sqrt(2))
    return values * (reaches_cut * local_time / sd)[:, None]


def settled(values: Array, change: Array, differs: Array) -> Array:
    """Make each row sum to its `change`, sharing the remainder by squared value.

    In a row with no value at all, the features that `differs` marks share it equally.
    """
    largest = np.abs(values).max(axis=1, keepdims=True)
    weight = np.where(largest > 0, (values / np.where(largest > 0, largest, 1)) ** 2, differs)
    remainder = (change - values.sum(axis=1)) / np.maximum(weight.sum(axis=1), 1)
    return values + weight * remainder[:, None]
