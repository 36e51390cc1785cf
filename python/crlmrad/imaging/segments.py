"""What every kind of file of masks offers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.placement import Placed

_SAMPLED_PLANES = 5
_SAMPLED_VOXELS = 300


@dataclass(frozen=True)
class Segment:
    """A named structure. Patterns are matched against `name`; messages print `shown`.

    `aliases` are its other texts, which are tried only if no structure's name fits.
    """

    number: int
    name: str
    shown: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Contents:
    """By segment or label number: `masks` on the CT, and `samples` of points inside others."""

    masks: dict[int, Placed]
    samples: dict[int, np.ndarray] = field(default_factory=dict)


class Outlines(Protocol):
    """A file of masks: a volume, a DICOM SEG or an RTSTRUCT."""

    @property
    def files(self) -> tuple[Path, ...]: ...

    @property
    def recipe(self) -> Any:
        """Which part of `files` it is."""

    @property
    def label(self) -> str:
        """What messages call the file."""

    @property
    def frame_of_reference(self) -> str: ...

    @property
    def segments(self) -> tuple[Segment, ...]:
        """The structures that the header names; none for a plain label map."""

    def meets(self, grid: Grid) -> bool:
        """False if the header suggests that the masks lie off `grid`."""

    def read(
        self,
        grid: Grid,
        numbers: Collection[int] | None,
        sampled: Collection[int] = (),
        contours: str = "auto",
    ) -> Contents:
        """The segments `numbers` (by default all) on `grid`, and a few points of `sampled`."""


def sample_planes[Item](planes: Sequence[Item]) -> Sequence[Item]:
    """Enough of a structure's frames or contours to tell where it lies."""
    step = len(planes) // _SAMPLED_PLANES + 1
    return planes[step // 2 :: step]


def sample_points(mask: Mask) -> np.ndarray:
    """The indices of some voxels of `mask`, evenly spread."""
    inside = np.flatnonzero(mask.voxels)
    inside = inside[:: len(inside) // _SAMPLED_VOXELS + 1]
    if not inside.size:
        return np.empty((0, 3), int)
    return np.column_stack(np.unravel_index(inside, mask.voxels.shape)) + mask.start
