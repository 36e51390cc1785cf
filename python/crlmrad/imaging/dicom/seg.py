"""The masks of a DICOM SEG: binary, fractional or label map."""

from collections.abc import Sequence

import numpy as np
from pydicom import Dataset

from crlmrad.imaging.dicom.elements import group, plane
from crlmrad.imaging.geometry import Grid, place
from crlmrad.imaging.masks import Mask, union


def read_seg(dataset: Dataset, grid: Grid, numbers: Sequence[int]) -> dict[int, Mask]:
    """The segments `numbers`, each frame placed by its own position and orientation.

    A fractional pixel is inside from one half upwards.
    """
    import highdicom

    # Its Segmentation class would refuse files for lacking attributes that no mask depends on.
    seg = highdicom.Image.from_dataset(dataset, copy=False)
    pieces: dict[int, list[Mask]] = {number: [] for number in numbers}
    for frame in range(int(seg.NumberOfFrames)):
        if seg.SegmentationType == "LABELMAP":
            pixels = seg.get_stored_frame(frame + 1)
            masks = {number: pixels == number for number in numbers}
        else:
            number = group(seg, frame, "SegmentIdentificationSequence").ReferencedSegmentNumber
            if number not in pieces:
                continue
            full = seg.MaximumFractionalValue if seg.SegmentationType == "FRACTIONAL" else 1
            masks = {number: seg.get_stored_frame(frame + 1) >= (full + 1) // 2}
        source = _frame_grid(seg, frame, grid)
        for number, inside in masks.items():
            pieces[number].append(place(Mask.cropped(inside[None]), source, grid))
    return {number: union(masks) for number, masks in pieces.items()}


def _frame_grid(seg: Dataset, frame: int, scan: Grid) -> Grid:
    """A frame as a grid of one slice, as thick as the scan's voxels are in that direction."""
    position, steps = plane(seg, frame)
    normal = np.cross(*steps)
    normal /= np.linalg.norm(normal)
    thickness_mm = np.abs(scan.steps @ normal).max()
    return Grid((1, seg.Rows, seg.Columns), position, np.vstack([normal * thickness_mm, steps]))
