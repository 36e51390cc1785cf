"""The masks of an RTSTRUCT: its closed contours, filled at voxel centres."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from pydicom import Dataset

from crlmrad.errors import InputError
from crlmrad.imaging.dicom.elements import decimals, text
from crlmrad.imaging.dicom.polygons import fill_plane, runs_through_centres
from crlmrad.imaging.dicom.slices import grouped
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.placement import Placed, Plane, place_planes, plane_steps
from crlmrad.imaging.segments import Contents, sample_planes, sample_points

_XOR = "CLOSEDPLANAR_XOR"
_WIDEST_MM = 2_000


@dataclass(frozen=True)
class _Filled:
    """An ROI's planes, and the steps to the next row and column in them."""

    planes: list[Plane]
    in_plane: np.ndarray


def read_rtstruct(
    dataset: Dataset, grid: Grid, numbers: Sequence[int], sampled: Collection[int], contours: str
) -> Contents:
    """The ROIs `numbers`. Points and open lines enclose nothing, and give an empty mask."""
    maker = f"{text(dataset, 'Manufacturer')} {text(dataset, 'ManufacturerModelName')}"
    if contours == "auto" and re.search("pinnacle|adac", maker, re.IGNORECASE):
        # It snaps vertices to pixels too, but means the polygon, as all planning systems do.
        contours = "edges"
    items: dict[int, list[Dataset]] = {number: [] for number in (*numbers, *sampled)}
    for roi in dataset.ROIContourSequence:
        if (number := roi.ReferencedROINumber) in items:
            found = list(roi.get("ContourSequence", []))
            items[number] += sample_planes(found) if number in sampled else found
    rois = {n: roi for n in numbers if (roi := _fill_roi(items[n], grid, contours))}
    masks = dict.fromkeys(numbers, Placed(Mask.empty()))
    for alike in grouped(rois, lambda n: tuple(rois[n].in_plane.round(3).flat)).values():
        positions = np.array([position for n in alike for position, _ in rois[n].planes])
        steps = plane_steps(positions, rois[alike[0]].in_plane, grid)
        masks |= {n: place_planes(rois[n].planes, steps, grid) for n in alike}
    return Contents(masks, {number: _sample(items[number], grid) for number in sampled})


def _sample(items: list[Dataset], grid: Grid) -> np.ndarray:
    """A fault in a structure that is not used must not cost the patient."""
    try:
        roi = _fill_roi(items, grid, "auto")
    except ValueError:
        roi = None
    if roi is None:
        return np.empty((0, 3))
    return np.vstack([at + sample_points(mask)[:, 1:] @ roi.in_plane for at, mask in roi.planes])


def _fill_roi(items: list[Dataset], grid: Grid, contours: str) -> _Filled | None:
    kinds = [text(item, "ContourGeometricType") for item in items]
    points = [
        decimals(item, "ContourData").reshape(-1, 3)
        for item, kind in zip(items, kinds, strict=True)
        if kind in ("CLOSED_PLANAR", _XOR) and item.get_item("ContourData").value
    ]
    if not points:
        return None
    if not np.ptp(np.concatenate(points), axis=0).max() < _WIDEST_MM:
        raise InputError("A contour reaches far outside the CT. Export the segmentation again.")
    frame = _drawn_on(points, grid)
    indices = [frame.indices(contour) for contour in points]
    if max(np.ptp(contour[:, 0]) for contour in indices) > 2 * frame.tolerance[0]:
        raise InputError("Its contours do not lie in parallel planes. Export it again, as a SEG.")
    polygons = [contour[:, 1:] for contour in indices]
    centres = contours == "centres"
    if contours == "auto":
        # A traced mask is as exact as its decimals, which some programs cut to two places.
        two_places = all(np.allclose(p[:, :2], p[:, :2].round(2), 0, 1e-6) for p in points)
        tolerance_mm = 0.0075 if two_places else 0.002
        centres = runs_through_centres(polygons, tolerance_mm / frame.spacing_mm[1:].min())
    heights = np.array([contour[:, 0].mean() for contour in indices])
    order = heights.argsort(kind="stable")
    planes = []
    for members in np.split(order, np.flatnonzero(np.diff(heights[order]) > 0.05) + 1):
        mask = fill_plane([polygons[i] for i in members], centres, _XOR in kinds)
        if mask.voxels.size:
            planes.append((frame.origin + heights[members[0]] * frame.steps[0], mask))
    return _Filled(planes, frame.steps[1:]) if planes else None


def _drawn_on(contours: list[np.ndarray], grid: Grid) -> Grid:
    """A grid whose slices are parallel to the contours: the CT's own, unless they are oblique."""
    depth = np.max([np.ptp(grid.indices(contour), axis=0) for contour in contours], axis=0)
    axis = int(depth.argmin())
    if depth[axis] <= 2 * grid.tolerance[axis]:
        return Grid((1, 1, 1), grid.origin, grid.steps[[axis, *np.delete(range(3), axis)]])
    longest = max(contours, key=len)
    directions = np.linalg.svd(np.cov(longest.T))[2][::-1]
    pixel_mm = grid.spacing_mm.min() / 2
    return Grid((1, 1, 1), longest[0], directions * [[1], [pixel_mm], [pixel_mm]])
