"""A mask kept as its bounding box, so that cost follows the structure's size and not the scan's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

Box = tuple[slice, ...]


@dataclass(frozen=True, eq=False)
class Mask:
    """Boolean `voxels` whose first corner is at index `start` of the scan; both are (z, y, x)."""

    voxels: np.ndarray
    start: np.ndarray

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((0, 0, 0), bool), np.zeros(3, int))

    @classmethod
    def cropped(cls, voxels: np.ndarray, start: np.ndarray | int = 0) -> Self:
        """The non-zero `voxels`, cut down to their bounding box."""
        box = bounding_box(voxels)
        return cls(voxels[box].astype(bool), np.array([side.start for side in box]) + start)

    @property
    def stop(self) -> np.ndarray:
        return self.start + self.voxels.shape

    @property
    def box(self) -> Box:
        return tuple(map(slice, self.start, self.stop, strict=True))

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.voxels))

    def within(self, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """The mask as a new array that covers the scan from index `start` up to `stop`."""
        voxels = np.zeros(stop - start, bool)
        low, high = np.maximum(start, self.start), np.minimum(stop, self.stop)
        if (low < high).all():
            common = self.voxels[
                tuple(map(slice, low - self.start, high - self.start, strict=True))
            ]
            voxels[tuple(map(slice, low - start, high - start, strict=True))] = common
        return voxels

    def values(self, volume: np.ndarray) -> np.ndarray:
        """The values of the scan `volume` under the mask."""
        return volume[self.box][self.voxels]

    def spans(self, indices: np.ndarray) -> np.ndarray:
        """Whether each row of `indices` is in the mask's box."""
        return np.asarray(((indices >= self.start) & (indices < self.stop)).all(axis=1))

    def holds(self, indices: np.ndarray) -> np.ndarray:
        """Whether each row of `indices` is a voxel of the mask."""
        held = self.spans(indices)
        held[held] = self.voxels[tuple((indices[held] - self.start).T)]
        return held

    def rim(self) -> Mask:
        """The voxels that touch the mask, which may lie beyond the scan."""
        inside = self.within(self.start - 1, self.stop + 1)
        return Mask(ndimage.maximum_filter(inside, size=3) & ~inside, self.start - 1)

    def overlap(self, other: Mask) -> int:
        """The number of voxels in both masks."""
        return int(np.count_nonzero(self.voxels & other.within(self.start, self.stop)))


def bounding_box(voxels: np.ndarray) -> Box:
    """The smallest box around the non-zero voxels; of no size if there are none."""
    slices = np.flatnonzero(voxels.any(axis=(1, 2)))
    if not slices.size:
        return (slice(0, 0),) * 3
    shadow = np.asarray(voxels[slices[0] : slices[-1] + 1].any(axis=0))
    filled = slices, np.flatnonzero(shadow.any(axis=1)), np.flatnonzero(shadow.any(axis=0))
    return tuple(slice(index[0], index[-1] + 1) for index in filled)


def union(masks: Sequence[Mask]) -> Mask:
    """The voxels that are in any of `masks`."""
    masks = [mask for mask in masks if mask.voxels.size]
    if not masks:
        return Mask.empty()
    start = np.min([mask.start for mask in masks], axis=0)
    voxels = np.zeros(np.max([mask.stop for mask in masks], axis=0) - start, bool)
    for mask in masks:
        voxels[Mask(mask.voxels, mask.start - start).box] |= mask.voxels
    return Mask(voxels, start)
