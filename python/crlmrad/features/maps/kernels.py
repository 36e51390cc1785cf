"""The box of voxels around each voxel of a map, and its texture matrices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from crlmrad.features.fast.cells import Cells
from crlmrad.features.fast.lattice import DIRECTIONS
from crlmrad.features.fast.levels import MAX_LEVELS, Levels
from crlmrad.features.maps import counting


@dataclass(frozen=True, eq=False)
class Footprint:
    """The places in a kernel, as steps from its centre, and how they line up in each direction.

    `lines` lists the places line after line, and `goes_on` says which have the next on their line.
    Those are `pairs` of neighbours; direction d has the pairs from bounds[d] to bounds[d + 1].
    """

    places: np.ndarray
    lines: np.ndarray
    goes_on: np.ndarray
    pairs: np.ndarray
    bounds: np.ndarray


def footprint(radii: np.ndarray) -> Footprint:
    """The footprint of a box that reaches `radii` voxels from its centre along z, y and x."""
    places = np.argwhere(np.ones(2 * radii + 1, bool)) - radii
    lines = np.zeros((len(DIRECTIONS), len(places) + 1), np.uint32)
    for line, direction in zip(lines, DIRECTIONS, strict=True):
        along = places[:, np.flatnonzero(direction)[0]]
        line[:-1] = np.lexsort([along, *(places - np.outer(along, direction)).T])
    goes_on = (np.diff(places[lines], axis=1) == DIRECTIONS[:, None]).all(axis=2)
    goes_on[:, -1] = False
    pairs = np.column_stack([lines[:, :-1][goes_on], lines[:, 1:][goes_on]])
    bounds = np.cumsum([0, *goes_on.sum(axis=1)]).astype(np.uint32)
    return Footprint(places, lines, goes_on, pairs, bounds)


@dataclass(frozen=True, eq=False)
class Kernels:
    """Some kernels of one image, as `Samples`.

    voxels[k, w] is the position of place k of kernel w in `image` and in `grid`, which hold
    infinity and level 0 wherever no voxel counts.
    """

    footprint: Footprint
    voxels: np.ndarray
    image: np.ndarray
    grid: np.ndarray
    levels: Levels

    @cached_property
    def _tones(self) -> np.ndarray:
        return self.grid.take(self.voxels)

    @cached_property
    def _ordered(self) -> np.ndarray:
        return np.sort(self.image.take(self.voxels.T))

    @cached_property
    def _histogram(self) -> Cells:
        return self._by_size(np.ones_like(self._tones))

    def _by_size(self, sizes: np.ndarray) -> Cells:
        return Cells(*counting.tally(*counting.voxel_items(self._tones, sizes)))

    def intensities(self) -> np.ndarray:
        return self._ordered

    def ranked(self, ranks: np.ndarray) -> np.ndarray:
        return self._ordered.take(ranks + np.arange(len(ranks))[:, None] * len(self.voxels))

    def histogram(self) -> Cells:
        return self._histogram

    def co_occurrences(self) -> Cells:
        items = counting.pair_items(self._tones, self.footprint.pairs, self.footprint.bounds)
        return Cells(*counting.tally(*items))

    def run_lengths(self) -> Cells:
        items = counting.run_items(self._tones, self.footprint.lines, self.footprint.goes_on)
        return Cells(*counting.tally(*items))

    def zone_sizes(self) -> Cells:
        return self._by_size(counting.zone_sizes(self._tones, self.footprint.pairs))

    def dependences(self, tolerance: int) -> Cells:
        limit = min(tolerance, MAX_LEVELS + 2)
        return self._by_size(counting.dependence_sizes(self._tones, self.footprint.pairs, limit))

    def tone_differences(self) -> np.ndarray:
        starts, levels, top = self._histogram.starts, self._histogram.i, self.levels.present[-1]
        return counting.tone_differences(self._tones, self.footprint.pairs, starts, levels, top)
