"""Scans and masks stored as one volume: NIfTI, NRRD, MetaImage, or a series of mask images."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.imaging.acquisition import Acquisition
from crlmrad.imaging.dicom.series import Series
from crlmrad.imaging.geometry import Grid, as_labels, to_lps
from crlmrad.imaging.limits import MAX_SEGMENTS, refuse_above
from crlmrad.imaging.masks import Mask, bounding_box
from crlmrad.imaging.placement import place
from crlmrad.imaging.privacy import listed_name
from crlmrad.imaging.refusals import reading
from crlmrad.imaging.remedies import doubt
from crlmrad.imaging.segments import Contents, Segment, sample_points
from crlmrad.imaging.volume_headers import SUFFIXES, Volume, read_volume_header

NO_GEOMETRY = (
    "Its voxels are 1 mm and start at the origin, as when a program has lost the geometry."
)
CONVERT = "Convert it again from the original files"


@dataclass(frozen=True)
class VolumeScan:
    """A CT in one file."""

    volume: Volume
    label: str
    frame_of_reference = ""
    recipe = None

    @property
    def grid(self) -> Grid:
        return self.volume.grid

    @property
    def files(self) -> tuple[Path, ...]:
        return self.volume.files

    @property
    def acquisition(self) -> Acquisition:
        """These formats keep no scanner settings; the distance between slices is all there is."""
        head_to_foot = np.abs(self.grid.steps[:, 2] / self.grid.spacing_mm).argmax()
        return Acquisition(slice_thickness_mm=round(float(self.grid.spacing_mm[head_to_foot]), 3))

    def check(self, trust: Collection[str]) -> list[str]:
        """Refuse what the header shows to be wrong, and return what may be."""
        with reading(self.label):
            if self.volume.bare:
                doubt(NO_GEOMETRY, CONVERT, "geometry", trust)
        return []

    def read(self) -> sitk.Image:
        with reading(self.label):
            image = self.volume.image()
            voxels = sitk.GetArrayViewFromImage(image)
            if voxels.dtype.kind == "f" and not np.isfinite(voxels).all():
                raise InputError("Some voxels are not numbers. Export the CT again.")
            return to_lps(image)


@dataclass(frozen=True, eq=False)
class MaskFile:
    """A binary mask, a label map, or Slicer's segments with the (layer, label) of each."""

    volume: Volume | Series
    label: str
    segments: tuple[Segment, ...] = ()
    stored_as: dict[int, tuple[int, int]] = field(default_factory=dict)
    frame_of_reference = ""

    @property
    def grid(self) -> Grid:
        return self.volume.grid

    @property
    def files(self) -> tuple[Path, ...]:
        return self.volume.files

    @property
    def recipe(self) -> Any:
        return self.volume.recipe

    def meets(self, grid: Grid) -> bool:
        reach = grid.indices(self.grid.points(self.grid.corners))
        return bool(((reach.max(axis=0) >= 0) & (reach.min(axis=0) < grid.shape)).all())

    def read(
        self,
        grid: Grid,
        numbers: Collection[int] | None,
        sampled: Collection[int] = (),
        contours: str = "auto",
    ) -> Contents:
        layers = self.volume.voxels().reshape(*self.grid.shape, -1)
        if self.segments:
            masks = {
                number: Mask.cropped(layers[..., layer] == label)
                for number, (layer, label) in self.stored_as.items()
                if numbers is None or number in numbers or number in sampled
            }
        else:
            masks = _split_labels(self._labels(layers[..., 0]))
        return Contents(
            {n: place(mask, self.grid, grid) for n, mask in masks.items() if n not in sampled},
            {n: self.grid.points(sample_points(masks[n])) for n in sampled},
        )

    def _labels(self, values: np.ndarray) -> np.ndarray:
        if isinstance(self.volume, Series) and (low := values.min()) < 0:
            # Written with the CT's own headers, a mask has the CT's intercept too.
            two_values = ((values == low) | (values == values.max())).all()
            values = (values > low).view(np.uint8) if two_values else values
        return as_labels(values)


def is_volume_file(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES) and not path.is_dir()


def open_volume(path: Path, trust: Collection[str]) -> VolumeScan:
    """The CT in `path`, from its header."""
    with reading(listed_name(path)):
        volume = read_volume_header(path, trust)
        _refuse_channels(volume)
        return VolumeScan(volume, listed_name(path))


def open_mask_file(path: Path, trust: Collection[str]) -> MaskFile:
    """The masks in `path`, from its header."""
    with reading(listed_name(path)):
        volume = read_volume_header(path, trust)
        fields, segments, stored_as = volume.segments, [], {}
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
            _refuse_channels(volume)
        return MaskFile(volume, listed_name(path), tuple(segments), stored_as)


def _refuse_channels(volume: Volume) -> None:
    if volume.channels > 1:
        raise InputError("It has several values in each voxel. Save one three-dimensional volume.")


def _split_labels(labels: np.ndarray) -> dict[int, Mask]:
    box = bounding_box(labels)
    labels, start = labels[box], np.array([side.start for side in box])
    values = np.unique_values(labels[labels > 0])
    refuse_above(len(values), MAX_SEGMENTS, "labels")
    return {int(value): Mask.cropped(labels == value, start) for value in sorted(values)}
