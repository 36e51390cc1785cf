"""Exact Shapley values of a sum of trees (interventional TreeSHAP; Lundberg et al., 2020)."""

import numpy as np
from numba import njit

from crlmrad.models.samples import Array
from crlmrad.models.trees import Trees

_OPEN, _PATIENT, _REFERENCE = 0, 1, -1


def tree_values(trees: Trees, x: Array, reference: Array) -> Array:
    """Each feature's share of `trees.total(x)` less the reference's total."""
    x, reference = trees.comparable(x), trees.comparable(reference[None])[0]
    return _values(
        x,
        reference,
        trees.roots,
        trees.feature,
        trees.threshold,
        trees.left,
        trees.right,
        trees.value,
    )


@njit(cache=True)
def _values(
    x: Array,
    reference: Array,
    roots: Array,
    feature: Array,
    threshold: Array,
    left: Array,
    right: Array,
    value: Array,
) -> Array:
    """Follow both rows down each tree, and take both branches where a new feature parts them.

    A leaf is reached by the coalitions that hold `a` certain features and lack `b` others. Its
    value goes to the former with weight (a-1)! b! / (a+b)!, and from the latter likewise.
    """
    width = x.shape[1]
    values = np.zeros(x.shape)
    source = np.zeros(width, np.int8)
    # The features that have parted the rows so far, and where the reference went at each.
    parted, other_branch = np.zeros(width, np.int64), np.zeros(width, np.int64)
    for row in range(len(x)):
        for root in roots:
            node, depth = root, 0
            while True:
                while left[node] != node:
                    j = feature[node]
                    own = left[node] if x[row, j] <= threshold[node] else right[node]
                    other = left[node] if reference[j] <= threshold[node] else right[node]
                    if own != other and source[j] == _OPEN:
                        source[j], parted[depth], other_branch[depth] = _PATIENT, j, other
                        depth += 1
                    node = other if source[j] == _REFERENCE else own

                held = 0
                for i in range(depth):
                    held += source[parted[i]] == _PATIENT
                share = value[node]
                for k in range(1, held + 1):
                    share *= k / (depth - held + k)
                for i in range(depth):
                    j = parted[i]
                    values[row, j] += share / (held if source[j] == _PATIENT else held - depth)

                while depth > 0 and source[parted[depth - 1]] == _REFERENCE:
                    depth -= 1
                    source[parted[depth]] = _OPEN
                if depth == 0:
                    break
                source[parted[depth - 1]] = _REFERENCE
                node = other_branch[depth - 1]
    return values
