"""A phantom as DICOM CT, SEG and RTSTRUCT. UIDs and dates are fixed, so the bytes repeat."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import highdicom
import numpy as np
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.sr.coding import Code
from skimage.measure import find_contours

from crlmrad.demo.phantom import Phantom

_DATE, _TIME = "20000101", "120000"
_MAKER = "Synthetic"
_TISSUE = Code("85756007", "SCT", "Tissue")
_DRAWN_BY_CODE = highdicom.AlgorithmIdentificationSequence(
    name="Phantom", version="1", family=Code("123103", "DCM", "Edge Detection")
)


def _uid(*parts: object) -> uid.UID:
    return uid.generate_uid(entropy_srcs=["crlmrad demo", *(f"/{part}" for part in parts)])


def _item(**attributes: object) -> Dataset:
    dataset = Dataset()
    for keyword, value in attributes.items():
        setattr(dataset, keyword, value)
    return dataset


def _instance(patient: str, modality: str, sop_class: str, number: int) -> Dataset:
    dataset = _item(
        SOPClassUID=sop_class, SOPInstanceUID=_uid(patient, modality, number), Modality=modality,
        PatientID=patient, PatientName="PHANTOM^", PatientBirthDate="", PatientSex="",
        StudyInstanceUID=_uid(patient), StudyID="1", StudyDate=_DATE, StudyTime=_TIME,
        StudyDescription="Synthetic data, not a patient", AccessionNumber="",
        ReferringPhysicianName="", SeriesInstanceUID=_uid(patient, modality),
        SeriesNumber=1 if modality == "CT" else 2, InstanceNumber=number,
        FrameOfReferenceUID=_uid(patient, "frame"), PositionReferenceIndicator="",
        Manufacturer=_MAKER,
    )  # fmt: skip
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    return dataset


def _decimals(values: Sequence[float] | np.ndarray) -> list[str]:
    return [f"{value:.3f}" for value in values]


def write_ct(phantom: Phantom, patient: str, folder: Path) -> list[Dataset]:
    """One file a slice. Returns the slices, for the segmentation to refer to."""
    folder.mkdir(parents=True)
    scanner, slices = phantom.scanner, []
    for at, pixels in enumerate(phantom.hu):
        dataset = _instance(patient, "CT", uid.CTImageStorage, at + 1)
        position_mm = phantom.origin_mm + np.array([0, 0, at * scanner.slice_mm])
        dataset.update(_item(
            ImageType=["ORIGINAL", "PRIMARY", "AXIAL"], PatientPosition="HFS", AcquisitionNumber=1,
            ManufacturerModelName=scanner.model, KVP=120, ConvolutionKernel=scanner.kernel,
            SliceThickness=scanner.slice_mm, PixelSpacing=[scanner.pixel_mm] * 2,
            ImagePositionPatient=_decimals(position_mm), ImageOrientationPatient=[1, 0, 0, 0, 1, 0],
            RescaleIntercept=-1024, RescaleSlope=1, RescaleType="HU",
        ))  # fmt: skip
        stored = (pixels + 1024).astype(np.uint16)
        dataset.set_pixel_data(stored, "MONOCHROME2", 16, generate_instance_uid=False)
        dataset.save_as(folder / f"{at + 1:02d}.dcm", enforce_file_format=True)
        slices.append(dataset)
    return slices


def write_seg(masks: Mapping[str, np.ndarray], slices: list[Dataset], path: Path) -> None:
    """Binary segments that may overlap, without their empty frames, as the TCIA collection's."""
    patient = slices[0].PatientID
    descriptions = [
        highdicom.seg.SegmentDescription(
            number, name, _TISSUE, _TISSUE, "AUTOMATIC", _DRAWN_BY_CODE
        )
        for number, name in enumerate(masks, start=1)
    ]
    seg = highdicom.seg.Segmentation(
        source_images=slices, pixel_array=np.stack(list(masks.values()), axis=-1),
        segmentation_type="BINARY", segment_descriptions=descriptions,
        series_instance_uid=_uid(patient, "SEG"), series_number=2,
        sop_instance_uid=_uid(patient, "SEG", 1), instance_number=1, manufacturer=_MAKER,
        manufacturer_model_name="crlmrad demo", software_versions="1", device_serial_number="1",
        series_description="Synthetic segmentation",
    )  # fmt: skip
    # highdicom stamps the present moment and draws a UID of its own.
    fixed = {"DA": _DATE, "TM": _TIME, "DT": _DATE + _TIME}
    for element in seg.iterall():
        if element.keyword == "DimensionOrganizationUID":
            element.value = _uid(patient, "dimensions")
        elif element.VR in fixed and element.value:
            element.value = fixed[element.VR]
    seg.save_as(path, enforce_file_format=True)


def write_rtstruct(masks: Mapping[str, np.ndarray], slices: list[Dataset], path: Path) -> None:
    """Contours that pass midway between the centres of the pixels inside and those outside."""
    first = slices[0]
    dataset = _instance(first.PatientID, "RTSTRUCT", uid.RTStructureSetStorage, 1)
    series = _item(
        SeriesInstanceUID=first.SeriesInstanceUID,
        ContourImageSequence=[_reference(image) for image in slices],
    )
    study = _item(
        ReferencedSOPClassUID="1.2.840.10008.3.1.2.3.1",
        ReferencedSOPInstanceUID=first.StudyInstanceUID,
        RTReferencedSeriesSequence=[series],
    )
    frame = first.FrameOfReferenceUID
    numbered = list(enumerate(masks, start=1))
    dataset.update(
        _item(
            StructureSetLabel="Synthetic",
            StructureSetDate=_DATE,
            StructureSetTime=_TIME,
            OperatorsName="",
            ReferencedFrameOfReferenceSequence=[
                _item(FrameOfReferenceUID=frame, RTReferencedStudySequence=[study])
            ],
            StructureSetROISequence=[
                _item(
                    ROINumber=number,
                    ROIName=name,
                    ReferencedFrameOfReferenceUID=frame,
                    ROIGenerationAlgorithm="AUTOMATIC",
                )
                for number, name in numbered
            ],
            ROIContourSequence=[
                _item(ReferencedROINumber=number, ContourSequence=_contours(masks[name], slices))
                for number, name in numbered
            ],
            RTROIObservationsSequence=[
                _item(
                    ObservationNumber=number,
                    ReferencedROINumber=number,
                    RTROIInterpretedType="",
                    ROIInterpreter="",
                )
                for number, _ in numbered
            ],
        )
    )
    dataset.save_as(path, enforce_file_format=True)


def _reference(image: Dataset) -> Dataset:
    return _item(
        ReferencedSOPClassUID=image.SOPClassUID, ReferencedSOPInstanceUID=image.SOPInstanceUID
    )


def _contours(mask: np.ndarray, slices: list[Dataset]) -> list[Dataset]:
    contours = []
    for plane, image in zip(mask, slices, strict=True):
        for outline in find_contours(plane.astype(float), 0.5):
            points_mm = np.tile(np.array(image.ImagePositionPatient, float), (len(outline) - 1, 1))
            points_mm[:, :2] += outline[:-1, ::-1] * float(image.PixelSpacing[0])
            contour = _item(
                ContourImageSequence=[_reference(image)],
                ContourGeometricType="CLOSED_PLANAR",
                NumberOfContourPoints=len(points_mm),
                ContourData=_decimals(points_mm.ravel()),
            )
            contours.append(contour)
    return contours
