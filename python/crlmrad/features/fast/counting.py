"""The compiled loops that count textures.

`grid` is the flattened box of grey levels, 0 outside the region and in a border around it.
`voxels` are the region's positions in it, ascending. `steps` are the distances in it to the 13
neighbours that come before a voxel: 1, and then none under `WHOLE_LANES`.
Indices are unsigned, to spare numba's test for negative ones.
"""

import numpy as np
from numba import int64, njit, uint64

from crlmrad.features.fast.lanes import WHOLE_LANES, add, filled, if_equal, load, store

_DIRECTIONS = 13
# The directions of one cell fill a cache line, and need no multiplication to be found.
_ROOM = 16
# Stretches of up to this many positions are compared at once, in the region or not. The grid must
# end with as many zeros.
CHUNK = 2 * WHOLE_LANES


@njit(cache=True)
def place(levels: np.ndarray, voxels: np.ndarray, grid: np.ndarray) -> np.ndarray:
    for k in range(len(voxels)):
        grid[uint64(voxels[uint64(k)])] = levels[k]
    return grid


@njit(cache=True)
def count_pairs_and_runs(
    grid: np.ndarray, voxels: np.ndarray, steps: np.ndarray, top: int, longest: int
) -> tuple[np.ndarray, np.ndarray]:
    """One pass for both co-occurrences and runs, with one count for each voxel and direction.

    A voxel of level g whose neighbour in direction d has another level h counts in
    table[g, h, d]. Otherwise it is the n-th of a run, and counts in table[g, top + n, d].
    Also returns, for each voxel, a bit for each direction in which the neighbour has its level.
    """
    width = top + longest + 1
    table = np.zeros((top + 1, width, _ROOM), np.uint32)
    cells, links = table.reshape(-1), np.empty(len(voxels), np.uint16)
    columns = np.empty((_DIRECTIONS, WHOLE_LANES), np.uint16)
    bits = np.empty(WHOLE_LANES, np.uint16)
    # Run lengths are needed one plane back only, so they are kept in a ring. Its first lanes are
    # repeated after its end, for a stretch that runs over.
    wrap = (1 << int(np.log2(steps.max() + 2 * WHOLE_LANES) + 1)) - 1
    ring = wrap + 1 + 3 * WHOLE_LANES
    runs = np.zeros(_DIRECTIONS * ring, np.int16)
    zero, one, k, run = filled(0), filled(1), 0, 0
    while k < len(voxels):
        start = voxels[uint64(k)]
        levels, linked, here = load(grid, start), zero, start & wrap
        for d in range(1, _DIRECTIONS):
            others, row = load(grid, start - steps[d]), d * ring + WHOLE_LANES
            before = load(runs, row + ((start - steps[d]) & wrap))
            nth = add(if_equal(levels, others, before, zero), one)
            store(runs, row + here, nth)
            if here < WHOLE_LANES:
                store(runs, row + here + wrap + 1, nth)
            elif here > wrap + 1 - WHOLE_LANES:
                store(runs, row + here - wrap - 1, nth)
            store(columns, d * WHOLE_LANES, if_equal(levels, others, add(nth, filled(top)), others))
            linked = add(linked, if_equal(levels, others, filled(1 << d), zero))
        store(bits, 0, linked)
        while k < len(voxels) and voxels[uint64(k)] < start + WHOLE_LANES:
            at, level = uint64(voxels[uint64(k)] - start), grid[uint64(voxels[uint64(k)])]
            other, row = grid[uint64(voxels[uint64(k)] - 1)], uint64(level) * uint64(width * _ROOM)
            alike = int64(level == other)
            run = run * alike + 1
            cells[row + uint64((other + alike * (top + run - other)) * _ROOM)] += np.uint32(1)
            for d in range(1, _DIRECTIONS):
                cells[row + uint64(columns[d, at] * _ROOM + d)] += np.uint32(1)
            links[uint64(k)] = bits[at] + alike
            k += 1
    return table, links


@njit(cache=True)
def pair_cells(table: np.ndarray, present: np.ndarray) -> tuple[np.ndarray, ...]:
    """The co-occurrences in a table of `count_pairs_and_runs`, as the arrays of `Cells`."""
    top = len(table) - 1
    starts = np.zeros(_DIRECTIONS + 1, np.uint32)
    cells = np.empty((3, _DIRECTIONS * len(present) * (len(present) + 1) // 2), np.uint32)
    c = 0
    for d in range(_DIRECTIONS):
        for row, i in enumerate(present):
            alike = 0
            for column in range(top + 1, table.shape[1]):
                alike += table[i, column, d]
            for k in range(row, len(present)):
                j = present[k]
                count = alike if i == j else int64(table[i, j, d] + table[j, i, d])
                cells[0, c], cells[1, c], cells[2, c] = i, j, count
                c += count > 0
        starts[d + 1] = c
    return starts, cells[0, :c], cells[1, :c], cells[2, :c]


@njit(cache=True)
def run_cells(
    table: np.ndarray, present: np.ndarray, extends: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The runs in that table, for the directions in which the region `extends`."""
    top, longest = len(table) - 1, table.shape[1] - len(table)
    starts = np.zeros(_DIRECTIONS + 1, np.uint32)
    cells = np.empty((3, _DIRECTIONS * len(present) * longest), np.uint32)
    c = 0
    for d in range(_DIRECTIONS):
        for i in present[: len(present) * extends[d]]:
            reaching, length = 0, 1
            for column in range(top + 1):
                reaching += table[i, column, d]
            # A run of length n has an n-th voxel and none after it.
            while reaching:
                longer = int64(table[i, top + length + 1, d]) if length < longest else 0
                cells[0, c], cells[1, c], cells[2, c] = i, length, reaching - longer
                c += reaching > longer
                reaching, length = longer, length + 1
        starts[d + 1] = c
    return starts, cells[0, :c], cells[1, :c], cells[2, :c]


@njit(cache=True)
def count_dependences(
    grid: np.ndarray, voxels: np.ndarray, steps: np.ndarray, top: int, tolerance: int
) -> np.ndarray:
    """table[g, n]: voxels of level g that have n of 26 neighbours within `tolerance` of it."""
    table = np.zeros((top + 1, 2 * _DIRECTIONS + 1), np.int64)
    alike = np.empty(CHUNK, np.int16)
    limit = np.int16(min(tolerance, top))
    k = 0
    while k < len(voxels):
        start = voxels[k]
        alike[:] = 0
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
    grid: np.ndarray, voxels: np.ndarray, steps: np.ndarray, top: int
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
