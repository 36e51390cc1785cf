"""A Gaussian and its second derivative as recursive filters (Deriche, INRIA report 1893, 1993)."""

from functools import lru_cache
from typing import Any

import numpy as np
from numba import njit

from crlmrad.features.fast.lanes import LANES, add, filled, load, multiply, multiply_add, store

# For x >= 0 the kernel is the sum over two terms of Re(amplitude * exp(rate * x / sigma)).
# The constants are Farneback and Westin's (J Math Imaging Vis 2006), which ITK uses.
_RATES = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_GAUSSIAN = np.array([1.3530 - 1.8151j, -0.3531 - 0.0902j])
_SECOND_DERIVATIVE = np.array([-1.3563 - 5.2318j, 0.3446 + 2.2355j])
ORDER = 4


@lru_cache(maxsize=256)
def recursion(sigma_mm: float, spacing_mm: float, derivative: bool) -> np.ndarray:
    """Taps on the input going forward and going back, and the feedback taps of both.

    Then for each way the state that a line of ones leaves, as if its end had gone on for ever.
    """
    poles = np.exp(_RATES * spacing_mm / sigma_mm)

    def area(amplitudes: np.ndarray) -> float:
        return np.sum(amplitudes * (1 + poles) / (1 - poles)).real

    if derivative:
        # No response to a constant, and the response sigma^2 to x^2 / 2.
        amplitudes = _SECOND_DERIVATIVE - _GAUSSIAN * area(_SECOND_DERIVATIVE) / area(_GAUSSIAN)
        amplitudes *= sigma_mm**2 / np.sum(amplitudes * poles * (1 + poles) / (1 - poles) ** 3).real
    else:
        amplitudes = _GAUSSIAN / area(_GAUSSIAN)
    kernel = (poles ** np.arange(ORDER + 1)[:, None] @ amplitudes).real
    feedback = np.poly([*poles, *poles.conj()]).real
    forward = np.convolve(kernel, feedback)[:ORDER]
    backward = np.convolve(kernel[1:], feedback)[:ORDER]
    inherited = [taps - feedback[1:] * taps.sum() / feedback.sum() for taps in (forward, backward)]
    steady = np.cumsum(np.fliplr(inherited), axis=1)[:, ::-1] - [forward, backward]
    return np.array([forward, backward, -feedback[1:], *steady])


@njit(cache=True)
def filter_lines(source: np.ndarray, result: np.ndarray, first: int, taps: np.ndarray) -> None:
    """Filter along the middle axis, and keep as much as fits in `result` from `first` on.

    The last axis holds a multiple of `LANES` lines. `taps` are those of `recursion`.
    """
    groups, length, width = source.shape
    stop = first + result.shape[1]
    forward, back, feedback = _four(taps[0]), _four(taps[1]), _four(taps[2])
    ahead, behind = _four(taps[3]), _four(taps[4])
    onward = np.empty(stop * LANES)
    for group in range(groups):
        for column in range(0, width, LANES):
            start = group * length * width + column
            state = _times(load(source, start), ahead)
            for t in range(stop):
                y, state = _step(load(source, start + t * width), state, forward, feedback)
                store(onward, t * LANES, y)
            # The way back lags by one voxel, so that the centre counts once.
            x = load(source, start + (length - 1) * width)
            state, kept = _times(x, behind), group * (stop - first) * width + column
            for t in range(length - 1, first - 1, -1):
                y, state = _step(x, state, back, feedback)
                x = load(source, start + t * width)
                if t < stop:
                    store(result, kept + (t - first) * width, add(y, load(onward, t * LANES)))


@njit(inline="always")
def _four(row: np.ndarray) -> Any:
    return filled(row[0]), filled(row[1]), filled(row[2]), filled(row[3])


@njit(inline="always")
def _step(x: Any, state: Any, taps: Any, feedback: Any) -> Any:
    """y[t] = sum_k taps[k] x[t - k] + feedback[k] y[t - 1 - k], and what the next four inherit."""
    y = multiply_add(taps[0], x, state[0])
    return y, (
        multiply_add(feedback[0], y, multiply_add(taps[1], x, state[1])),
        multiply_add(feedback[1], y, multiply_add(taps[2], x, state[2])),
        multiply_add(feedback[2], y, multiply_add(taps[3], x, state[3])),
        multiply(feedback[3], y),
    )


@njit(inline="always")
def _times(x: Any, four: Any) -> Any:
    return multiply(x, four[0]), multiply(x, four[1]), multiply(x, four[2]), multiply(x, four[3])
