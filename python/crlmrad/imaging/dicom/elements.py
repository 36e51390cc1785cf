"""Small readers of DICOM attributes that several kinds of file share."""

import math

import numpy as np
from pydicom import Dataset, dcmread
from pydicom.multival import MultiValue
from pydicom.uid import ImplicitVRLittleEndian

from crlmrad.imaging.folders import Stored


def read_dataset(file: Stored, pixels: bool = True) -> Dataset:
    """A whole file, even one that a planning system wrote without DICOM's file header."""
    with file.open() as stream:
        dataset = dcmread(stream, force=True, stop_before_pixels=not pixels)
    dataset.file_meta.setdefault("TransferSyntaxUID", ImplicitVRLittleEndian)
    return dataset


def text(dataset: Dataset, keyword: str) -> str:
    """An attribute as text, its values joined by backslashes; empty if it is absent."""
    value = dataset.get(keyword)
    if isinstance(value, MultiValue):
        return "\\".join(map(str, value))
    return "" if value is None else str(value).strip()


def number(dataset: Dataset, keyword: str, default: float = math.nan) -> float:
    return float(text(dataset, keyword) or default)


def decimals(dataset: Dataset, keyword: str) -> np.ndarray:
    """A decimal-string attribute as an array, without pydicom's costly object for each value."""
    value = dataset.get_item(keyword).value
    return np.array(value.strip(b"\0 ").split(b"\\") if isinstance(value, bytes) else value, float)


def group(dataset: Dataset, frame: int, keyword: str) -> Dataset:
    """Where a frame's attributes of one functional group are: its own, the shared, or the file."""
    for sequence, index in (
        ("PerFrameFunctionalGroupsSequence", frame),
        ("SharedFunctionalGroupsSequence", 0),
    ):
        items = dataset.get(sequence)
        if items and items[index].get(keyword):
            return items[index].get(keyword)[0]
    return dataset


def plane(dataset: Dataset, frame: int) -> tuple[np.ndarray, np.ndarray]:
    """The centre of a frame's first pixel, and the steps to the next row and the next column."""
    position = decimals(group(dataset, frame, "PlanePositionSequence"), "ImagePositionPatient")
    cosines = decimals(group(dataset, frame, "PlaneOrientationSequence"), "ImageOrientationPatient")
    spacing = decimals(group(dataset, frame, "PixelMeasuresSequence"), "PixelSpacing")
    directions = cosines.reshape(2, 3)[::-1]
    return position.reshape(3), directions * (spacing / np.linalg.norm(directions, axis=1))[:, None]


def referenced(items: list[Dataset], keyword: str) -> frozenset[str]:
    """Every value of the attribute `keyword` in `items`, at any depth."""
    found = set()
    for item in items:
        if keyword in item:
            found.add(text(item, keyword))
        for nested in _REFERENCE_SEQUENCES:
            if nested in item:
                found |= referenced(item.get(nested), keyword)
    return frozenset(found - {""})


_REFERENCE_SEQUENCES = (
    "ReferencedInstanceSequence",
    "DerivationImageSequence",
    "SourceImageSequence",
    "RTReferencedStudySequence",
    "RTReferencedSeriesSequence",
    "ContourSequence",
    "ContourImageSequence",
)
