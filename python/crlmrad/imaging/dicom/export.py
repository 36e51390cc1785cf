"""Walk a folder and read as little of each DICOM file as tells what it is and where it belongs."""

import struct
from collections.abc import Iterator
from contextlib import nullcontext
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
from crlmrad.imaging.folders import Stored, contents, files_under, is_zip
from crlmrad.imaging.privacy import file_label, listed_name
from crlmrad.imaging.refusals import FileError, reading

_SLICE_TAGS: list[int] = [
    Tag(keyword)
    for keyword in (
        *("Modality", "PatientID", "SOPClassUID", "SOPInstanceUID", "ImageType"),
        *("SeriesInstanceUID", "SeriesNumber", "SeriesDescription", "FrameOfReferenceUID"),
        *("AcquisitionNumber", "AcquisitionTime", "TemporalPositionIdentifier"),
        *("ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing"),
        *("NumberOfFrames", "Rows", "Columns", "InstanceNumber"),
    )
]
_LAST_SLICE_TAG = int(max(_SLICE_TAGS))
_SECONDARY_CAPTURE = "1.2.840.10008.5.1.4.1.1.7"
_ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")


@dataclass(frozen=True)
class Export:
    """What a folder holds. `damaged` has the patient, where known, of each unreadable file.

    `modalities` are those of each patient's files.
    """

    slices: list[Slice] = field(default_factory=list)
    segmentations: list[Segmentation] = field(default_factory=list)
    damaged: list[tuple[str, FileError]] = field(default_factory=list)
    modalities: dict[str, set[str]] = field(default_factory=dict)
    unopened: list[FileError] = field(default_factory=list)


def read_export(path: Path, any_image: bool = False) -> Export:
    """The CT slices and segmentations in a file, a zip file or a folder. The rest is skipped.

    With `any_image`, slices of every modality are taken, as masks stored as images need.
    """
    export = Export()
    for file in _stored_under(path, export):
        patient = ""
        try:
            with reading(file_label("A DICOM file", file)), file.open() as stream:
                header = _identify(stream)
                patient = text(header, "PatientID")
                _add(export, file, header, stream, any_image)
        except FileError as error:
            export.damaged.append((patient, error))
    if not export.slices and not export.segmentations:
        if unread := [cause for _, cause in export.damaged] + export.unopened:
            raise unread[0]
        refuse_other_modality(set().union(*export.modalities.values()))
        raise InputError(
            "No DICOM CT image or segmentation was found there. Name a folder of DICOM files, "
            "or list NIfTI and NRRD files in a table of `patient,image,liver,lesions`."
        )
    return export


def refuse_other_modality(modalities: set[str]) -> None:
    """Say so if there is MRI or PET where a CT is lacking."""
    if found := [name for code, name in (("MR", "MRI"), ("PT", "PET")) if code in modalities]:
        raise InputError(f"The images are {' and '.join(found)}, and only CT is read. Export a CT.")


def _stored_under(path: Path, export: Export) -> Iterator[Stored]:
    """An archive that cannot be read may hold a patient, so it is never passed over in silence."""
    for file in files_under(path):
        try:
            with reading(listed_name(file)) if is_zip(file) else nullcontext():
                found = contents(file)
        except FileError as error:
            export.unopened.append(error)
            continue
        for stored in found:
            if stored.name.lower().endswith(_ARCHIVES):
                cause = "It is an archive that is not read. Unpack it if it holds a patient."
                export.unopened.append(FileError(listed_name(stored), cause))
            else:
                yield stored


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


def _add(export: Export, file: Stored, header: Dataset, stream: BinaryIO, any_image: bool) -> None:
    modality = text(header, "Modality")
    if modality:
        export.modalities.setdefault(text(header, "PatientID"), set()).add(modality)
    stream.seek(0)
    captured = text(header, "SOPClassUID").startswith(_SECONDARY_CAPTURE)
    if modality in BULK:
        export.segmentations.append(segmentation_of(file, _up_to_bulk(stream, BULK[modality])))
    elif (modality == "CT" and not captured) or (any_image and "Rows" in header):
        if "NumberOfFrames" in header:
            header = dcmread(stream, stop_before_pixels=True, force=True)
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
