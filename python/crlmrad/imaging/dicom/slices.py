"""What the header of a CT file says about each slice in it."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass

import numpy as np
from pydicom import Dataset

from crlmrad.imaging.dicom.elements import group, plane, text
from crlmrad.imaging.folders import Stored


@dataclass(frozen=True, eq=False, slots=True)
class Slice:
    """One frame of one file. `phases` holds the headers that can tell two acquisitions apart."""

    file: Stored
    frame: int
    patient: str
    uid: str
    series_uid: str
    series_number: str
    description: str
    frame_of_reference: str
    instance: int
    phases: tuple[str, ...]
    shape: tuple[int, int]
    position: np.ndarray
    steps: np.ndarray
    normal: np.ndarray
    height: float


def slices_of(file: Stored, dataset: Dataset) -> list[Slice]:
    """The slices of a classic or an enhanced CT file; none for a scout or a dose page."""
    placed = _has_position(dataset) or "PerFrameFunctionalGroupsSequence" in dataset
    if not placed or "LOCALIZER" in text(dataset, "ImageType").upper():
        return []
    slices = []
    for frame in range(int(text(dataset, "NumberOfFrames") or 1)):
        content = group(dataset, frame, "FrameContentSequence")
        position, steps = plane(dataset, frame)
        normal = _normal(steps)
        slices.append(
            Slice(
                file=file,
                frame=frame,
                patient=text(dataset, "PatientID"),
                uid=text(dataset, "SOPInstanceUID"),
                series_uid=text(dataset, "SeriesInstanceUID"),
                series_number=text(dataset, "SeriesNumber"),
                description=text(dataset, "SeriesDescription"),
                frame_of_reference=text(dataset, "FrameOfReferenceUID"),
                instance=int(text(dataset, "InstanceNumber") or 0),
                phases=(
                    text(dataset, "AcquisitionNumber"),
                    text(dataset, "TemporalPositionIdentifier"),
                    text(content, "TemporalPositionIndex"),
                    text(content, "StackID"),
                    text(dataset, "AcquisitionTime"),
                ),
                shape=(int(dataset.Rows), int(dataset.Columns)),
                position=position,
                steps=steps,
                normal=normal,
                height=round(float(position @ normal), 2),
            )
        )
    return slices


def grouped[Item, Key: Hashable](
    items: Iterable[Item], key: Callable[[Item], Key]
) -> dict[Key, list[Item]]:
    """`items` by their key, both in order of appearance."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _has_position(dataset: Dataset) -> bool:
    element = dataset.get_item("ImagePositionPatient")
    return element is not None and bool(element.value)


def _normal(steps: np.ndarray) -> np.ndarray:
    """The unit vector across a slice, pointing along the nearest axis of LPS."""
    # Written out because np.cross would take a tenth of the time spent on each header.
    (a, b, c), (x, y, z) = steps.tolist()
    normal = (b * z - c * y, c * x - a * z, a * y - b * x)
    return np.divide(normal, math.copysign(math.hypot(*normal), max(normal, key=abs)))
