"""The one way that a mask of any format is put on the CT's grid.

A mask goes where its own header says, and is never flipped or shifted to fit. If its voxels are
not the CT's, each voxel of the CT takes the value at its centre.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from crlmrad.imaging.geometry import Grid, carry
from crlmrad.imaging.masks import Mask, union

# An outline may overrun the scan by two voxels or 5 mm, as when a last slice was not exported.
_NEAR_VOXELS, _NEAR_MM = 2.5, 5.1
# A centre that lies between two voxels takes the same one however the files are stored.
_TIE_MM = 1e-3
_THICKEST_MM = 10.1

Plane = tuple[np.ndarray, Mask]
"""The position of a plane's pixel (0, 0), and a mask of one slice in that plane."""


@dataclass(frozen=True)
class Placed:
    """The part of a mask that is on the CT; `far` if more than a little of it is not."""

    mask: Mask
    resampled: bool = False
    outside_mm: float = 0
    far: bool = False


def place(mask: Mask, source: Grid, target: Grid) -> Placed:
    """Carry `mask` from the indices of `source` to those of `target`."""
    if not mask.voxels.size:
        return Placed(mask)
    source, last = source.around(mask), np.array(target.shape) - 1
    mask = Mask(mask.voxels, np.zeros(3, int))
    carried = carry(mask, source, target)
    moved = carried or _resample(mask, source, target)
    reach = target.indices(source.points(source.corners))
    if ((reach < -0.5) | (reach > last + 0.5)).any():
        reach = target.indices(source.points(_row_ends(mask.voxels)))
    beyond = np.maximum(-reach, reach - last).max(axis=0)
    if (beyond <= 0.5 + target.tolerance).all():
        return Placed(moved, carried is None)
    start = np.clip(moved.start, 0, target.shape)
    moved = Mask.cropped(moved.within(start, np.clip(moved.stop, 0, target.shape)), start)
    beyond_mm = beyond * target.spacing_mm
    far = ((beyond > _NEAR_VOXELS) & (beyond_mm > _NEAR_MM)).any() or not moved.voxels.size
    return Placed(moved, carried is None, float(beyond_mm.max()), bool(far))


def place_planes(planes: Sequence[Plane], steps: np.ndarray, target: Grid) -> Placed:
    """Place frames or filled contours; `steps` go to the next plane, row and column."""
    if not planes:
        return Placed(Mask.empty())
    source = Grid((1, 1, 1), planes[0][0], steps)
    offsets = source.indices(np.array([position for position, _ in planes]))
    if np.abs(offsets - offsets.round()).max() > 0.35:
        return joined([place(mask, Grid((1, 1, 1), at, steps), target) for at, mask in planes])
    masks = [
        Mask(mask.voxels, mask.start + offset)
        for (_, mask), offset in zip(planes, offsets.round().astype(int), strict=True)
    ]
    extent = np.max([m.stop for m in masks], axis=0) - np.min([m.start for m in masks], axis=0)
    Grid(tuple(extent.tolist()), source.origin, steps)  # Refuses a stack that is too large.
    return place(union(masks), source, target)


def joined(parts: Sequence[Placed]) -> Placed:
    if len(parts) == 1:
        return parts[0]
    return Placed(
        union([part.mask for part in parts]),
        any(part.resampled for part in parts),
        max((part.outside_mm for part in parts), default=0),
        any(part.far for part in parts),
    )


def plane_steps(
    positions: np.ndarray, in_plane: np.ndarray, target: Grid, declared_mm: float = 0
) -> np.ndarray:
    """The steps of the stack that planes at `positions` were drawn on.

    Only planes that hold something are stored, so their distance is the stack's only if the file
    declares it too, or if they are not the CT's own slices.
    """
    normal = np.cross(*in_plane)
    normal /= np.linalg.norm(normal)
    axis = int(np.abs(target.steps @ normal / target.spacing_mm).argmax())
    of_ct = abs(float(target.steps[axis] @ normal))
    slices = target.indices(positions)[:, axis]
    on_slices = of_ct > 0.9999 * target.spacing_mm[axis] and (
        np.abs(slices - slices.round()).max() <= target.tolerance[axis]
    )
    found = _distance_mm(positions @ normal)
    if on_slices:
        spacing = found if 1.5 * of_ct < found < 1.1 * declared_mm else of_ct
    elif found <= (1.1 * declared_mm or _THICKEST_MM):
        spacing = found
    else:
        spacing = declared_mm or of_ct
    return np.vstack([normal * spacing, in_plane])


def _distance_mm(heights: np.ndarray) -> float:
    """The distance between neighbouring planes, of which any may be absent."""
    gaps = np.diff(np.sort(heights))
    gaps = gaps[gaps > 0.05]
    if not gaps.size:
        return np.inf
    usual = gaps[gaps < 1.5 * gaps.min()].mean()
    whole = np.abs(gaps / usual - (gaps / usual).round()) < 0.3
    return float(gaps[whole].sum() / (gaps[whole] / usual).round().sum()) if whole.any() else usual


def _resample(mask: Mask, source: Grid, target: Grid) -> Mask:
    reach = target.indices(source.points(source.corners))
    margin = np.abs(source.steps @ np.linalg.inv(target.steps)).sum(axis=0) / 2
    start = np.clip(np.floor(reach.min(axis=0) - margin), 0, target.shape).astype(int)
    stop = np.clip(np.ceil(reach.max(axis=0) + margin) + 1, 0, target.shape).astype(int)
    if (start == stop).any():
        return Mask.empty()
    voxels = ndimage.affine_transform(
        mask.voxels.view(np.uint8),
        (target.steps @ np.linalg.inv(source.steps)).T,
        offset=source.indices(target.points(start) + _TIE_MM * np.array([1, 1.3, 1.7])),
        output_shape=tuple(stop - start),
        order=0,
        mode="grid-constant",
    )
    return Mask.cropped(voxels, start)


def _row_ends(voxels: np.ndarray) -> np.ndarray:
    """The first and last voxel of each row, which reach as far as any in every direction."""
    filled = voxels.any(axis=2)
    first, last = voxels.argmax(axis=2), voxels.shape[2] - 1 - voxels[..., ::-1].argmax(axis=2)
    return np.vstack([np.column_stack([np.argwhere(filled), end[filled]]) for end in (first, last)])
