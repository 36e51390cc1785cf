"""The masks of a DICOM SEG: binary, fractional or label map."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from pydicom import Dataset

from crlmrad.imaging.dicom.elements import group, number, plane
from crlmrad.imaging.dicom.slices import grouped
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.placement import Placed, joined, place_planes, plane_steps
from crlmrad.imaging.segments import Contents, sample_planes, sample_points


def read_seg(
    dataset: Dataset, grid: Grid, numbers: Sequence[int], sampled: Collection[int]
) -> Contents:
    """The segments `numbers`, each frame placed by its own position and orientation.

    A fractional pixel is inside from one half upwards.
    """
    import highdicom

    # Its Segmentation class would refuse files for lacking attributes that no mask depends on.
    seg = highdicom.Image.from_dataset(dataset, copy=False)
    frames = [
        (segment, mask, *plane(seg, frame))
        for segment, frame, inside in _frames(seg, [*numbers, *sampled])
        if (mask := Mask.cropped(inside[None])).voxels.size
    ]
    measures = group(seg, 0, "PixelMeasuresSequence")
    declared_mm = abs(number(measures, "SpacingBetweenSlices", 0)) or number(
        measures, "SliceThickness", 0
    )
    pieces: dict[int, list[Placed]] = {segment: [] for segment in numbers}
    used = (frame for frame in frames if frame[0] in pieces)
    for alike in grouped(used, lambda frame: tuple(frame[3].round(4).flat)).values():
        steps = plane_steps(np.array([f[2] for f in alike]), alike[0][3], grid, declared_mm)
        for segment, own in grouped(alike, lambda frame: frame[0]).items():
            pieces[segment].append(place_planes([(f[2], f[1]) for f in own], steps, grid))
    samples = {}
    for segment, own in grouped((f for f in frames if f[0] in sampled), lambda f: f[0]).items():
        points = [at + sample_points(m)[:, 1:] @ steps for _, m, at, steps in sample_planes(own)]
        samples[segment] = np.vstack(points)
    return Contents({segment: joined(parts) for segment, parts in pieces.items()}, samples)


def _frames(seg: Any, numbers: Collection[int]) -> Iterator[tuple[int, int, np.ndarray]]:
    """The segment, the frame and the pixels inside, for each frame of the segments `numbers`."""
    for frame in range(int(seg.NumberOfFrames)):
        if seg.SegmentationType == "LABELMAP":
            pixels = seg.get_stored_frame(frame + 1)
            yield from ((segment, frame, pixels == segment) for segment in numbers)
            continue
        segment = group(seg, frame, "SegmentIdentificationSequence").ReferencedSegmentNumber
        if segment in numbers:
            full = seg.MaximumFractionalValue if seg.SegmentationType == "FRACTIONAL" else 1
            yield segment, frame, seg.get_stored_frame(frame + 1) >= (full + 1) // 2
