"""The masks of an RTSTRUCT: its closed contours, filled by the even-odd rule at voxel centres."""

from collections.abc import Sequence

import numpy as np
from pydicom import Dataset

from crlmrad.errors import InputError
from crlmrad.imaging.dicom.elements import decimals, text
from crlmrad.imaging.geometry import REDRAW, TOLERANCE_VOXELS, Grid, refuse_outside
from crlmrad.imaging.masks import Mask, union

_CLOSED = ("CLOSED_PLANAR", "CLOSEDPLANAR_XOR")


def read_rtstruct(dataset: Dataset, grid: Grid, numbers: Sequence[int]) -> dict[int, Mask]:
    """The ROIs `numbers`. Points and open lines enclose nothing, and give an empty mask."""
    contours: dict[int, list[np.ndarray]] = {number: [] for number in numbers}
    for roi in dataset.ROIContourSequence:
        if roi.ReferencedROINumber in contours:
            contours[roi.ReferencedROINumber] += [
                grid.indices(decimals(contour, "ContourData").reshape(-1, 3))
                for contour in roi.get("ContourSequence", [])
                if text(contour, "ContourGeometricType") in _CLOSED
            ]
    return {number: _fill_roi(found, grid) for number, found in contours.items()}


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


def _fill_roi(contours: list[np.ndarray], grid: Grid) -> Mask:
    # A contour stored twice would cancel itself.
    contours = list({c.tobytes(): c for c in contours if len(c) > 2}.values())
    if not contours:
        return Mask.empty()
    # An outline of the outermost voxels runs half a voxel beyond their centres.
    refuse_outside(np.concatenate(contours), grid, slack_voxels=0.5 + TOLERANCE_VOXELS)
    axis = int(np.max([np.ptp(contour, axis=0) for contour in contours], axis=0).argmin())
    on_slice: dict[int, list[np.ndarray]] = {}
    for contour in contours:
        index = round(contour[0, axis])
        off_slice = np.abs(contour[:, axis] - index).max()
        if off_slice > TOLERANCE_VOXELS:
            raise InputError(
                f"A contour lies {off_slice * grid.spacing_mm[axis]:.2f} mm off the nearest CT "
                f"slice, so it was drawn on another series. {REDRAW}"
            )
        on_slice.setdefault(index, []).append(np.delete(contour, axis, axis=1))
    rows, columns = np.delete(grid.shape, axis)
    return union(
        [
            Mask.cropped(
                np.expand_dims(fill_even_odd(polygons, (rows, columns)), axis),
                index * np.eye(3, dtype=int)[axis],
            )
            for index, polygons in on_slice.items()
        ]
    )
