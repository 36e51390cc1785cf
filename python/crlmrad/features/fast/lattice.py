"""Where a region's voxels lie, which is the same for every filtered image."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from crlmrad.features.fast.lanes import WHOLE_LANES

DIRECTIONS = np.array([step for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)])


@dataclass(frozen=True, eq=False)
class Lattice:
    """The voxels `inside` a box, which has a border of one voxel and is then flattened."""

    inside: np.ndarray

    @cached_property
    def _bordered(self) -> np.ndarray:
        # Rows are long enough that no voxel is counted in the same step as one in the row before.
        return np.pad(
            self.inside, [(1, 1), (1, 1), (1, max(WHOLE_LANES - self.inside.shape[2], 1))]
        )

    @cached_property
    def voxels(self) -> np.ndarray:
        return np.flatnonzero(self._bordered)

    @cached_property
    def steps(self) -> np.ndarray:
        _, height, width = self._bordered.shape
        return DIRECTIONS @ (height * width, width, 1)

    @cached_property
    def extends(self) -> np.ndarray:
        """For each direction, whether two of the voxels, adjacent or not, lie on one line."""
        # Any solid region shows that in a few voxels about its middle.
        middle = self.voxels[max(len(self.voxels) // 2 - 32, 0) :][:64, None] + self.steps
        found = self.voxels.take(self.voxels.searchsorted(middle), mode="clip")
        adjacent = (found == middle).any(axis=0)
        return np.array([near or self._has_line(k) for k, near in enumerate(adjacent)])

    def _has_line(self, direction: int) -> bool:
        axis = np.flatnonzero(DIRECTIONS[direction])[0]
        points = np.argwhere(self.inside)
        feet = points - points[:, [axis]] * DIRECTIONS[direction]
        span = 3 * max(self.inside.shape)
        return len(np.unique(feet @ (span * span, span, 1))) < len(points)
