"""The pixels that the contours on one plane enclose."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from crlmrad.imaging.masks import Mask, union


def fill_plane(polygons: Sequence[np.ndarray], through_centres: bool, exclusive: bool) -> Mask:
    """A mask of one slice from `polygons` of (row, column) vertices.

    A contour within another is a hole, and one within that an island. Contours that repeat or
    partly overlap are joined, unless the file marks them as `exclusive`. Contours that run
    `through_centres` of the outermost pixels hold those pixels too, also around a hole.
    """
    shapes = sorted((_fill(p, through_centres) for p in polygons), key=lambda s: -s[0].count)
    if len(shapes) == 1:
        return shapes[0][0]
    whole = union([shape for shape, _ in shapes])
    voxels = np.zeros_like(whole.voxels)
    painted: list[tuple[Mask, bool]] = []
    for shape, _ in shapes:
        if not shape.voxels.size:
            continue
        window = voxels[Mask(shape.voxels, shape.start - whole.start).box]
        if exclusive:
            window ^= shape.voxels
            continue
        around = next(((s, solid) for s, solid in reversed(painted) if _covers(s, shape)), None)
        if around is None or not _repeats(around[0], shape):
            solid = around is None or not around[1]
        elif not (solid := around[1]):
            continue
        window[shape.voxels] = solid
        painted.append((shape, solid))
    return union([Mask.cropped(voxels, whole.start), *(line for _, line in shapes)])


def runs_through_centres(polygons: Sequence[np.ndarray], tolerance: float) -> bool:
    """Whether the contours step from pixel to pixel, as OpenCV and so rt-utils trace a mask."""
    for polygon in polygons:
        if np.abs(polygon - polygon.round()).max() > tolerance:
            return False
        rise, run = np.abs(polygon.round() - np.roll(polygon, 1, axis=0).round()).T
        if ((rise != run) & (rise * run != 0)).any():
            return False
    return True


def fill_even_odd(polygons: Sequence[np.ndarray], shape: tuple[int, int]) -> np.ndarray:
    """The pixels whose centres are inside an odd number of `polygons` of (row, column) vertices.

    Each edge switches every pixel beyond it in the rows that it crosses, so holes, keyholes and
    islands need no special care. Centres, not corners: filling boundary pixels inflates lesions.
    """
    heads = np.concatenate(polygons)
    tails = np.concatenate([np.roll(polygon, 1, axis=0) for polygon in polygons])
    # Rounding makes a vertex on a centre fall the same way in every file.
    ends = np.stack([heads, tails]).round(6)
    low, high = np.take_along_axis(ends, ends[..., :1].argsort(axis=0), axis=0)
    first, stop = (np.ceil(end[:, 0]).clip(0, shape[0]).astype(int) for end in (low, high))
    crossed = stop - first
    edge = np.repeat(np.arange(len(crossed)), crossed)
    rows = first[edge] + np.arange(len(edge)) - (np.cumsum(crossed) - crossed)[edge]
    rise, run = (high - low)[edge].T
    columns = np.ceil((low[edge, 1] + (rows - low[edge, 0]) * run / rise).round(6))
    switches = np.zeros((shape[0], shape[1] + 1), bool)
    np.logical_xor.at(switches, (rows, columns.clip(0, shape[1]).astype(int)), True)
    return np.logical_xor.accumulate(switches, axis=1)[:, :-1]


def _fill(polygon: np.ndarray, through_centres: bool) -> tuple[Mask, Mask]:
    """What one contour encloses, and the pixels that it runs through if those belong to it."""
    start = np.floor(polygon.min(axis=0)).astype(int)
    rows, columns = np.ceil(polygon.max(axis=0)).astype(int) - start + 1
    polygon = polygon.round() - start if through_centres else polygon - start
    inside, corner = fill_even_odd([polygon], (rows, columns)), np.array([0, *start])
    if not through_centres:
        return Mask.cropped(inside[None], corner), Mask.empty()
    edges = np.roll(polygon, -1, axis=0) - polygon
    lengths = np.abs(edges).max(axis=1).astype(int).clip(1)
    edge = np.repeat(np.arange(len(edges)), lengths)
    along = (np.arange(len(edge)) - (np.cumsum(lengths) - lengths)[edge]) / lengths[edge]
    line = np.zeros_like(inside)
    line[tuple((polygon[edge] + edges[edge] * along[:, None]).round().astype(int).T)] = True
    return Mask.cropped((inside | line)[None], corner), Mask.cropped(line[None], corner)


def _covers(outer: Mask, inner: Mask) -> bool:
    return inner.overlap(outer) >= 0.98 * inner.count


def _repeats(outer: Mask, inner: Mask) -> bool:
    """A hole that is nearly as large as its contour still leaves a wall all round."""
    if inner.count < 0.8 * outer.count:
        return False
    core = ndimage.binary_erosion(outer.voxels[0])[None]
    return inner.overlap(Mask(core, outer.start)) < inner.count
