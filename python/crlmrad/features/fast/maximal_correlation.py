"""MCC: the root of the second eigenvalue of Q(i, j) = sum_k p(i, k) p(j, k) / (p(i) p(k)).

Q is similar to the square of the symmetric matrix p(i, j) / sqrt(p(i) p(j)), whose largest
eigenvalue is 1. A map needs millions of these, most under 10 x 10, where a call to LAPACK would
cost ten times the arithmetic.
"""

import numpy as np
from numba import njit, uint64

from crlmrad.features.fast.cells import EPSILON, Cells, kernel

_ZERO_ROOT = 1e-6
_PRECISION = 1e-12
# A repeated eigenvalue is approached by a constant factor at each step; a single one takes four.
_MOST_STEPS = 200


def maximal_correlations(pairs: Cells, present: np.ndarray) -> np.ndarray:
    """The MCC of each matrix, or NaN if it is empty. `present` are the whole region's levels."""
    roots = _second_eigenvalues(*pairs, int(present[-1]), len(present))
    if len(present) == 1:
        return roots + 1
    # Where i and j are independent the eigenvalue is 0. If every level occurs, rounding may make
    # it negative, and PyRadiomics then leaves that direction out of the mean.
    full = np.diff(pairs.starts) == len(present) * (len(present) + 1) // 2
    if (doubtful := np.flatnonzero(full & (roots < _ZERO_ROOT))).size:
        roots[doubtful] = _rounded_roots(pairs, doubtful, present)
    return roots


def _rounded_roots(pairs: Cells, matrices: np.ndarray, present: np.ndarray) -> np.ndarray:
    """From Q itself, summed in PyRadiomics' order, for matrices with no empty cell."""
    size = len(present)
    cells = pairs.starts[matrices, None] + np.arange(size * (size + 1) // 2)
    p = np.zeros((len(matrices), size, size))
    i, j = present.searchsorted(pairs.i[cells]), present.searchsorted(pairs.j[cells])
    p[np.arange(len(p))[:, None], i, j] = pairs.counts[cells]
    p = (p + p.transpose(0, 2, 1)) / (2 * p.sum(axis=(1, 2), keepdims=True))
    p_level = p.sum(axis=1)
    independent = p_level[:, :, None] * p_level[:, None, :] + EPSILON
    q = sum(p[:, :, None, k] * p[:, None, :, k] / independent[:, :, None, k] for k in range(size))
    with np.errstate(invalid="ignore"):
        return np.sqrt(np.sort(np.linalg.eigvals(q))[:, -2]).real


@kernel
def _second_eigenvalues(
    starts: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    counts: np.ndarray,
    top: int,
    most: int,
) -> np.ndarray:
    """Of each symmetric matrix, the second largest eigenvalue without its sign."""
    roots = np.full(len(starts) - 1, np.nan)
    by_level, row_of = np.zeros(top + 1), np.empty(top + 1, np.uint32)
    levels, root = np.empty(most + 1, np.uint32), np.empty(most)
    a, work = np.empty(most * most), np.empty(4 * most)
    for m in range(len(roots)):
        cells = range(starts[m], starts[m + 1])
        n, total = 0, 0.0
        for c in cells:
            for level in (lower[c], upper[c]):
                levels[n] = level
                n += by_level[level] == 0
                by_level[level] += counts[c]
                total += counts[c]
        for i in range(n):
            row_of[levels[i]], root[i] = i, np.sqrt(by_level[levels[i]])
            by_level[levels[i]] = 0
        # Less the eigenvector of 1, so that the eigenvalue wanted is the outermost.
        for i in range(n):
            weight = -root[i] / total
            for j in range(n):
                a[uint64(i * n + j)] = weight * root[j]
        for c in cells:
            i, j = row_of[lower[c]], row_of[upper[c]]
            value = counts[c] / np.sqrt((root[i] * root[j]) ** 2 + EPSILON * total**2)
            a[uint64(i * n + j)] += value
            a[uint64(j * n + i)] += value
        if n > 2:
            _tridiagonalise(a, n, work)
            roots[m] = _outermost(work, n)
        elif n:
            roots[m] = abs(a[0] + a[3]) if n == 2 else 0.0
    return roots


@njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"}, forceinline=True)
def _tridiagonalise(a: np.ndarray, n: int, work: np.ndarray) -> None:
    """By Householder's reflections of the flat n x n matrix, from its last row up.

    Leaves the diagonal in work[:n], and in work[n + k] the square of the entry at (k, k - 1).
    """
    v, w = uint64(2 * n), uint64(3 * n)
    for k in range(n - 1, -1, -1):
        row, size, squared = uint64(k * n), uint64(k), 0.0
        for j in range(size):
            work[v + j] = a[row + j]
            squared += a[row + j] ** 2
        work[k], work[n + k] = a[row + size], squared
        if k < 2 or squared < EPSILON**2:
            continue
        last = a[k * n + k - 1]
        length = np.copysign(np.sqrt(squared), last)
        work[2 * n + k - 1] += length
        scale, overlap = 1 / (squared + last * length), 0.0
        for i in range(size):
            total = 0.0
            for j in range(size):
                total += a[i * uint64(n) + j] * work[v + j]
            work[w + i] = total * scale
            overlap += total * scale * work[v + i]
        for i in range(size):
            work[w + i] -= overlap * scale / 2 * work[v + i]
        for i in range(size):
            along_v, along_w = work[v + i], work[w + i]
            for j in range(size):
                a[i * uint64(n) + j] -= along_v * work[w + j] + along_w * work[v + j]


@njit(cache=True, error_model="numpy", forceinline=True)
def _outermost(work: np.ndarray, n: int) -> float:
    """The largest absolute eigenvalue of the tridiagonal matrix, which is at most 1.

    Laguerre's iteration moves a bound inwards from both ends, and never passes an eigenvalue.
    """
    bound = 1 + _PRECISION
    for _ in range(_MOST_STEPS):
        # The characteristic polynomial at x and -x, by its pivots and their first two derivatives.
        above = below = (0.0, 0.0, 0.0, 0.0, 0.0)
        for k in range(n):
            above = _next_pivot(above, bound - work[k], work[n + k])
            below = _next_pivot(below, bound + work[k], work[n + k])
        step = min(_laguerre_step(above[3], above[4], n), _laguerre_step(below[3], below[4], n))
        if not step > _PRECISION:
            break
        # A hair short, so that rounding cannot carry the bound across the eigenvalue.
        bound -= step * (1 - 1e-9)
    return min(bound, 1.0)


Pivot = tuple[float, float, float, float, float]


@kernel
def _next_pivot(before: Pivot, diagonal: float, squared: float) -> Pivot:
    """For the pivot q: 1 / q, q' / q, q'' / q, and the sums so far of (log q)' and -(log q)''."""
    inverse, slope, bend, first, second = before
    pull = squared * inverse
    inverse = 1 / (diagonal - pull)
    slope, bend = (1 + pull * slope) * inverse, pull * (bend - 2 * slope**2) * inverse
    return inverse, slope, bend, first + slope, second + slope**2 - bend


@kernel
def _laguerre_step(first: float, second: float, n: int) -> float:
    if not 0 < first < np.inf:
        return 0.0
    return n / (first + np.sqrt(max((n - 1) * (n * second - first**2), 0.0)))
