"""The five texture matrices, in 3-D and at distance 1 (IBSI: Zwanenburg et al., Radiology 2020)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from crlmrad.features.fast import counting
from crlmrad.features.fast.levels import Levels
from crlmrad.features.fast.size_matrix import SizeMatrix
from crlmrad.features.fast.zones import find_zones, separate_neighbours

DIRECTIONS = np.array([step for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)])
_SEPARATE = separate_neighbours(DIRECTIONS)


@dataclass(frozen=True, eq=False)
class Lattice:
    """Where a region's voxels lie, which is the same for every filtered image."""

    inside: np.ndarray

    @cached_property
    def voxels(self) -> np.ndarray:
        """Flat positions in the box with a border of one voxel."""
        return np.flatnonzero(np.pad(self.inside, 1))

    @cached_property
    def steps(self) -> np.ndarray:
        _, height, width = np.add(self.inside.shape, 2)
        return DIRECTIONS @ (height * width, width, 1)

    def has_line(self, direction: np.ndarray) -> bool:
        """Whether two of the voxels, adjacent or not, lie on one line in this direction."""
        points = np.argwhere(self.inside)
        axis = np.flatnonzero(direction)[0]
        return len(np.unique(points - points[:, [axis]] * direction, axis=0)) < len(points)


@dataclass(frozen=True, eq=False)
class Texture:
    """The grey levels of one image on a lattice."""

    lattice: Lattice
    levels: Levels

    @cached_property
    def _grid(self) -> np.ndarray:
        voxels = self.lattice.voxels
        grid = np.zeros(voxels[-1] + self.lattice.steps.max() + counting.CHUNK, np.int16)
        grid[voxels] = self.levels.of_voxel
        return grid

    @property
    def _top(self) -> int:
        return int(self.levels.present[-1])

    @property
    def _arguments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
        return self._grid, self.lattice.voxels, self.lattice.steps, self._top

    @cached_property
    def _pairs_and_runs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """By direction and level: voxels after each other level, and n-th voxels of a run."""
        longest = max(self.lattice.inside.shape)
        table, links = counting.count_pairs_and_runs(*self._arguments, longest)
        table = table[self.levels.present].transpose(1, 0, 2).astype(float, order="C")
        unlike, nth = np.split(table, [self._top + 1], axis=2)
        nth[..., 0] = unlike.sum(axis=2)
        return unlike.take(self.levels.present, axis=2), nth, links

    def co_occurrences(self) -> np.ndarray:
        """GLCM[direction, i, j]: neighbouring voxels of levels i and j, in either order."""
        unlike, nth, _ = self._pairs_and_runs
        pairs = unlike + unlike.transpose(0, 2, 1)
        diagonal = np.arange(pairs.shape[1])
        pairs[:, diagonal, diagonal] = 2 * nth[..., 1:].sum(axis=2)
        return pairs

    def run_lengths(self) -> SizeMatrix:
        """GLRLM: straight runs of one level, in each direction along which the region extends."""
        unlike, nth, _ = self._pairs_and_runs
        adjacent = unlike.sum(axis=(1, 2)) + nth[..., 1:].sum(axis=(1, 2)) > 0
        extends = [
            near or self.lattice.has_line(d) for near, d in zip(adjacent, DIRECTIONS, strict=True)
        ]
        # A run of length n has an n-th voxel and none after it.
        runs = -np.diff(nth[extends][..., : nth.any(axis=(0, 1)).sum()], append=0)
        return SizeMatrix(runs, np.arange(1, runs.shape[2] + 1))

    def zone_sizes(self) -> SizeMatrix:
        """GLSZM: connected zones of one level."""
        links = self._pairs_and_runs[2]
        first, size = find_zones(self.lattice.voxels, links, self.lattice.steps, _SEPARATE)
        sizes = np.unique(size)
        present = self.levels.present
        cell = np.searchsorted(present, self._grid[first]) * len(sizes) + sizes.searchsorted(size)
        zones = np.bincount(cell, minlength=len(present) * len(sizes))
        return SizeMatrix(zones.reshape(1, len(present), -1), sizes)

    def dependences(self, tolerance: int) -> SizeMatrix:
        """GLDM: each voxel, together with its neighbours within `tolerance` of its level."""
        table = counting.count_dependences(*self._arguments, tolerance)[self.levels.present]
        return SizeMatrix(table[None], np.arange(1, table.shape[1] + 1))

    def tone_differences(self) -> np.ndarray:
        """NGTDM: by level, the summed distance of its voxels from their neighbours' mean level."""
        return counting.sum_tone_differences(*self._arguments)[self.levels.present]
