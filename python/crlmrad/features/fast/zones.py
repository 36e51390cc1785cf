"""Zones: 26-connected groups of voxels of one grey level, found in one pass by Rem's union-find."""

import numpy as np
from numba import njit, uint32, uint64


def separate_neighbours(directions: np.ndarray) -> np.ndarray:
    """For each set of earlier neighbours, given as bits, one from each group that touches.

    Neighbours that touch each other are in one zone already, so a voxel need only join one of
    them: the farthest back, which it need not wait for. Each row lists directions, and ends
    with -1.
    """
    count = len(directions)
    touching = np.abs(directions[:, None] - directions).max(axis=2) <= 1
    sets = np.arange(1 << count)
    members = (sets[:, None] >> np.arange(count)) & 1 == 1
    grown = np.bitwise_or.reduce(members * (touching @ (1 << np.arange(count))), axis=1)
    table = np.full((len(sets), 8), -1, np.int8)
    for column in table.T:
        column[sets > 0] = last = np.log2(sets[sets > 0]).astype(int)
        group = np.zeros_like(sets)
        group[sets > 0] = 1 << last
        for _ in range(count):
            group = grown[group] & sets
        sets = sets & ~group
    return table


@njit(cache=True)
def find_zones(
    voxels: np.ndarray, links: np.ndarray, steps: np.ndarray, separate: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each zone's first voxel and its size. `links` are those of `count_pairs_and_runs`."""
    wrap = (1 << int(np.log2(steps.max()) + 1)) - 1
    recent = np.empty(wrap + 1, np.uint32)
    parent = np.empty(len(voxels), np.uint32)
    first, size = np.empty_like(parent), np.empty_like(parent)
    zones = 0
    for k in range(len(voxels)):
        voxel, link = voxels[k], links[k]
        if link == 0:
            zone = uint32(zones)
            parent[zone], first[zone], size[zone] = zone, voxel, 0
            zones += 1
        else:
            zone, n = parent[recent[uint64((voxel - steps[uint64(separate[link, 0])]) & wrap)]], 1
            while separate[link, n] >= 0:
                other = recent[uint64((voxel - steps[uint64(separate[link, n])]) & wrap)]
                n += 1
                # The younger of the two climbs, and is hung on the elder, until they meet.
                while parent[zone] != parent[other]:
                    if parent[zone] < parent[other]:
                        zone, other = other, zone
                    above, parent[zone] = parent[zone], parent[other]
                    zone = above
                zone = parent[zone]
        recent[uint64(voxel & wrap)] = zone
        size[zone] += 1
    # A parent is older than its children, so one sweep carries every size to its root.
    for child in range(zones - 1, -1, -1):
        if parent[child] != child:
            size[parent[child]] += size[child]
    roots = parent[:zones] == np.arange(zones)
    return first[:zones][roots], size[:zones][roots]
