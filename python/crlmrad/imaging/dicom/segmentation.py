"""What the header of a SEG or an RTSTRUCT says: its structures, and the scan they were drawn on."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydicom import Dataset

from crlmrad.imaging.dicom.elements import decimals, group, read_dataset, referenced, text
from crlmrad.imaging.dicom.rtstruct import read_rtstruct
from crlmrad.imaging.dicom.seg import read_seg
from crlmrad.imaging.folders import Stored
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.limits import MAX_SEG_FRAMES, MAX_SEGMENTS, MAX_VOXELS, refuse_above
from crlmrad.imaging.privacy import file_label, pseudonym, without_identity
from crlmrad.imaging.segments import Contents, Segment

# The sequence that holds the bulk of each kind of file, with an item for each frame or ROI.
BULK = {"SEG": "PerFrameFunctionalGroupsSequence", "RTSTRUCT": "ROIContourSequence"}
_UNNAMED = re.compile(r"(?:segment(?:ation)?|label|roi|tissue|mask)?[\W\d_]*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A SEG or an RTSTRUCT.

    `aliases` are the texts by which a study may choose it; only `label` and `summary` are printed.
    `landmark` is one point of its first frame or contour, if that is known.
    """

    file: Stored
    modality: str
    patient: str
    uid: str
    label: str
    summary: str
    aliases: tuple[str, ...]
    segments: tuple[Segment, ...]
    frame_of_reference: str
    series_uids: frozenset[str]
    image_uids: frozenset[str]
    landmark: np.ndarray | None

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.file.path,)

    @property
    def recipe(self) -> str:
        return pseudonym(self.file.member)

    def meets(self, grid: Grid) -> bool:
        if self.landmark is None:
            return False
        index = grid.indices(self.landmark).round()
        return bool(((index >= 0) & (index < grid.shape)).all())

    def read(
        self,
        grid: Grid,
        numbers: Collection[int] | None,
        sampled: Collection[int] = (),
        contours: str = "auto",
    ) -> Contents:
        wanted = [s.number for s in self.segments if numbers is None or s.number in numbers]
        if self.modality == "SEG":
            return read_seg(read_dataset(self.file), grid, wanted, sampled)
        return read_rtstruct(read_dataset(self.file), grid, wanted, sampled, contours)

    def outlined_uids(self) -> frozenset[str]:
        """The images that single frames or contours refer to. This reads the whole file."""
        bulk = read_dataset(self.file).get(BULK[self.modality], [])
        return referenced(bulk, "ReferencedSOPInstanceUID")


def segmentation_of(file: Stored, header: Dataset) -> Segmentation:
    """Describe a file from its `header`, which needs only the first item of its bulk."""
    modality, uid = text(header, "Modality"), text(header, "SOPInstanceUID")
    if modality == "SEG":
        items = header.SegmentSequence
        keywords = ("SegmentNumber", "SegmentLabel", "SegmentDescription")
        methods = {text(item, "SegmentAlgorithmType") for item in items}
        references = header.get("ReferencedSeriesSequence", [])
        frame = text(header, "FrameOfReferenceUID")
        refuse_above(int(header.NumberOfFrames), MAX_SEG_FRAMES, "frames")
        refuse_above(header.Rows * header.Columns * header.NumberOfFrames, 8 * MAX_VOXELS, "pixels")
    else:
        items = header.get("StructureSetROISequence", [])
        keywords = ("ROINumber", "ROIName", "ROIDescription")
        methods = {text(item, "ROIGenerationAlgorithm") for item in items}
        references = header.get("ReferencedFrameOfReferenceSequence", [])
        frames = referenced(items, "ReferencedFrameOfReferenceUID")
        # ROIs spread over several frames of reference then match no CT, and are refused.
        frame = " ".join(sorted(frames or referenced([header, *references], "FrameOfReferenceUID")))
    refuse_above(len(items), MAX_SEGMENTS, "structures")
    segments = [_segment(header, *(text(item, key) for key in keywords)) for item in items]
    if text(header, "SegmentationType") == "LABELMAP":
        segments = [s for s in segments if s.number != int(header.get("PixelPaddingValue", 0))]
    series, code = text(header, "SeriesNumber"), pseudonym(uid)[:6]
    known = sorted(methods & {"MANUAL", "SEMIAUTOMATIC", "AUTOMATIC"})
    label = file_label(f"{modality} series {series or 'without a number'}", file)
    described = ("SeriesDescription", "ContentLabel", "StructureSetLabel", "SeriesInstanceUID")
    return Segmentation(
        file=file,
        modality=modality,
        patient=text(header, "PatientID"),
        uid=uid,
        label=label,
        summary=" ".join([label, *map(str.lower, known), f"with code {code}"]),
        aliases=(series, code, modality, file.name, *known, *(text(header, k) for k in described)),
        segments=tuple(segments),
        frame_of_reference=pseudonym(frame),
        series_uids=referenced(references, "SeriesInstanceUID"),
        image_uids=referenced(references, "ReferencedSOPInstanceUID"),
        landmark=_landmark(header),
    )


def _segment(header: Dataset, number: str, label: str, description: str) -> Segment:
    """Some programs number the labels, and put the name in the description."""
    described = description and _UNNAMED.fullmatch(label)
    name, alias = (description, label) if described else (label, description)
    return Segment(int(number), name, without_identity(name, header), (alias,) if alias else ())


def _landmark(header: Dataset) -> np.ndarray | None:
    if header.get(BULK["SEG"]):
        return decimals(group(header, 0, "PlanePositionSequence"), "ImagePositionPatient")
    for roi in header.get(BULK["RTSTRUCT"], []):
        for contour in roi.get("ContourSequence", []):
            return decimals(contour, "ContourData")[:3] if contour.get("ContourData") else None
    return None
