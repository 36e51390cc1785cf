"""Where voxels lie in the patient, and when two grids share them.

Points are in DICOM's LPS millimetres. Indices follow NumPy's order: (slice, row, column).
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
from crlmrad.imaging.soft_edges import soft_level

# Enough for coordinates rounded in a header, and too little to change which voxel is meant.
TOLERANCE_VOXELS = 0.1
# Some archives round positions to 0.1 mm, so that two of them can differ by that much.
ROUNDING_MM = 0.11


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
        if not np.allclose(directions @ directions.T, np.eye(3), atol=5e-3):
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

    def __str__(self) -> str:
        spacing = " x ".join(f"{step:.4g}" for step in self.spacing_mm[::-1])
        return f"{spacing} mm from " + ", ".join(f"{place:.2f}" for place in self.origin)

    @property
    def spacing_mm(self) -> np.ndarray:
        return np.linalg.norm(self.steps, axis=1)

    @property
    def voxel_ml(self) -> float:
        return float(self.spacing_mm.prod()) / 1000

    @property
    def centre(self) -> np.ndarray:
        return self.origin + (np.array(self.shape) - 1) / 2 @ self.steps

    @property
    def corners(self) -> np.ndarray:
        return np.array(list(itertools.product(*((0, size - 1) for size in self.shape))))

    @property
    def tolerance(self) -> np.ndarray:
        """How far off a voxel's centre a point may be and still mean it, in voxels on each axis."""
        return np.clip(ROUNDING_MM / self.spacing_mm, TOLERANCE_VOXELS, 0.3)

    def around(self, mask: Mask) -> Grid:
        """The part of the grid that the box of `mask` covers."""
        return Grid(mask.voxels.shape, self.points(mask.start), self.steps)

    def points(self, indices: np.ndarray) -> np.ndarray:
        return self.origin + indices @ self.steps

    def indices(self, points: np.ndarray) -> np.ndarray:
        """The fractional index of each point."""
        return (points - self.origin) @ np.linalg.inv(self.steps)

    def image(self, voxels: np.ndarray) -> sitk.Image:
        return self.locate(sitk.GetImageFromArray(voxels))

    def locate(self, image: sitk.Image) -> sitk.Image:
        """Give `image` this grid's place in the patient."""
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
    """`mask` as zeros and ones on the whole grid of `image`, with no resampling.

    The mask may be cropped, padded or stored in another orientation. `InputError` is raised if its
    voxels are not the image's voxels, or if any of it lies outside the image.
    """
    source, target = Grid.of(mask), Grid.of(image)
    inside = Mask.cropped(as_labels(sitk.GetArrayViewFromImage(mask)))
    moved = carry(inside, source, target) if inside.count else inside
    if moved is None:
        raise InputError(
            f"The mask's voxels ({source}) do not coincide with the CT's ({target}). "
            "Read the mask's file with `read_structures`, which resamples it to the CT."
        )
    beyond = np.maximum(-moved.start, moved.stop - target.shape)
    if beyond.max() > 0:
        raise InputError(
            f"The mask reaches {(beyond * target.spacing_mm).max():.1f} mm outside the CT. "
            "Check that it was drawn on this scan and that the whole scan was exported."
        )
    return target.mask_image(moved)


def as_labels(values: np.ndarray) -> np.ndarray:
    """A mask's values as whole numbers. Probabilities and soft edges are cut at one half."""
    if full := soft_level(values):
        return np.where(values >= full / 2, np.int32(full), np.int32(0))
    if values.dtype.kind == "f":
        box = bounding_box(values)
        labels = np.zeros(values.shape, np.int32)
        labels[box] = np.floor(np.nan_to_num(values[box]) + 0.5)
        values = labels
    if values.dtype.kind == "i" and values.min() < 0:
        raise InputError("It holds negative values, so it is not a mask. Name the mask's file.")
    return values


def align(source: Grid, target: Grid) -> tuple[np.ndarray, np.ndarray] | None:
    """Whole numbers such that voxel `i` of `source` is voxel `offset + i @ turn` of `target`."""
    turn = source.steps @ np.linalg.inv(target.steps)
    offset = target.indices(source.origin)
    error = (offset - offset.round()) + source.corners @ (turn - turn.round())
    whole = np.abs(turn.round())
    if not np.array_equal(whole @ whole.T, np.eye(3)) or (np.abs(error) > target.tolerance).any():
        return None
    return turn.round().astype(int), offset.round().astype(int)


def same_box(first: Grid, second: Grid) -> bool:
    """Whether the two are the same voxels, in whatever order they are stored."""
    if (aligned := align(first, second)) is None:
        return False
    ends = aligned[1] + first.corners @ aligned[0]
    return not ends.min(axis=0).any() and tuple(ends.max(axis=0) + 1) == tuple(second.shape)


def carry(mask: Mask, source: Grid, target: Grid) -> Mask | None:
    """`mask` in the indices of `target`, if its voxels coincide with those of `target`."""
    if (aligned := align(source.around(mask), target)) is None:
        return None
    turn, offset = aligned
    last = offset + (mask.stop - mask.start - 1) @ turn
    voxels = np.flip(mask.voxels, tuple(np.flatnonzero(turn.sum(axis=1) < 0)))
    voxels = np.ascontiguousarray(voxels.transpose(np.abs(turn).argmax(axis=0)))
    return Mask(voxels, np.minimum(offset, last))
