"""The compiled loops that count textures in many kernels at once.

tones[k, w] is the grey level at place k of kernel w, or 0 where no voxel counts. Each row of
`pairs` names two places that are neighbours. Loops over kernels are innermost where they can be,
so that they vectorise; the others avoid branches, which a texture makes unpredictable.
"""

import numpy as np
from numba import int64, uint64

from crlmrad.features.fast.cells import kernel

# Cells before they are tallied: the start of each matrix, and the i and j of every item in it.
Items = tuple[np.ndarray, np.ndarray, np.ndarray]
_NO_PLACE = np.iinfo(np.int16).max


@kernel
def tally(starts: np.ndarray, i: np.ndarray, j: np.ndarray) -> tuple[np.ndarray, ...]:
    """The arrays of `Cells`, from items, which are overwritten."""
    height = width = 1
    for item in range(starts[-1]):
        height, width = max(height, int64(i[item]) + 1), max(width, int64(j[item]) + 1)
    # One past the cell that last held each (i, j); an earlier matrix's cells need no clearing.
    latest = np.zeros((height, width), np.uint32)
    counts, bounds = np.zeros(starts[-1], np.uint32), np.zeros_like(starts)
    used = 0
    for m in range(len(starts) - 1):
        before = used
        for item in range(starts[m], starts[m + 1]):
            row, column = i[item], j[item]
            known = int64(latest[row, column])
            used += known <= before
            cell = uint64((used if known <= before else known) - 1)
            latest[row, column] = cell + uint64(1)
            i[cell], j[cell] = row, column
            counts[cell] += np.uint32(1)
        bounds[m + 1] = used
    return bounds, i[:used], j[:used], counts[:used]


@kernel
def _room(matrices: int, items: int) -> Items:
    i, j = np.empty(items + 1, np.uint32), np.empty(items + 1, np.uint32)
    return np.zeros(matrices + 1, np.uint32), i, j


@kernel
def voxel_items(tones: np.ndarray, sizes: np.ndarray) -> Items:
    """An item (level, size) for each voxel whose size is not 0."""
    starts, i, j = _room(tones.shape[1], tones.size)
    n = uint64(0)
    for w in range(tones.shape[1]):
        for k in range(len(tones)):
            i[n], j[n] = tones[k, w], sizes[k, w]
            n += uint64((tones[k, w] != 0) & (sizes[k, w] != 0))
        starts[w + 1] = n
    return starts, i, j


@kernel
def pair_items(tones: np.ndarray, pairs: np.ndarray, bounds: np.ndarray) -> Items:
    """The two levels of each pair. Direction d has the pairs from bounds[d] to bounds[d + 1]."""
    directions, kernels = len(bounds) - 1, tones.shape[1]
    starts, i, j = _room(kernels * directions, kernels * len(pairs))
    n = uint64(0)
    for w in range(kernels):
        for d in range(directions):
            for pair in range(bounds[d], bounds[d + 1]):
                one, other = tones[pairs[pair, 0], w], tones[pairs[pair, 1], w]
                i[n], j[n] = min(one, other), max(one, other)
                n += uint64(min(one, other) != 0)
            starts[w * directions + d + 1] = n
    return starts, i, j


@kernel
def run_items(tones: np.ndarray, lines: np.ndarray, goes_on: np.ndarray) -> Items:
    """Each run's level and length. lines[d] lists the places line after line, and one to spare.

    A direction in which no line holds two voxels has no runs.
    """
    places, kernels = tones.shape
    starts, i, j = _room(kernels * len(lines), tones.size * len(lines))
    n = uint64(0)
    for w in range(kernels):
        for d in range(len(lines)):
            before, length, on_line, fullest = n, 1, 0, 0
            level = tones[lines[d, 0], w]
            for k in range(places):
                following = tones[lines[d, k + 1], w]
                longer = goes_on[d, k] & (following == level)
                i[n], j[n] = level, length
                n += uint64((level != 0) & (not longer))
                length = length * longer + 1
                on_line += level != 0
                fullest = max(fullest, on_line)
                on_line *= goes_on[d, k]
                level = following
            n = n if fullest > 1 else before
            starts[w * len(lines) + d + 1] = n
    return starts, i, j


@kernel
def zone_sizes(tones: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The size of each zone at its first place, and 0 at its others."""
    places, kernels = tones.shape
    first = np.empty_like(tones)
    for k in range(places):
        first[k] = k
    # Neighbours of one level take the lesser of their labels, to and fro until nothing changes.
    unlinked, before, total = np.empty(kernels, np.int16), -1, 0
    while total != before:
        for step in range(1 - len(pairs), len(pairs)):
            pair = uint64(len(pairs) - 1 - abs(step))
            a, b = pairs[pair, 0], pairs[pair, 1]
            for w in range(kernels):
                unlinked[w] = 0 if tones[a, w] == tones[b, w] else _NO_PLACE
            for w in range(kernels):
                first[a, w] = min(first[a, w], np.int16(first[b, w] | unlinked[w]))
            for w in range(kernels):
                first[b, w] = min(first[b, w], np.int16(first[a, w] | unlinked[w]))
        before, total = total, first.sum()
    sizes = np.zeros_like(tones)
    for k in range(places):
        for w in range(kernels):
            sizes[uint64(first[k, w]), w] += 1
    return sizes


@kernel
def dependence_sizes(tones: np.ndarray, pairs: np.ndarray, tolerance: int) -> np.ndarray:
    """For each voxel, 1 and its neighbours whose level is within `tolerance` of its own."""
    sizes, alike = np.ones_like(tones), np.empty(tones.shape[1], np.int16)
    limit = np.int16(tolerance)
    for pair in range(len(pairs)):
        a, b = pairs[pair, 0], pairs[pair, 1]
        for w in range(len(alike)):
            low, high = min(tones[a, w], tones[b, w]), max(tones[a, w], tones[b, w])
            alike[w] = (low != 0) & (np.int16(high - low) <= limit)
        for place in (a, b):
            for w in range(len(alike)):
                sizes[place, w] += alike[w]
    return sizes


@kernel
def tone_differences(
    tones: np.ndarray, pairs: np.ndarray, starts: np.ndarray, levels: np.ndarray, top: int
) -> np.ndarray:
    """For each cell of the kernels' histograms, the sum of |level - neighbours' mean level|."""
    places, kernels = tones.shape
    total, neighbours = np.zeros(tones.shape, np.uint16), np.zeros(tones.shape, np.uint16)
    for pair in range(len(pairs)):
        for side in range(2):
            place, other = pairs[pair, side], pairs[pair, 1 - side]
            for w in range(kernels):
                total[place, w] += tones[other, w]
                neighbours[place, w] += tones[other, w] != 0
    by_level, sums = np.zeros(top + 1), np.empty(len(levels))
    for w in range(kernels):
        for k in range(places):
            if neighbours[k, w]:
                by_level[uint64(tones[k, w])] += abs(tones[k, w] - total[k, w] / neighbours[k, w])
        for c in range(starts[w], starts[w + 1]):
            sums[c], by_level[levels[c]] = by_level[levels[c]], 0
    return sums
