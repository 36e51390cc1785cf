"""From the slices of one acquisition to an evenly spaced volume of Hounsfield units."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from pydicom import uid
from pydicom.pixels import pixel_array

from crlmrad.errors import InputError
from crlmrad.imaging.acquisition import Acquisition
from crlmrad.imaging.dicom.elements import group, number, read_dataset, text
from crlmrad.imaging.dicom.slices import Slice, grouped
from crlmrad.imaging.dicom.spacing import Stack, stacks_of
from crlmrad.imaging.geometry import ROUNDING_MM, TOLERANCE_VOXELS, Grid, to_lps
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.privacy import file_label, pseudonym
from crlmrad.imaging.refusals import reading
from crlmrad.imaging.remedies import doubt

FRAME_OF_REFERENCE = "crlmrad_frame_of_reference"
# US is "unspecified", which some scanners write for plain CT.
_HOUNSFIELD = re.compile(r"|HU|US|H\.U\.?|HOUNSFIELD.*")
_SPECTRAL_MAP = re.compile(r"MAT_[A-Z_]+|EFF_ATOMIC_NUM|ELECTRON_DENSITY|IODINE")
_LOSSY = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless)
# These hold either kind, and the lossless kind has a syntax of its own.
_MOSTLY_LOSSY = (uid.JPEG2000, uid.HTJ2K)


@dataclass(frozen=True)
class _Facts:
    acquisition: Acquisition
    other_units: str
    lossy: bool


@dataclass(frozen=True)
class Series:
    """The slices of one acquisition, in order of position.

    `part` counts the acquisitions of a series that holds several. Where the slices are uneven,
    `choice` tells which of `stacks` they are read as.
    """

    slices: tuple[Slice, ...]
    label: str
    part: int = 0
    choice: int = 0

    @property
    def frame_of_reference(self) -> str:
        return pseudonym(self.slices[0].frame_of_reference)

    @property
    def code(self) -> str:
        """The series number, with the acquisition after a point."""
        return self.slices[0].series_number + (f".{self.part}" if self.part else "")

    @property
    def aliases(self) -> tuple[str, ...]:
        """The texts by which a study may choose it."""
        first = self.slices[0]
        return self.code, first.series_number, first.description, first.series_uid

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(one.file.path for one in self.slices))

    @property
    def recipe(self) -> list[Any]:
        return [self.choice, *([pseudonym(one.file.member), one.frame] for one in self.slices)]

    @cached_property
    def stacks(self) -> list[Stack]:
        normal = self.slices[0].normal
        with reading(self.label):
            return stacks_of(np.array([one.position for one in self.slices]) @ normal)

    @property
    def stack(self) -> Stack:
        return self.stacks[self.choice]

    @cached_property
    def grid(self) -> Grid:
        """Raises `InputError` unless the slices lie straight above each other."""
        first, stack = self.slices[0], self.stack
        positions, normal = np.array([one.position for one in self.slices]), first.normal
        sideways = positions - np.outer(positions @ normal, normal)
        sideways_mm = np.linalg.norm(sideways - sideways[0], axis=1).max()
        pixel_mm = np.linalg.norm(first.steps, axis=1).min()
        with reading(self.label):
            if sideways_mm > max(TOLERANCE_VOXELS * pixel_mm, 1.5 * ROUNDING_MM):
                raise InputError(
                    f"The slices slide sideways by {sideways_mm:.1f} mm, as with gantry tilt. "
                    "Resample the CT and its masks to a rectangular grid, or exclude the patient."
                )
            origin = first.position + (stack.start_mm - first.position @ normal) * normal
            steps = np.vstack([normal * stack.step_mm, first.steps])
            return Grid((len(stack.sources), *first.shape), origin, steps)

    @property
    def acquisition(self) -> Acquisition:
        return self._facts.acquisition

    @property
    def in_hounsfield_units(self) -> bool:
        return not self._facts.other_units

    def check(self, trust: Collection[str]) -> list[str]:
        """Refuse what the headers show to be wrong, and return what may be."""
        _, facts, warnings = self.grid, self._facts, []
        if facts.other_units:
            with reading(self.label):
                cause = f"Its values are not Hounsfield units, but {facts.other_units}."
                warnings += doubt(cause, "Export the conventional CT", "units", trust)
        if facts.lossy:
            warnings.append("The CT was compressed with loss, which changes its texture.")
        return warnings

    def check_gaps(
        self, trust: Collection[str], mask: Mask | None = None, grid: Grid | None = None
    ) -> list[str]:
        """Refuse a gap that `mask`, on `grid`, touches. Without a mask, any gap is refused."""
        stack = self.stack
        if not (gaps := stack.gaps):
            return []
        if mask is not None and grid is not None:
            normal = self.slices[0].normal
            axis = int(np.abs(grid.steps @ normal).argmax())
            filled = np.flatnonzero(mask.voxels.any(axis=tuple({0, 1, 2} - {axis})))
            heights = grid.origin @ normal + (filled + mask.start[axis]) * (
                grid.steps[axis] @ normal
            )
            gaps = tuple(
                (low, high)
                for low, high in gaps
                if ((heights > low - ROUNDING_MM) & (heights < high + ROUNDING_MM)).any()
            )
        if not gaps:
            return [
                f"{stack.describe(stack.gaps[0])}, away from the outlines; it was interpolated."
            ]
        with reading(self.label):
            return doubt(f"{stack.describe(gaps[0])}.", "Export the whole series", "gaps", trust)

    def voxels(self) -> np.ndarray:
        """The values on `grid`: 16-bit integers if they hold every one, and floats otherwise."""
        hu = np.empty((len(self.slices), *self.grid.shape[1:]), np.int16)
        for file, places in grouped(range(len(hu)), lambda i: self.slices[i].file).items():
            with reading(file_label(f"{self.label}, slice {places[0] + 1}", file)):
                dataset = read_dataset(file)
                stored = pixel_array(dataset).reshape(-1, *hu.shape[1:])
                for place in places:
                    frame = self.slices[place].frame
                    scale = group(dataset, frame, "PixelValueTransformationSequence")
                    values = stored[frame] * np.float32(number(scale, "RescaleSlope", 1))
                    values += number(scale, "RescaleIntercept", 0)
                    hu[place] = values
                    if hu.dtype == np.int16 and not np.array_equal(hu[place], values):
                        hu = hu.astype(np.float32)
                        hu[place] = values
        return _evened(hu, self.stack.sources) if self.stack.gaps else hu

    def read(self) -> sitk.Image:
        """The volume in LPS."""
        image = to_lps(self.grid.image(self.voxels()))
        image.SetMetaData(FRAME_OF_REFERENCE, self.frame_of_reference)
        return image

    @cached_property
    def _facts(self) -> _Facts:
        middle = self.slices[len(self.slices) // 2]
        with reading(self.label):
            header = read_dataset(middle.file, pixels=False)
            scanner = f"{text(header, 'Manufacturer')} {text(header, 'ManufacturerModelName')}"
            names = (
                "CTXRayDetails",
                "PixelMeasures",
                "CTReconstruction",
                "PixelValueTransformation",
            )
            tube, measures, reconstruction, scale = (
                group(header, middle.frame, f"{name}Sequence") for name in names
            )
            units = text(scale, "RescaleType").upper()
            spectral = _SPECTRAL_MAP.search(text(header, "ImageType").upper())
            if _HOUNSFIELD.fullmatch(units):
                units = spectral[0] if spectral else ""
            loss, syntax = text(header, "LossyImageCompression"), header.file_meta.TransferSyntaxUID
            return _Facts(
                Acquisition(
                    scanner=scanner.strip(),
                    kvp=number(tube, "KVP"),
                    slice_thickness_mm=number(measures, "SliceThickness"),
                    kernel=text(reconstruction, "ConvolutionKernel"),
                ),
                other_units=units[:20],
                lossy=loss == "01"
                or syntax in _LOSSY
                or (syntax in _MOSTLY_LOSSY and loss != "00"),
            )


def _evened(slices: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Planes that lie between two slices are interpolated linearly."""
    planes = slices[sources.astype(int)]
    for plane in np.flatnonzero(sources % 1):
        below, share = int(sources[plane]), sources[plane] % 1
        planes[plane] = np.rint((1 - share) * slices[below] + share * slices[below + 1])
    return planes
