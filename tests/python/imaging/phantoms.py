"""A synthetic liver, and writers for it that share no code with the readers under test."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.pixels import pack_bits
from scipy.ndimage import distance_transform_edt
from skimage.measure import find_contours

from crlmrad.imaging.cases import find_cases
from crlmrad.imaging.regions import load_regions
from crlmrad.imaging.segmented import load_segmented
from crlmrad.study.structures import Structures


@dataclass(frozen=True)
class Phantom:
    ct: sitk.Image
    masks: dict[str, sitk.Image]

    def stored(self, orientation):
        masks = {name: sitk.DICOMOrient(mask, orientation) for name, mask in self.masks.items()}
        return Phantom(sitk.DICOMOrient(self.ct, orientation), masks)

    def with_masks(self, **masks):
        """Add, replace or (with None) remove masks, given as arrays."""
        new = {name: None if v is None else like(self.ct, v) for name, v in masks.items()}
        kept = {name: mask for name, mask in (self.masks | new).items() if mask is not None}
        return replace(self, masks=kept)

    def __getitem__(self, name):
        return array(self.masks[name]) > 0


def array(image):
    return sitk.GetArrayFromImage(image)


def like(image, voxels):
    result = sitk.GetImageFromArray(voxels.astype(np.uint8) if voxels.dtype == bool else voxels)
    result.CopyInformation(image)
    return result


def phantom(seed=0, shape=(14, 37, 43), spacing=(1.5, 1.25, 2.5), angles=(0, 0, 0)):
    """A lopsided liver with two lesions, in air; `Tumor_2` is the larger."""
    rng = np.random.default_rng(seed)
    axes = np.meshgrid(*(np.linspace(0, 1, n) for n in shape), indexing="ij", sparse=True)

    def ball(centre, radius):
        centre = np.add(centre, rng.uniform(-0.02, 0.02, 3))
        return sum((axis - c) ** 2 for axis, c in zip(axes, centre, strict=True)) < radius**2

    liver = ball((0.52, 0.46, 0.43), 0.39)
    small, large = ball((0.4, 0.3, 0.58), 0.1), ball((0.62, 0.58, 0.28), 0.16)
    hu = np.where(liver, 110, -1000).astype(np.int16)
    hu[small | large] = 50
    ct = sitk.GetImageFromArray(hu + rng.integers(-20, 21, shape, np.int16))
    ct.SetSpacing(spacing)
    ct.SetOrigin((-31.5, -120.25, -210.0))
    ct.SetDirection(sitk.Euler3DTransform((0, 0, 0), *angles).GetMatrix())
    return Phantom(ct, {}).with_masks(Liver=liver | small | large, Tumor_1=small, Tumor_2=large)


def dataset(**attributes):
    result = Dataset()
    for keyword, value in attributes.items():
        setattr(result, keyword, value)
    return result


def decimals(values):
    return [f"{value:.8f}" for value in np.ravel(values)]


def geometry(image, k):
    """Position, orientation and pixel spacing of slice `k`."""
    return {
        "ImagePositionPatient": decimals(image.TransformIndexToPhysicalPoint((0, 0, int(k)))),
        "ImageOrientationPatient": decimals(np.reshape(image.GetDirection(), (3, 3)).T[:2]),
        "PixelSpacing": decimals(image.GetSpacing()[1::-1]),
    }


def instance(sop_class, modality, **attributes):
    common = {
        "SOPClassUID": sop_class,
        "SOPInstanceUID": uid.generate_uid(),
        "SeriesInstanceUID": uid.generate_uid(),
        "StudyInstanceUID": "1.2.3",
        "FrameOfReferenceUID": "1.2.3.4",
        "Modality": modality,
        "PatientID": "P1",
        "PatientName": "Synthetica^Exemplum",
        "PatientBirthDate": "19510203",
        "PatientSex": "O",
        "AccessionNumber": "ACC998877",
        "StudyID": "1",
        "StudyDate": "20200101",
        "StudyTime": "120000",
        "SeriesNumber": 2,
    }
    result = dataset(**(common | attributes))
    result.file_meta = FileMetaDataset()
    result.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    return result


def ct_slices(image, **attributes):
    common = {
        "SeriesInstanceUID": uid.generate_uid(),
        "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
        "Manufacturer": "Synthetic",
        "ManufacturerModelName": "One",
        "KVP": 120,
        "ConvolutionKernel": "SOFT",
        "SliceThickness": f"{image.GetSpacing()[2]:g}",
        "RescaleSlope": 1,
        "RescaleIntercept": -1024,
    }
    slices = []
    for k, hu in enumerate(array(image)):
        values = common | geometry(image, k) | {"InstanceNumber": k + 1} | attributes
        slices.append(instance(uid.CTImageStorage, "CT", **values))
        set_pixels(slices[-1], hu + 1024)
    return slices


def set_pixels(target, pixels):
    pixels = pixels.astype(np.uint16)
    target.set_pixel_data(pixels, "MONOCHROME2", 16, generate_instance_uid=False)


def frame_groups(image, k):
    position, orientation, spacing = ([dataset(**{k: v})] for k, v in geometry(image, k).items())
    spacing[0].SliceThickness = f"{image.GetSpacing()[2]:g}"
    return dataset(
        PlanePositionSequence=position,
        PlaneOrientationSequence=orientation,
        PixelMeasuresSequence=spacing,
    )


def enhanced_ct(image, order):
    """One file with the slices in `order`, each with an intercept of its own."""
    result = instance(uid.EnhancedCTImageStorage, "CT", PerFrameFunctionalGroupsSequence=[])
    result.SharedFunctionalGroupsSequence = [dataset(CTXRayDetailsSequence=[dataset(KVP=100)])]
    for k in order:
        groups = frame_groups(image, k)
        scale = dataset(RescaleSlope=1, RescaleIntercept=-1024 - int(k))
        groups.PixelValueTransformationSequence = [scale]
        result.PerFrameFunctionalGroupsSequence.append(groups)
    set_pixels(result, np.array([array(image)[k] + 1024 + k for k in order]))
    return result


def image_references(slices):
    return [
        dataset(ReferencedSOPClassUID=s.SOPClassUID, ReferencedSOPInstanceUID=s.SOPInstanceUID)
        for s in slices
    ]


def seg(masks, slices, seed=0, **attributes):
    """A binary SEG of only the frames that are not empty, shuffled."""
    masks = list(masks.items() if isinstance(masks, dict) else masks)
    voxels = [array(mask) for _, mask in masks]
    frames = [(n, k) for n, v in enumerate(voxels) for k in np.flatnonzero(v.any(axis=(1, 2)))]
    np.random.default_rng(seed).shuffle(frames)
    code = [dataset(CodeValue="85756007", CodingSchemeDesignator="SCT", CodeMeaning="Tissue")]
    common = {
        "PatientID": slices[0].PatientID,
        "SeriesNumber": 100,
        "SegmentationType": "BINARY",
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "PixelRepresentation": 0,
        "BitsAllocated": 1,
        "BitsStored": 1,
        "HighBit": 0,
        "Rows": voxels[0].shape[1],
        "Columns": voxels[0].shape[2],
        "NumberOfFrames": len(frames),
        "PixelData": pack_bits(np.array([voxels[n][k] for n, k in frames])),
    }
    result = instance(uid.SegmentationStorage, "SEG", **(common | attributes))
    result.ReferencedSeriesSequence = [
        dataset(
            SeriesInstanceUID=slices[0].SeriesInstanceUID,
            ReferencedInstanceSequence=image_references(slices),
        )
    ]
    result.SegmentSequence = [
        dataset(
            SegmentNumber=number,
            SegmentLabel=name,
            SegmentAlgorithmType="MANUAL",
            SegmentedPropertyCategoryCodeSequence=code,
            SegmentedPropertyTypeCodeSequence=code,
        )
        for number, (name, _) in enumerate(masks, start=1)
    ]
    result.PerFrameFunctionalGroupsSequence = []
    for n, k in frames:
        groups = frame_groups(masks[n][1], k)
        groups.SegmentIdentificationSequence = [dataset(ReferencedSegmentNumber=n + 1)]
        result.PerFrameFunctionalGroupsSequence.append(groups)
    return result


def contour(image, k, vertices, kind="CLOSED_PLANAR"):
    """A contour through (row, column) `vertices` on slice `k`."""
    points = [
        image.TransformContinuousIndexToPhysicalPoint((float(column), float(row), float(k)))
        for row, column in vertices
    ]
    return dataset(ContourGeometricType=kind, ContourData=decimals(points))


def traced(mask):
    return [
        contour(mask, k, line[:-1] - 1)
        for k, pixels in enumerate(array(mask))
        for line in find_contours(np.pad(pixels, 1), 0.5)
    ]


def rtstruct(rois, slices, frame_of_reference="1.2.3.4"):
    """`rois` holds masks or lists of contours. The two sequences list them in opposite orders."""
    result = instance(uid.RTStructureSetStorage, "RTSTRUCT", PatientID=slices[0].PatientID)
    del result.FrameOfReferenceUID
    series = dataset(
        SeriesInstanceUID=slices[0].SeriesInstanceUID, ContourImageSequence=image_references(slices)
    )
    result.ReferencedFrameOfReferenceSequence = [
        dataset(
            FrameOfReferenceUID=frame_of_reference,
            RTReferencedStudySequence=[dataset(RTReferencedSeriesSequence=[series])],
        )
    ]
    result.StructureSetROISequence = [
        dataset(ROINumber=7 + n, ROIName=name, ReferencedFrameOfReferenceUID=frame_of_reference)
        for n, name in enumerate(rois)
    ]
    result.ROIContourSequence = [
        dataset(
            ReferencedROINumber=7 + n, ContourSequence=roi if isinstance(roi, list) else traced(roi)
        )
        for n, roi in enumerate(rois.values())
    ][::-1]
    return result


def save(folder, *datasets, seed=0):
    """Write files with no extension, numbered at random; return their paths in the order given."""
    folder.mkdir(parents=True, exist_ok=True)
    numbers = len(list(folder.iterdir())) + np.random.default_rng(seed).permutation(len(datasets))
    paths = [folder / f"IM{number:04d}" for number in numbers]
    for path, one in zip(paths, datasets, strict=True):
        one.save_as(path, enforce_file_format=True)
    return paths


def write_table(folder: Path, ct, masks, suffix=".nrrd", liver="Liver", lesions="Tumor_*"):
    """Write one patient's volumes, and the images table that lists them."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, image in {"ct": ct, **masks}.items():
        sitk.WriteImage(image, folder / f"{name}{suffix}")
    row = ",".join(name + suffix for name in ("ct", liver, lesions))
    (folder / "images.csv").write_text(f"patient,image,liver,lesions\nP1,{row}\n")
    return folder / "images.csv"


def regions_of(images, **structures):
    """The regions of the only patient, about whose headers nothing may be said."""
    (case,), problems = find_cases(images, Structures(**structures))
    assert problems == []
    return load_regions(case)


def segmented_of(images, **structures):
    """As `regions_of`, for a patient who may lack a liver."""
    (case,), problems = find_cases(images, Structures(**structures))
    assert problems == []
    return load_segmented(case)


def refusal_of(images, **structures):
    """The only patient's refusal, from headers."""
    cases, (problem,) = find_cases(images, Structures(**structures))
    assert (cases, problem.patient, problem.severity) == ([], "P1", "excluded")
    assert problem.remedy
    return str(problem)


def assert_same_image(found, expected):
    np.testing.assert_array_equal(array(found), array(expected))
    for part in ("GetOrigin", "GetSpacing", "GetDirection"):
        np.testing.assert_allclose(getattr(found, part)(), getattr(expected, part)(), atol=1e-4)


def assert_regions(regions, truth):
    """Compare with the definition, computed plainly on the whole volume."""
    tissue = truth["Liver"] & ~truth["Tumor_1"] & ~truth["Tumor_2"]
    background = distance_transform_edt(tissue, sampling=truth.ct.GetSpacing()[::-1]) > 5
    assert_same_image(regions.image, truth.ct)
    assert_same_image(regions.lmax, truth.masks["Tumor_2"])
    assert_same_image(regions.background, like(truth.ct, background))
