"""A sum of decision trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from crlmrad.models.linked_sum import Scored
from crlmrad.models.samples import Array


@dataclass(frozen=True, eq=False)
class Trees(Scored):
    """The nodes of all trees in one list, each tree starting at one of `roots`.

    A row goes to `left` if its `feature` is at most `threshold`, and otherwise to `right`. A leaf
    is its own child on both sides, and adds its `value`. `width` is the number of features.
    """

    width: int
    roots: Array
    feature: Array
    threshold: Array
    left: Array
    right: Array
    value: Array

    def __post_init__(self) -> None:
        # SHAP walks these arrays in compiled code, which checks no bounds and must terminate.
        super().__post_init__()
        nodes = np.arange(len(self.value))
        per_node = (self.feature, self.threshold, self.left, self.right, self.value)
        if any(part.shape != nodes.shape for part in per_node):
            raise ValueError("the trees' arrays differ in size")
        links = np.concatenate([self.roots, self.left, self.right])
        for index, limit in ((links, len(nodes)), (self.feature, self.width)):
            if index.dtype.kind != "i" or index.min() < 0 or index.max() >= limit:
                raise ValueError("a tree points outside its arrays")
        leaf = (self.left == nodes) & (self.right == nodes)
        if not (leaf | ((self.left > nodes) & (self.right > nodes))).all():
            raise ValueError("a tree has a loop")
        reached = np.concatenate([self.roots, self.left[~leaf], self.right[~leaf]])
        if not np.array_equal(np.sort(reached), nodes):
            raise ValueError("a node belongs to no tree, or to two")

    @classmethod
    def of(cls, trees: Sequence[Any], values: Sequence[Array], **scale: Any) -> Self:
        """Copy fitted scikit-learn `Tree` structures, with one array of node values for each."""
        sizes = np.array([tree.node_count for tree in trees])
        roots = np.cumsum(sizes) - sizes
        left, right, feature, threshold = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold")
        )
        leaf, nodes, offset = left < 0, np.arange(len(left)), np.repeat(roots, sizes)
        return cls(
            width=int(trees[0].n_features),
            roots=roots,
            feature=np.where(leaf, 0, feature),
            threshold=threshold,
            left=np.where(leaf, nodes, left + offset),
            right=np.where(leaf, nodes, right + offset),
            value=np.where(leaf, np.concatenate(values), 0.0),
            **scale,
        )

    def comparable(self, x: Array) -> Array:
        """`x` as the thresholds meet it: scikit-learn grows and reads trees in single precision."""
        if x.shape[1] != self.width:
            raise ValueError(f"Expected {self.width} features, got {x.shape[1]}.")
        return np.ascontiguousarray(x, dtype=np.float32)

    def total(self, x: Array) -> Array:
        x = self.comparable(x)
        rows = np.arange(len(x))[:, None]
        node = np.tile(self.roots, (len(x), 1))
        while ((left := self.left[node]) != node).any():
            goes_left = x[rows, self.feature[node]] <= self.threshold[node]
            node = np.where(goes_left, left, self.right[node])
        return self.value[node].sum(axis=1)
