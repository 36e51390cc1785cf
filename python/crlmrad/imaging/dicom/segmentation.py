"""What the header of a SEG or an RTSTRUCT says: its structures, and the scan they were drawn on."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydicom import Dataset

from crlmrad.imaging.dicom.elements import decimals, group, read_dataset, referenced, text
from crlmrad.imaging.dicom.rtstruct import read_rtstruct
from crlmrad.imaging.dicom.seg import read_seg
from crlmrad.imaging.geometry import TOLERANCE_VOXELS, Grid
from crlmrad.imaging.limits import MAX_SEG_FRAMES, MAX_SEGMENTS, MAX_VOXELS, refuse_above
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.privacy import file_label, pseudonym, without_identity
from crlmrad.imaging.structures import Segment

# The sequence that holds the bulk of each kind of file, with an item for each frame or ROI.
BULK = {"SEG": "PerFrameFunctionalGroupsSequence", "RTSTRUCT": "ROIContourSequence"}


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A SEG or an RTSTRUCT.

    `aliases` are the texts by which a study may choose it; only `label` and `summary` are printed.
    `landmark` is one point of its first frame or contour, if that is known.
    """

    path: Path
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

    def check(self, grid: Grid, numbers: Collection[int] | None) -> None:
        """Only a file whose landmark is not on a slice of `grid` is read in full."""
        if self.landmark is not None:
            index = grid.indices(self.landmark)
            off_centre = np.abs(index - index.round())[: 3 if self.modality == "SEG" else 1]
            inside = (index.round() >= 0) & (index.round() < grid.shape)
            if inside.all() and off_centre.max() <= TOLERANCE_VOXELS:
                return
        self.read(grid, numbers)

    def read(self, grid: Grid, numbers: Collection[int] | None) -> dict[int, Mask]:
        wanted = [s.number for s in self.segments if numbers is None or s.number in numbers]
        read = read_seg if self.modality == "SEG" else read_rtstruct
        return read(read_dataset(self.path), grid, wanted)

    def outlined_uids(self) -> frozenset[str]:
        """The images that single frames or contours refer to. This reads the whole file."""
        bulk = read_dataset(self.path).get(BULK[self.modality], [])
        return referenced(bulk, "ReferencedSOPInstanceUID")


def segmentation_of(path: Path, header: Dataset) -> Segmentation:
    """Describe a file from its `header`, which needs only the first item of its bulk."""
    modality, uid = text(header, "Modality"), text(header, "SOPInstanceUID")
    if modality == "SEG":
        items, keywords = header.SegmentSequence, ("SegmentNumber", "SegmentLabel")
        methods = {text(item, "SegmentAlgorithmType") for item in items}
        references = header.get("ReferencedSeriesSequence", [])
        frame = text(header, "FrameOfReferenceUID")
        refuse_above(int(header.NumberOfFrames), MAX_SEG_FRAMES, "frames")
        refuse_above(header.Rows * header.Columns * header.NumberOfFrames, 8 * MAX_VOXELS, "pixels")
    else:
        items, keywords = header.get("StructureSetROISequence", []), ("ROINumber", "ROIName")
        methods = {text(item, "ROIGenerationAlgorithm") for item in items}
        references = header.get("ReferencedFrameOfReferenceSequence", [])
        frames = referenced(items, "ReferencedFrameOfReferenceUID")
        # ROIs spread over several frames of reference then match no CT, and are refused.
        frame = " ".join(sorted(frames or referenced([header, *references], "FrameOfReferenceUID")))
    refuse_above(len(items), MAX_SEGMENTS, "structures")
    names = {int(text(item, keywords[0])): text(item, keywords[1]) for item in items}
    if text(header, "SegmentationType") == "LABELMAP":
        names.pop(int(header.get("PixelPaddingValue", 0)), None)
    series, code = text(header, "SeriesNumber"), pseudonym(uid)[:6]
    known = sorted(methods & {"MANUAL", "SEMIAUTOMATIC", "AUTOMATIC"})
    label = file_label(f"{modality} series {series or 'without a number'}", path)
    described = ("SeriesDescription", "ContentLabel", "StructureSetLabel", "SeriesInstanceUID")
    return Segmentation(
        path=path,
        modality=modality,
        patient=text(header, "PatientID"),
        uid=uid,
        label=label,
        summary=" ".join([label, *map(str.lower, known), f"with code {code}"]),
        aliases=(series, code, modality, path.name, *known, *(text(header, k) for k in described)),
        segments=tuple(Segment(n, x, without_identity(x, header)) for n, x in names.items()),
        frame_of_reference=pseudonym(frame),
        series_uids=referenced(references, "SeriesInstanceUID"),
        image_uids=referenced(references, "ReferencedSOPInstanceUID"),
        landmark=_landmark(header),
    )


def _landmark(header: Dataset) -> np.ndarray | None:
    if header.get(BULK["SEG"]):
        return decimals(group(header, 0, "PlanePositionSequence"), "ImagePositionPatient")
    for roi in header.get(BULK["RTSTRUCT"], []):
        for contour in roi.get("ContourSequence", []):
            return decimals(contour, "ContourData")[:3] if contour.get("ContourData") else None
    return None
