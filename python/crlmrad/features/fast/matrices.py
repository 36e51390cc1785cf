"""The texture matrices of a whole region."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crlmrad.features.fast import counting
from crlmrad.features.fast.cells import Cells, one_matrix
from crlmrad.features.fast.lattice import DIRECTIONS, Lattice
from crlmrad.features.fast.levels import Levels
from crlmrad.features.fast.ranks import order_statistics
from crlmrad.features.fast.zones import find_zones, separate_neighbours

_SEPARATE = separate_neighbours(DIRECTIONS)


@dataclass(frozen=True, eq=False)
class Texture:
    """The grey levels of one image on a lattice, as `Samples` with a single sample."""

    lattice: Lattice
    levels: Levels

    @cached_property
    def _grid(self) -> np.ndarray:
        voxels = self.lattice.voxels
        grid = np.zeros(voxels[-1] + self.lattice.steps.max() + counting.CHUNK, np.int16)
        return counting.place(self.levels.of_voxel, voxels, grid)

    @property
    def _top(self) -> int:
        return int(self.levels.present[-1])

    @property
    def _arguments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
        return self._grid, self.lattice.voxels, self.lattice.steps, self._top

    @cached_property
    def _table_and_links(self) -> tuple[np.ndarray, np.ndarray]:
        return counting.count_pairs_and_runs(*self._arguments, max(self.lattice.inside.shape))

    def intensities(self) -> np.ndarray:
        return self.levels.values[None]

    def ranked(self, ranks: np.ndarray) -> np.ndarray:
        return order_statistics(self.levels.values, *self.levels.span, ranks[0])[None]

    def histogram(self) -> Cells:
        present = self.levels.present
        return one_matrix(present, np.zeros_like(present), self.levels.counts)

    def co_occurrences(self) -> Cells:
        return Cells(*counting.pair_cells(self._table_and_links[0], self.levels.present))

    def run_lengths(self) -> Cells:
        table, present = self._table_and_links[0], self.levels.present
        return Cells(*counting.run_cells(table, present, self.lattice.extends))

    def zone_sizes(self) -> Cells:
        links = self._table_and_links[1]
        first, size = find_zones(self.lattice.voxels, links, self.lattice.steps, _SEPARATE)
        cells, counts = np.unique(
            size * np.int64(self._top + 1) + self._grid[first], return_counts=True
        )
        sizes, levels = np.divmod(cells, self._top + 1)
        return one_matrix(levels, sizes, counts)

    def dependences(self, tolerance: int) -> Cells:
        table = counting.count_dependences(*self._arguments, tolerance)
        levels, alike = table.nonzero()
        return one_matrix(levels, alike + 1, table[levels, alike])

    def tone_differences(self) -> np.ndarray:
        return counting.sum_tone_differences(*self._arguments)[self.levels.present]
