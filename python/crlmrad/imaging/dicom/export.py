"""Walk a folder and read as little of each DICOM file as tells what it is and where it belongs."""

import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from pydicom import Dataset, dcmread
from pydicom.filereader import read_partial, read_sequence_item
from pydicom.tag import Tag

from crlmrad.errors import InputError
from crlmrad.imaging.dicom.elements import text
from crlmrad.imaging.dicom.segmentation import BULK, Segmentation, segmentation_of
from crlmrad.imaging.dicom.slices import Slice, slices_of
from crlmrad.imaging.folders import files_under
from crlmrad.imaging.privacy import file_label
from crlmrad.imaging.refusals import FileError, reading

_SLICE_TAGS: list[int] = [
    Tag(keyword)
    for keyword in (
        *("Modality", "PatientID", "SOPClassUID", "SOPInstanceUID", "ImageType"),
        *("SeriesInstanceUID", "SeriesNumber", "FrameOfReferenceUID", "InstanceNumber"),
        *("AcquisitionNumber", "AcquisitionTime", "TemporalPositionIdentifier"),
        *("ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing"),
        *("NumberOfFrames", "Rows", "Columns"),
    )
]
_LAST_SLICE_TAG = int(max(_SLICE_TAGS))
_SECONDARY_CAPTURE = "1.2.840.10008.5.1.4.1.1.7"


@dataclass(frozen=True)
class Export:
    """What a folder holds. `damaged` has the patient, where known, of each unreadable file."""

    slices: list[Slice] = field(default_factory=list)
    segmentations: list[Segmentation] = field(default_factory=list)
    damaged: list[tuple[str, FileError]] = field(default_factory=list)
    patients: set[str] = field(default_factory=set)


def read_export(path: Path) -> Export:
    """The CT slices and segmentations in a file or under a folder. Other files are skipped."""
    export = Export()
    for file in files_under(path):
        patient = ""
        try:
            with reading(file_label("A DICOM file", file)), file.open("rb") as stream:
                header = _identify(stream)
                patient = text(header, "PatientID")
                _add(export, file, header, stream)
        except FileError as error:
            export.damaged.append((patient, error))
    if not export.slices and not export.segmentations:
        if export.damaged:
            raise export.damaged[0][1]
        raise InputError(
            "No DICOM CT image or segmentation was found there. Name a folder of DICOM files, "
            "or list NIfTI and NRRD files in a table of `patient,image,liver,lesions`."
        )
    return export


def _identify(stream: BinaryIO) -> Dataset:
    """The tags that describe a slice; none if the file is not DICOM."""
    start = stream.read(132)
    # Without the preamble, a file opens with a tag of group 2 or 8.
    if start[128:] != b"DICM" and start[:2] not in (b"\x02\x00", b"\x08\x00"):
        return Dataset()
    stream.seek(0)
    return read_partial(
        stream, lambda tag, *_: int(tag) > _LAST_SLICE_TAG, force=True, specific_tags=_SLICE_TAGS
    )


def _add(export: Export, file: Path, header: Dataset, stream: BinaryIO) -> None:
    modality = text(header, "Modality")
    if modality:
        export.patients.add(text(header, "PatientID"))
    stream.seek(0)
    if modality in BULK:
        export.segmentations.append(segmentation_of(file, _up_to_bulk(stream, BULK[modality])))
    elif modality == "CT" and not text(header, "SOPClassUID").startswith(_SECONDARY_CAPTURE):
        if "NumberOfFrames" in header:
            header = dcmread(stream, stop_before_pixels=True, force=True)
        if "Rows" in header or "ImagePositionPatient" in header:
            export.slices.extend(slices_of(file, header))


def _up_to_bulk(stream: BinaryIO, keyword: str) -> Dataset:
    """The file up to the first item of the sequence `keyword`; the rest is slow to parse."""
    bulk = Tag(keyword)
    header = read_partial(stream, lambda tag, *_: tag >= bulk, force=True)
    implicit, little = header.original_encoding
    element = stream.read(8 if implicit else 12)
    if element[:4] == struct.pack("<HH", bulk.group, bulk.element) and any(element[-4:]):
        first = read_sequence_item(stream, bool(implicit), bool(little), "latin_1")
        setattr(header, keyword, [] if first is None else [first])
    return header
