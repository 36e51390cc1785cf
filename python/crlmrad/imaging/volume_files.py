"""Scans and masks stored as NIfTI or NRRD, 3D Slicer's `.seg.nrrd` included."""

import gzip
import io
import itertools
import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.imaging.acquisition import Acquisition
from crlmrad.imaging.geometry import Grid, align, as_labels, place, to_lps
from crlmrad.imaging.limits import MAX_SEGMENTS, MAX_VOXELS, refuse_above
from crlmrad.imaging.masks import Mask, bounding_box
from crlmrad.imaging.privacy import listed_name
from crlmrad.imaging.refusals import reading
from crlmrad.imaging.structures import Segment

SUFFIXES = (".nii", ".nii.gz", ".nrrd", ".mha")


@dataclass(frozen=True)
class VolumeScan:
    """A CT in one file."""

    path: Path
    grid: Grid
    frame_of_reference = ""
    recipe = None

    @property
    def label(self) -> str:
        return listed_name(self.path)

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.path,)

    @property
    def acquisition(self) -> Acquisition:
        """These formats keep no scanner settings; the distance between slices is all there is."""
        head_to_foot = np.abs(self.grid.steps[:, 2] / self.grid.spacing_mm).argmax()
        return Acquisition(slice_thickness_mm=round(float(self.grid.spacing_mm[head_to_foot]), 3))

    def read(self) -> sitk.Image:
        with reading(self.label):
            image = to_lps(_read_whole(self.path))
            voxels = sitk.GetArrayViewFromImage(image)
            if voxels.dtype.kind == "f" and not np.isfinite(voxels).all():
                raise InputError("Some voxels are not numbers. Export the CT again.")
        # Converters copy DICOM headers, the patient's name among them, into these fields.
        for key in image.GetMetaDataKeys():
            image.EraseMetaData(key)
        return image


@dataclass(frozen=True)
class MaskFile:
    """A binary mask, a label map, or Slicer's segments with the (layer, label) of each."""

    path: Path
    grid: Grid
    segments: tuple[Segment, ...]
    stored_as: dict[int, tuple[int, int]]
    frame_of_reference = ""

    @property
    def label(self) -> str:
        return listed_name(self.path)

    def check(self, grid: Grid, numbers: Collection[int] | None) -> None:
        turn, offset = align(self.grid, grid)
        ends = np.array([offset, offset + (np.array(self.grid.shape) - 1) @ turn])
        if ((ends.max(axis=0) < 0) | (ends.min(axis=0) >= grid.shape)).any():
            self.read(grid, numbers)

    def read(self, grid: Grid, numbers: Collection[int] | None) -> dict[int, Mask]:
        image = _read_whole(self.path)
        layers = sitk.GetArrayViewFromImage(image).reshape(*self.grid.shape, -1)
        if self.segments:
            masks = {
                number: Mask.cropped(layers[..., layer] == label)
                for number, (layer, label) in self.stored_as.items()
                if numbers is None or number in numbers
            }
        else:
            masks = _split_labels(as_labels(layers[..., 0]))
        return {number: place(mask, self.grid, grid) for number, mask in masks.items()}


def is_volume_file(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


def open_volume(path: Path) -> VolumeScan:
    """The CT in `path`, from its header."""
    with reading(listed_name(path)):
        header = _read_header(path)
        _refuse_channels(header)
        return VolumeScan(path, Grid.of(header))


def open_mask_file(path: Path) -> MaskFile:
    """The masks in `path`, from its header."""
    with reading(listed_name(path)):
        header = _read_header(path)
        fields = {key: header.GetMetaData(key) for key in header.GetMetaDataKeys()}
        segments, stored_as = [], {}
        for index in itertools.takewhile(lambda i: f"Segment{i}_Name" in fields, itertools.count()):
            name = fields[f"Segment{index}_Name"]
            segments.append(Segment(index, name, name))
            # Before version 4.11, Slicer gave each segment a layer of its own and no label.
            labelled = f"Segment{index}_LabelValue" in fields
            stored_as[index] = (
                int(fields.get(f"Segment{index}_Layer", 0 if labelled else index)),
                int(fields.get(f"Segment{index}_LabelValue", 1)),
            )
        refuse_above(len(segments), MAX_SEGMENTS, "segments")
        if not segments:
            _refuse_channels(header)
        return MaskFile(path, Grid.of(header), tuple(segments), stored_as)


def _read_header(path: Path) -> sitk.ImageFileReader:
    header = sitk.ImageFileReader()
    header.SetFileName(str(path))
    header.ReadImageInformation()
    values = math.prod(header.GetSize()) * header.GetNumberOfComponents()
    refuse_above(values, MAX_VOXELS, "voxels")
    if not header.HasMetaDataKey("sform_code"):
        return header
    if header.GetMetaData("sform_code") != "0":
        # ITK passes over a sheared sform in favour of the qform, which cannot express the shear.
        sform = np.array([header.GetMetaData(f"srow_{axis}").split() for axis in "xyz"], float)
        Grid(header.GetSize(), sform[:, 3], sform[:, :3].T)
    elif header.GetMetaData("qform_code") == "0":
        raise InputError(
            "Its header has no orientation, so left cannot be told from right. "
            "Convert it again from the original files."
        )
    return header


def _read_whole(path: Path) -> sitk.Image:
    """ITK reads a NIfTI file that is cut short without complaint, so its length is checked."""
    image = sitk.ReadImage(path)
    if image.HasMetaDataKey("vox_offset"):
        values = image.GetNumberOfPixels() * image.GetNumberOfComponentsPerPixel()
        voxel_bytes = values * int(image.GetMetaData("bitpix")) // 8
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            if stream.seek(0, io.SEEK_END) < float(image.GetMetaData("vox_offset")) + voxel_bytes:
                raise EOFError
    return image


def _refuse_channels(header: sitk.ImageFileReader) -> None:
    if header.GetNumberOfComponents() > 1:
        raise InputError("It has several values in each voxel. Save one three-dimensional volume.")


def _split_labels(labels: np.ndarray) -> dict[int, Mask]:
    box = bounding_box(labels)
    labels, start = labels[box], np.array([side.start for side in box])
    values = np.unique_values(labels[labels > 0])
    refuse_above(len(values), MAX_SEGMENTS, "labels")
    return {int(value): Mask.cropped(labels == value, start) for value in sorted(values)}
