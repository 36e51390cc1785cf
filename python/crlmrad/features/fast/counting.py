"""The compiled loops that count textures.

`grid` is the flattened box of grey levels, 0 outside the region and in a border around it.
`voxels` are the region's positions in it, ascending. `steps` are the distances in it to the 13
neighbours that come before a voxel. Indices are unsigned, to spare numba's test for negative ones.
"""

import numpy as np
from numba import njit, uint64

Steps = tuple[int, ...]

# `count_dependences` reads this far past a voxel, so the grid must end with as many zeros.
CHUNK = 128


@njit(cache=True)
def count_pairs_and_runs(
    grid: np.ndarray, voxels: np.ndarray, steps: Steps, top: int, longest: int
) -> tuple[np.ndarray, np.ndarray]:
    """One pass for both co-occurrences and runs, with one count for each voxel and direction.

    A voxel of level g whose neighbour in direction d has another level h counts in
    table[g, d, h]. Otherwise it is the n-th of a run, and counts in table[g, d, top + n].
    Also returns, for each voxel, a bit for each direction in which the neighbour has its level.
    """
    width = top + longest + 1
    table = np.zeros((top + 1, len(steps), width), np.uint32)
    cells = table.ravel()
    links = np.empty(len(voxels), np.uint16)
    # Run lengths are needed for one plane back only, so a ring of them stays in the cache.
    wrap = (1 << int(np.log2(max(steps)) + 1)) - 1
    runs = np.zeros((wrap + 1, len(steps)), np.uint16)
    for k, voxel in enumerate(voxels):
        level = grid[uint64(voxel)]
        row = level * len(steps) * width
        bits = 0
        for d in range(len(steps)):
            before = voxel - steps[d]
            other = grid[uint64(before)]
            same = np.int64(other == level)
            run = (runs[uint64(before & wrap), d] & -same) + 1
            runs[uint64(voxel & wrap), d] = run
            cells[uint64(row + d * width + (top + run if same else other))] += np.uint32(1)
            bits |= same << d
        links[k] = bits
    return table, links


@njit(cache=True)
def count_dependences(
    grid: np.ndarray, voxels: np.ndarray, steps: Steps, top: int, tolerance: int
) -> np.ndarray:
    """table[g, n]: voxels of level g that have n of 26 neighbours within `tolerance` of it."""
    table = np.zeros((top + 1, 2 * len(steps) + 1), np.int64)
    alike = np.empty(CHUNK, np.int16)
    limit = np.int16(min(tolerance, top))
    k = 0
    while k < len(voxels):
        start = voxels[k]
        alike[:] = 0
        # Comparing a whole stretch, in the region or not, lets the loop vectorise.
        for step in steps:
            for i in range(CHUNK):
                level = grid[uint64(start + i)]
                for other in (grid[uint64(start + i - step)], grid[uint64(start + i + step)]):
                    alike[i] += (other != 0) & (np.int16(abs(np.int16(level - other))) <= limit)
        while k < len(voxels) and voxels[k] < start + CHUNK:
            table[uint64(grid[uint64(voxels[k])]), uint64(alike[uint64(voxels[k] - start)])] += 1
            k += 1
    return table


@njit(cache=True)
def sum_tone_differences(
    grid: np.ndarray, voxels: np.ndarray, steps: Steps, top: int
) -> np.ndarray:
    """For each level, the sum over its voxels of |level - mean level of the neighbours|."""
    sums = np.zeros(top + 1)
    for voxel in voxels:
        total = neighbours = 0
        for step in steps:
            for other in (grid[uint64(voxel - step)], grid[uint64(voxel + step)]):
                total += other
                neighbours += other != 0
        if neighbours:
            sums[grid[voxel]] += abs(grid[voxel] - total / neighbours)
    return sums
