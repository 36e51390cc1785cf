"""Fill the slices that an outline skips, which would otherwise cut a lesion into pieces."""

import numpy as np
from scipy import ndimage

from crlmrad.imaging.limits import MAX_PARTS
from crlmrad.imaging.masks import Box, Mask, bounding_box

_FARTHEST_MM = 12.6
_LEAST_PIXELS = 8


def fill_skipped(mask: Mask, spacing_mm: np.ndarray, several: bool) -> Mask:
    """`mask` with its skipped slices interpolated by shape; `mask` itself if it skips none.

    A mask of one structure skips a slice only where that slice is empty. In a mask of `several`
    lesions, another may lie on it.
    """
    voxels = mask.voxels
    if not voxels.size:
        return mask
    shadow = np.asarray(voxels.any(axis=0))
    occupied = voxels.any(axis=(1, 2)), shadow.any(axis=1), shadow.any(axis=0)
    empty = [~np.asarray(planes) for planes in occupied]
    if not several and not any(planes.any() for planes in empty):
        return mask
    labels, count = ndimage.label(voxels, np.ones((3, 3, 3)))
    if not 1 < count <= MAX_PARTS:
        return mask
    boxes, filled = ndimage.find_objects(labels), voxels.copy()
    for axis in range(3):
        turned = [(box[axis], *box[:axis], *box[axis + 1 :]) for box in boxes]
        planes, target = np.moveaxis(labels, axis, 0), np.moveaxis(filled, axis, 0)
        farthest = max(2, int(_FARTHEST_MM / spacing_mm[axis]))
        for part, box in enumerate(turned, start=1):
            top = box[0].stop - 1
            if several or empty[axis][top + 1 : top + 2].any():
                _bridge(planes, turned, part, farthest, axis == 0, target)
    return Mask(filled, mask.start) if np.count_nonzero(filled) > mask.count else mask


def _bridge(
    labels: np.ndarray, boxes: list[Box], part: int, farthest: int, axial: bool, filled: np.ndarray
) -> None:
    """Join `part` to the parts above it, if they are the same structure further on."""
    box = boxes[part - 1]
    top = box[0].stop - 1
    if not axial and not _is_sheet(box):
        return
    column = labels[top : top + farthest + 1, box[1], box[2]]
    over = column[1:, column[0] == part]
    if not over.any():
        return
    distance = int(over.any(axis=1).argmax()) + 1
    above = [p for p in np.unique(over[distance - 1]) if p and boxes[p - 1][0].start > top + 1]
    lower, upper = labels[top] == part, np.isin(labels[top + distance], above)
    areas, common = (lower.sum(), upper.sum()), (lower & upper).sum()
    if not above or max(areas) < _LEAST_PIXELS:
        return
    sheets = [_is_sheet(boxes[p - 1]) for p in (part, *above)]
    if all(sheets):
        same = 2 * common >= min(areas)
    else:
        # Two lesions above each other taper towards the gap; one that is cut in two does not.
        widest = [_widest(labels, boxes, [part]), _widest(labels, boxes, above)]
        cut = any(area >= 0.9 * most for area, most in zip(areas, widest, strict=True))
        alike = 2 * common > sum(areas) - common
        same = axial and cut and alike and (distance == 2 or any(sheets))
    if same:
        window = bounding_box((lower | upper)[None])[1:]
        below_depth, above_depth = _depth(lower[window]), _depth(upper[window])
        for step in range(1, distance):
            weights = np.array([distance - step, step]) / distance
            depth = weights[0] * below_depth + weights[1] * above_depth
            # Cut at the interpolated area: cut at zero, a round lesion would come out too thin.
            level = np.sort(depth, axis=None)[-round(weights @ areas)]
            filled[top + step][window] |= depth >= level


def _is_sheet(box: Box) -> bool:
    return box[0].stop - box[0].start == 1


def _widest(labels: np.ndarray, boxes: list[Box], parts: list[int]) -> int:
    return sum(int((labels[boxes[p - 1]] == p).sum(axis=(1, 2)).max()) for p in parts)


def _depth(inside: np.ndarray) -> np.ndarray:
    """The distance to the outline in pixels, negative outside it."""
    inside = np.pad(inside, 1)
    depth = ndimage.distance_transform_edt(inside) - ndimage.distance_transform_edt(~inside)
    return (depth - np.sign(depth) / 2)[1:-1, 1:-1]
