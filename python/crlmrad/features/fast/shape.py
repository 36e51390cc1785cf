"""Features of a region's form: its marching-cubes mesh and its principal axes."""

from functools import cache
from itertools import product

import numpy as np
from numba import njit, uint64
from skimage.measure import marching_cubes

_CORNERS = list(product((0, 1), repeat=3))


def shape_features(inside: np.ndarray, spacing: np.ndarray) -> dict[str, float]:
    """Lengths in mm, from the region's voxels in their bounding box."""
    padded = np.pad(inside, 1)
    area, volume = _area_and_volume(padded, spacing)
    in_slice, in_column, in_row, overall = _diameters(_vertices(padded), spacing)
    least, minor, major = _axis_lengths(inside, spacing)
    return {
        "VoxelVolume": np.count_nonzero(inside) * spacing.prod(),
        "MeshVolume": volume,
        "SurfaceArea": area,
        "SurfaceVolumeRatio": area / volume,
        # The area of a sphere of the same volume, over the region's.
        "Sphericity": np.cbrt(36 * np.pi * volume**2) / area,
        "Maximum3DDiameter": overall,
        "Maximum2DDiameterSlice": in_slice,
        "Maximum2DDiameterColumn": in_column,
        "Maximum2DDiameterRow": in_row,
        "MajorAxisLength": major,
        "MinorAxisLength": minor,
        "LeastAxisLength": least,
        "Elongation": minor / major,
        "Flatness": least / major,
    }


def _axis_lengths(inside: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Four standard deviations of the voxel centres along each principal axis, shortest first."""
    covariance = np.empty((3, 3))
    for a, b, along in ((0, 1, 2), (0, 2, 1), (1, 2, 0)):
        shadow = inside.view(np.uint8).sum(axis=along, dtype=np.uint32)
        pair = np.cov(np.nonzero(shadow), bias=True, fweights=shadow[shadow > 0])
        covariance[np.ix_((a, b), (a, b))] = pair
    covariance *= np.outer(spacing, spacing)
    return 4 * np.sqrt(np.linalg.eigvalsh(covariance).clip(min=0))


@cache
def _cube_triangles() -> np.ndarray:
    """Lorensen's triangles for each filling of a cube's corners: [case, triangle, vertex, axis].

    Unused triangles have no area. A case and its complement share one surface, facing opposite
    ways; PyRadiomics takes it from the one in which the corner (1, 1, 0) is empty.
    """
    triangles = np.zeros((256, 5, 3, 3))
    for case in range(1, 255):
        corners = ((case >> np.arange(8)) & 1).reshape(2, 2, 2)
        if not corners[1, 1, 0]:
            vertices, faces, *_ = marching_cubes(corners, 0.5, method="lorensen")
            triangles[case, : len(faces)] = vertices[faces[:, ::-1]]
            triangles[255 - case, : len(faces)] = vertices[faces]
    return triangles


def _area_and_volume(padded: np.ndarray, spacing: np.ndarray) -> tuple[float, float]:
    """Sums over triangles: of their areas, and of the signed tetrahedra to the origin."""
    depth, height, width = np.subtract(padded.shape, 1)
    cases = np.zeros((depth, height, width), np.uint8)
    for bit, (z, y, x) in enumerate(_CORNERS):
        cases += padded[z : z + depth, y : y + height, x : x + width] * np.uint8(1 << bit)
    cut = np.flatnonzero((cases != 0) & (cases != 255))
    case = cases.ravel()[cut]
    origins = np.column_stack(np.unravel_index(cut, cases.shape)) * spacing

    a, b, c = np.moveaxis(_cube_triangles() * spacing, 2, 0)
    normals = np.cross(b - a, c - a)
    area = np.linalg.norm(normals, axis=2).sum(axis=1)[case].sum() / 2
    within_cubes = np.sum(a * normals, axis=(1, 2))[case].sum()
    return area, (within_cubes + np.sum(origins * normals.sum(axis=1)[case])) / 6


def _vertices(padded: np.ndarray) -> np.ndarray:
    """The mesh's vertices, in half voxels: midway between each voxel inside and one outside."""
    groups = []
    for axis, step in enumerate(np.eye(3, dtype=int)):
        crossed = np.diff(padded, axis=axis)
        groups.append(
            2 * np.column_stack(np.unravel_index(np.flatnonzero(crossed), crossed.shape)) + step
        )
    return np.concatenate(groups)


def _diameters(vertices: np.ndarray, spacing: np.ndarray) -> list[float]:
    """The largest distance between two vertices of equal z, of equal y, of equal x, and any two.

    A vertex that lies between two others cannot end a diameter, which leaves few pairs to try.
    """
    outermost = np.array([_ends_its_line(vertices, axis) for axis in range(3)])
    points = vertices * spacing / 2
    diameters = []
    for axis in range(3):
        candidates = points[np.delete(outermost, axis, 0).all(axis=0)]
        candidates = candidates[candidates[:, axis].argsort()]
        ends = candidates[:, axis].searchsorted(candidates[:, axis], "right")
        diameters.append(_farthest(candidates.T.copy(), ends))
    return [*diameters, _widest(points[outermost.all(axis=0)])]


def _widest(points: np.ndarray) -> float:
    """Only points whose distances from a centre add up to a known diameter can be wider apart."""
    one = other = points[0]
    for _ in range(3):
        one, other = other, points[np.square(points - other).sum(axis=1).argmax()]
    radii = np.linalg.norm(points - (one + other) / 2, axis=1)
    order = np.argsort(-radii)
    ends = np.searchsorted(-radii[order], radii[order] - np.linalg.norm(one - other) * (1 - 1e-9))
    return _farthest(points[order].T.copy(), ends)


@njit(cache=True)
def _farthest(points: np.ndarray, ends: np.ndarray) -> float:
    """The largest distance from a point i of points[axis, i] to one after it and before ends[i]."""
    squared = np.zeros(len(ends))
    for i in range(len(ends)):
        z, y, x = points[0, i], points[1, i], points[2, i]
        for step in range(ends[i] - i):
            j = uint64(i + step)
            apart = (points[0, j] - z) ** 2 + (points[1, j] - y) ** 2 + (points[2, j] - x) ** 2
            squared[j] = apart if apart > squared[j] else squared[j]
    return np.sqrt(squared.max())


def _ends_its_line(vertices: np.ndarray, axis: int) -> np.ndarray:
    """Which vertices are the first or the last on their line along `axis`."""
    position = vertices[:, axis]
    u, v = np.delete(vertices, axis, 1).T
    line = u * (v.max() + 1) + v
    first, last = np.full(line.max() + 1, position.max()), np.zeros(line.max() + 1, int)
    np.minimum.at(first, line, position)
    np.maximum.at(last, line, position)
    return (position == first[line]) | (position == last[line])
