"""From slices in any order to evenly spaced volumes of Hounsfield units."""

import itertools
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom.pixels import pixel_array

from crlmrad.errors import InputError
from crlmrad.imaging.acquisition import Acquisition
from crlmrad.imaging.dicom.elements import group, number, read_dataset, text
from crlmrad.imaging.dicom.slices import Slice, grouped
from crlmrad.imaging.geometry import TOLERANCE_VOXELS, Grid, to_lps
from crlmrad.imaging.privacy import file_label, pseudonym
from crlmrad.imaging.refusals import reading

FRAME_OF_REFERENCE = "crlmrad_frame_of_reference"
_POSITION_ROUNDING_MM = 0.1


@dataclass(frozen=True)
class Series:
    """The slices of one acquisition, in order of position."""

    slices: tuple[Slice, ...]
    label: str

    @property
    def frame_of_reference(self) -> str:
        return pseudonym(self.slices[0].frame_of_reference)

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(one.path for one in self.slices))

    @property
    def recipe(self) -> list[int]:
        return [one.frame for one in self.slices]

    @cached_property
    def grid(self) -> Grid:
        """Raises `InputError` unless the slices are evenly spaced, straight above each other."""
        first, count = self.slices[0], len(self.slices)
        positions = np.array([one.position for one in self.slices]) - first.position
        normal = first.normal
        heights = positions @ normal
        with reading(self.label):
            _refuse_uneven(heights, first.position @ normal)
            sideways_mm = np.linalg.norm(positions - np.outer(heights, normal), axis=1).max()
            if sideways_mm > TOLERANCE_VOXELS * np.linalg.norm(first.steps, axis=1).min():
                raise InputError(
                    f"The slices slide sideways by {sideways_mm:.1f} mm, as with gantry tilt. "
                    "Resample the CT and its masks to a rectangular grid, or exclude the patient."
                )
            steps = np.vstack([normal * heights[-1] / (count - 1), first.steps])
            return Grid((count, *first.shape), first.position, steps)

    @cached_property
    def acquisition(self) -> Acquisition:
        middle = self.slices[len(self.slices) // 2]
        with reading(self.label):
            header = pydicom.dcmread(middle.path, stop_before_pixels=True, force=True)
            scanner = f"{text(header, 'Manufacturer')} {text(header, 'ManufacturerModelName')}"
            tube, measures, reconstruction = (
                group(header, middle.frame, f"{name}Sequence")
                for name in ("CTXRayDetails", "PixelMeasures", "CTReconstruction")
            )
            return Acquisition(
                scanner=scanner.strip(),
                kvp=number(tube, "KVP"),
                slice_thickness_mm=number(measures, "SliceThickness"),
                kernel=text(reconstruction, "ConvolutionKernel"),
            )

    def read(self) -> sitk.Image:
        """The volume in LPS: 16-bit integers if they hold every value, and floats otherwise."""
        hu = np.empty(self.grid.shape, np.int16)
        for path, places in grouped(range(len(hu)), lambda i: self.slices[i].path).items():
            with reading(file_label(f"{self.label}, slice {places[0] + 1}", path)):
                dataset = read_dataset(path)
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
        image = to_lps(self.grid.image(hu))
        image.SetMetaData(FRAME_OF_REFERENCE, self.frame_of_reference)
        return image


def stack(slices: Iterable[Slice]) -> list[Series]:
    """Sort one patient's slices into series. Copies count once; lone images are dropped."""
    distinct = {(s.series_uid, s.uid, s.frame, s.instance, s.height): s for s in slices}
    found = []
    for members in grouped(distinct.values(), _series_key).values():
        if len({one.height for one in members}) < 2:
            continue
        parts = _acquisitions(members)
        for index, part in enumerate(parts, start=1):
            label = f"CT series {part[0].series_number or 'without a number'}"
            label += f", acquisition {index}" if len(parts) > 1 else ""
            found.append(Series(tuple(sorted(part, key=lambda one: one.height)), label))
    return [series for series in found if len(series.slices) > 1]


def _series_key(one: Slice) -> Hashable:
    return one.series_uid, one.frame_of_reference, one.shape, *one.steps.round(3).flat


def _acquisitions(slices: list[Slice]) -> list[list[Slice]]:
    """Split a series whose positions repeat, by the first header that separates the passes."""
    passes = max(Counter(one.height for one in slices).values())
    if passes == 1:
        return [slices]
    slices = sorted(slices, key=lambda one: (one.instance, one.frame))
    splits = [
        list(grouped(slices, dict(zip(slices, values, strict=True)).get).values())
        for values in zip(*(one.phases for one in slices), strict=True)
    ]
    for parts in [*splits, _sweeps(slices)]:
        if len(parts) == passes and all(len({s.height for s in p}) == len(p) for p in parts):
            return parts
    return [slices]


def _sweeps(slices: list[Slice]) -> list[list[Slice]]:
    """Cut slices, in the order of their numbers, wherever the table stops or turns back."""
    sweeps = [slices[:1]]
    for before, one in itertools.pairwise(slices):
        step, sweep = one.height - before.height, sweeps[-1]
        if step == 0 or step * (before.height - sweep[0].height) < 0:
            sweeps.append([one])
        else:
            sweep.append(one)
    return sweeps


def _refuse_uneven(heights: np.ndarray, start_mm: float) -> None:
    gaps = np.diff(heights)
    usual = float(np.quantile(gaps, 0.5, method="lower"))
    if gaps.min() < 0.01:
        raise InputError(
            "Slice positions repeat, and no header tells the acquisitions apart. "
            "Export each acquisition as a series of its own."
        )
    drift = np.abs(heights - np.linspace(0, heights[-1], len(heights))).max()
    if drift > min(_POSITION_ROUNDING_MM, TOLERANCE_VOXELS * usual):
        worst = int(np.abs(gaps - usual).argmax())
        below, above = start_mm + heights[worst : worst + 2]
        raise InputError(
            f"A slice is missing or the spacing is uneven: slices jump from {below:g} to "
            f"{above:g} mm (elsewhere {usual:g} mm apart). "
            "Export the whole series again, or exclude the patient."
        )
