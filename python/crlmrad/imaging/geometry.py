"""Where voxels lie in the patient, and how a mask is placed on a scan.

Points are in DICOM's LPS millimetres. Indices follow NumPy's order: (slice, row, column).
A mask is moved only as its own header says, and never interpolated.
"""

import itertools
import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.imaging.limits import MAX_VOXELS, refuse_above
from crlmrad.imaging.masks import Mask, bounding_box

# Enough for coordinates rounded in a header, and too little to change which voxel is meant.
TOLERANCE_VOXELS = 0.1
REDRAW = "Export the segmentation again with this CT as its reference volume."


@dataclass(frozen=True, eq=False)
class Grid:
    """Voxel `index` has its centre at `origin + index @ steps`; `steps` has a row for each axis."""

    shape: tuple[int, ...]
    origin: np.ndarray
    steps: np.ndarray

    def __post_init__(self) -> None:
        refuse_above(math.prod(self.shape), MAX_VOXELS, "voxels")
        if not (np.isfinite([self.origin, *self.steps]).all() and self.spacing_mm.all()):
            raise InputError("Its position or voxel size is not a usable number. Export it again.")
        directions = self.steps / self.spacing_mm[:, None]
        if not np.allclose(directions @ directions.T, np.eye(3), atol=1e-3):
            raise InputError(
                "Its axes are sheared, as after gantry tilt. "
                "Resample the CT and its masks to a rectangular grid."
            )

    @classmethod
    def of(cls, image: sitk.Image | sitk.ImageFileReader) -> Self:
        if image.GetDimension() != 3:
            raise InputError(
                f"It has {image.GetDimension()} dimensions. Save one three-dimensional volume."
            )
        steps = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
        return cls(image.GetSize()[::-1], np.array(image.GetOrigin()), steps.T[::-1])

    @property
    def spacing_mm(self) -> np.ndarray:
        return np.linalg.norm(self.steps, axis=1)

    @property
    def voxel_ml(self) -> float:
        return float(self.spacing_mm.prod()) / 1000

    @property
    def centre(self) -> np.ndarray:
        return self.origin + (np.array(self.shape) - 1) / 2 @ self.steps

    def indices(self, points: np.ndarray) -> np.ndarray:
        """The fractional index of each point."""
        return (points - self.origin) @ np.linalg.inv(self.steps)

    def image(self, voxels: np.ndarray) -> sitk.Image:
        image = sitk.GetImageFromArray(voxels)
        image.SetOrigin(self.origin.tolist())
        image.SetSpacing(self.spacing_mm[::-1].tolist())
        image.SetDirection((self.steps / self.spacing_mm[:, None])[::-1].T.ravel().tolist())
        return image

    def mask_image(self, mask: Mask) -> sitk.Image:
        """`mask` as an image of zeros and ones that covers the whole grid."""
        return self.image(mask.within(np.zeros(3, int), np.array(self.shape)).view(np.uint8))


def to_lps(image: sitk.Image) -> sitk.Image:
    """The same voxels, stored to run towards the patient's left, posterior and superior."""
    stored = sitk.DICOMOrientImageFilter.GetOrientationFromDirectionCosines(image.GetDirection())
    return image if stored == "LPS" else sitk.DICOMOrient(image, "LPS")


def on_grid(mask: sitk.Image, image: sitk.Image) -> sitk.Image:
    """`mask` as zeros and ones on the whole grid of `image`.

    The mask may be cropped, padded or stored in another orientation. `InputError` is raised if its
    voxels are not the image's voxels, or if any of it lies outside the image.
    """
    target = Grid.of(image)
    inside = Mask.cropped(as_labels(sitk.GetArrayViewFromImage(mask)))
    return target.mask_image(place(inside, Grid.of(mask), target))


def as_labels(values: np.ndarray) -> np.ndarray:
    """A mask's values as whole numbers. A probability of one half or more is inside."""
    if values.dtype.kind == "f":
        box = bounding_box(values)
        labels = np.zeros(values.shape, np.int32)
        labels[box] = np.floor(np.nan_to_num(values[box]) + 0.5)
        values = labels
    if values.dtype.kind == "i" and values.min() < 0:
        raise InputError("It holds negative values, so it is not a mask. Name the mask's file.")
    return values


def align(source: Grid, target: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers such that voxel `i` of `source` is voxel `offset + i @ turn` of `target`."""
    turn = source.steps @ np.linalg.inv(target.steps)
    offset = target.indices(source.origin)
    corners = np.array(list(itertools.product(*((0, size - 1) for size in source.shape))))
    error = (offset - offset.round()) + corners @ (turn - turn.round())
    whole = np.abs(turn.round())
    if not np.array_equal(whole @ whole.T, np.eye(3)) or np.abs(error).max() > TOLERANCE_VOXELS:
        raise InputError(
            f"The mask's voxels ({_describe(source)}) do not coincide with the CT's "
            f"({_describe(target)}). {REDRAW}"
        )
    return turn.round().astype(int), offset.round().astype(int)


def place(mask: Mask, source: Grid, target: Grid) -> Mask:
    """Carry `mask` from the indices of `source` to those of `target`."""
    if not mask.voxels.size:
        return mask
    turn, offset = align(source, target)
    ends = offset + np.array([mask.start, mask.stop - 1]) @ turn
    refuse_outside(ends, target)
    voxels = np.flip(mask.voxels, tuple(np.flatnonzero(turn.sum(axis=1) < 0)))
    return Mask(np.ascontiguousarray(voxels.transpose(np.abs(turn).argmax(axis=0))), ends.min(0))


def refuse_outside(indices: np.ndarray, grid: Grid, slack_voxels: float = 0) -> None:
    """Raise `InputError` if any of `indices` is beyond the grid's outermost voxel centres."""
    beyond = np.maximum(-indices, indices - (np.array(grid.shape) - 1)).max(axis=0)
    if (beyond > slack_voxels).any():
        raise InputError(
            f"The mask reaches {(beyond * grid.spacing_mm).max():.1f} mm outside the CT. "
            "Check that it was drawn on this scan and that the whole scan was exported."
        )


def _describe(grid: Grid) -> str:
    spacing = " x ".join(f"{step:.4g}" for step in grid.spacing_mm[::-1])
    return f"{spacing} mm from " + ", ".join(f"{place:.2f}" for place in grid.origin)
