"""Texture matrices as lists of cells, the one form that the formulas read.

A region is one sample with large matrices. A map has a sample with small ones for every voxel.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import njit

# Compiled once and kept, free to run on several threads, and giving NaN for 0 / 0.
kernel = njit(cache=True, nogil=True, error_model="numpy")

# PyRadiomics adds this wherever it could divide by zero or take its logarithm.
EPSILON = np.spacing(1.0)
_SMALL_N_LOG_N = np.arange(1024) * np.log2(np.arange(1024).clip(min=1))


class Cells(NamedTuple):
    """Matrix m has the cells from starts[m] up to starts[m + 1]: none is empty or listed twice.

    `i` is a grey level, and `j` another level or a size. A sample has one matrix, or one for each
    direction, and these follow each other. All four arrays are uint32.
    """

    starts: np.ndarray
    i: np.ndarray
    j: np.ndarray
    counts: np.ndarray


def one_matrix(i: np.ndarray, j: np.ndarray, counts: np.ndarray) -> Cells:
    return Cells(*(np.asarray(part, np.uint32) for part in ([0, len(i)], i, j, counts)))


def blank_features(names: Iterable[str], rows: int) -> np.ndarray:
    """Records with a field for each name, for a kernel to fill."""
    fields = [(name, np.float64) for name in names]
    return np.full(rows * len(fields), np.nan).view(fields)


def by_name(records: np.ndarray, directions: int = 1) -> dict[str, np.ndarray]:
    """Each feature in each sample: its mean over the directions in which it is defined."""
    names = records.dtype.names or ()
    means = _defined_means(records.view(np.float64).reshape(-1, directions, len(names)))
    return dict(zip(names, means.T, strict=True))


@kernel
def _defined_means(table: np.ndarray) -> np.ndarray:
    samples, directions, features = table.shape
    means, defined = np.zeros((samples, features)), np.empty(features)
    for sample in range(samples):
        defined[:] = 0
        for direction in range(directions):
            for k in range(features):
                value = table[sample, direction, k]
                means[sample, k] += value if value == value else 0.0
                defined[k] += 1.0 if value == value else 0.0
        for k in range(features):
            means[sample, k] /= defined[k]
    return means


@kernel
def n_log_n(count: int) -> float:
    return _SMALL_N_LOG_N[np.uint64(count)] if count < 1024 else count * np.log2(count)


@kernel
def entropy(sum_of_n_log_n: float, total: int) -> float:
    """-sum p log2 p of counts that add up to `total`. PyRadiomics' is just under 0 for one."""
    return (n_log_n(total) - sum_of_n_log_n) / total - np.log2(1 + EPSILON)
