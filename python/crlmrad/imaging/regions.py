"""The two regions: the largest lesion (L-MAX) and the liver's background (L-BKG)."""

import math
from dataclasses import dataclass
from pathlib import Path

import edt
import numpy as np
import SimpleITK as sitk

from crlmrad.imaging.case import Case
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.lesions import distinct_lesions
from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.plausibility import (
    check_continuity,
    check_contrast,
    check_lesions,
    check_values,
)
from crlmrad.imaging.refusals import FileError

MARGIN_MM = 5.0
# On 1, 2.5 or 5 mm slices many voxels are exactly at the margin. They must fall on the same side
# however a file format has rounded the spacing.
_ROUNDING_MM = 1e-4


@dataclass(frozen=True)
class Regions:
    """A CT in LPS and its regions on the same grid. Without a background, its mean is NaN."""

    image: sitk.Image
    lmax: sitk.Image
    background: sitk.Image | None
    lmax_ml: float
    background_ml: float
    lesion_count: int
    lmax_mean_hu: float
    background_mean_hu: float
    warnings: tuple[str, ...]


def load_regions(case: Case) -> Regions:
    """Read a patient and build both regions, or raise `InputError` if they cannot be trusted."""
    image = case.scan.read()
    grid, hu = Grid.of(image), sitk.GetArrayViewFromImage(image)
    masks, warnings = _read_masks(case, grid)
    liver = union(masks["liver"])
    lesions, repeats = distinct_lesions(masks["lesions"])
    lmax = lesions[0]
    warnings += repeats + check_values(hu, liver, lmax) + check_lesions(lesions, liver, grid.shape)
    background = background_of(liver, union(masks["lesions"] + masks.get("vessels", [])), grid)
    if background.count:
        warnings += check_contrast(hu, lmax, background)
    else:
        warnings.append(f"No background is left {MARGIN_MM:g} mm inside the liver.")
    return Regions(
        image=image,
        lmax=grid.mask_image(lmax),
        background=grid.mask_image(background) if background.count else None,
        lmax_ml=lmax.count * grid.voxel_ml,
        background_ml=background.count * grid.voxel_ml,
        lesion_count=len(lesions),
        lmax_mean_hu=_mean(hu, lmax),
        background_mean_hu=_mean(hu, background),
        warnings=tuple(warnings),
    )


def background_of(liver: Mask, removed: Mask, grid: Grid) -> Mask:
    """The voxels of `liver` less `removed` that are over 5 mm from every voxel outside that set.

    Distances are between voxel centres. The edge of the scan is not a surface.
    """
    start, stop = np.maximum(liver.start - 1, 0), np.minimum(liver.stop + 1, grid.shape)
    tissue = liver.within(start, stop) & ~removed.within(start, stop)
    squared_mm = edt.edtsq(tissue, anisotropy=tuple(grid.spacing_mm), black_border=False)
    return Mask.cropped(squared_mm > (MARGIN_MM + _ROUNDING_MM) ** 2, start)


def save_regions(regions: Regions, folder: Path) -> None:
    """Write `lmax.nii.gz` and `background.nii.gz`, which a viewer lays over the original CT."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, mask in (("lmax", regions.lmax), ("background", regions.background)):
        if mask is not None:
            sitk.WriteImage(mask, folder / f"{name}.nii.gz")


def _read_masks(case: Case, grid: Grid) -> tuple[dict[str, list[Mask]], list[str]]:
    """The masks that are not empty, by role, and the warnings that they give rise to."""
    masks: dict[str, list[Mask]] = {role: [] for source in case.sources for role in source.roles}
    warnings = []
    for source in case.sources:
        for role, name, mask in source.read(grid):
            if not mask.count:
                warnings.append(f"The structure {name} is empty.")
                continue
            masks[role].append(mask)
            if role != "vessels":
                warnings += check_continuity(name, mask)
    for role, found in masks.items():
        if not found:
            files = dict.fromkeys(s.file.label for s in case.sources if role in s.roles)
            raise FileError(
                ", ".join(files),
                f"No {role} found: the mask is empty, or lacks the label. "
                "Check the segmentation and `structures`, or exclude the patient.",
            )
    if len(masks["liver"]) > 1 and any(source.file.segments for source in case.sources):
        warnings.append(f"{len(masks['liver'])} structures are named as the liver and were joined.")
    return masks, warnings


def _mean(hu: np.ndarray, mask: Mask) -> float:
    return float(hu[mask.box][mask.voxels].mean(dtype=float)) if mask.count else math.nan
