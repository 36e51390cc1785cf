"""A region on the grid where it is measured."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from crlmrad.errors import InputError
from crlmrad.features.parameters import Settings
from crlmrad.imaging.masks import Box, bounding_box


@dataclass(frozen=True, eq=False)
class Region:
    """The part of the image that the filters see, and which of its voxels are measured.

    `origin` is the place of the first voxel in the patient, as SimpleITK gives it.
    """

    image: np.ndarray
    inside: np.ndarray
    spacing: np.ndarray
    origin: tuple[float, ...]

    @cached_property
    def box(self) -> Box:
        return bounding_box(self.inside)

    @cached_property
    def values(self) -> np.ndarray:
        return self.image[self.box][self.inside[self.box]]


def check_size(region: Region, settings: Settings) -> None:
    """Refuse a region that is too small to have a texture."""
    voxels = np.count_nonzero(region.inside)
    least = settings.minimumROISize or 1
    if voxels <= least:
        raise InputError(
            f"The region has {voxels} voxel(s) after resampling and resegmentation, and needs more "
            f"than {least}. Check the segmentation, or exclude the patient."
        )
    dimensions = sum(side.stop - side.start > 1 for side in region.box)
    if dimensions < settings.minimumROIDimensions:
        raise InputError(
            f"The region extends in {dimensions} dimension(s), and needs "
            f"{settings.minimumROIDimensions}. Check the segmentation, or exclude the patient."
        )


def resegment(region: Region, settings: Settings) -> Region:
    """Keep the voxels whose intensity lies in `resegmentRange`, if there is one."""
    if settings.resegmentRange is None:
        return region
    values = region.values
    limits = sorted(settings.resegmentRange)
    if settings.resegmentMode == "relative":
        limits = [values.max() * limit for limit in limits]
    elif settings.resegmentMode == "sigma":
        limits = [values.mean() + values.std() * limit for limit in limits]
    low, high = [*limits, np.inf][:2]
    inside = region.inside.copy()
    inside[region.inside] = (values >= low) & (values <= high)
    kept = replace(region, inside=inside)
    check_size(kept, settings)
    return kept
