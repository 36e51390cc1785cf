"""The two regions: the largest lesion (L-MAX) and the liver's background (L-BKG)."""

import math
from dataclasses import dataclass
from pathlib import Path

import edt
import numpy as np
import SimpleITK as sitk

from crlmrad.imaging.case import Case
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.plausibility import (
    check_contrast,
)
from crlmrad.imaging.segmented import load_segmented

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
    scan = load_segmented(case)
    image, liver, lesions, warnings = scan.image, scan.liver, scan.lesions, list(scan.warnings)
    grid, hu, lmax = Grid.of(image), sitk.GetArrayViewFromImage(image), lesions[0]
    background = background_of(liver, scan.removed, grid)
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


def _mean(hu: np.ndarray, mask: Mask) -> float:
    return float(hu[mask.box][mask.voxels].mean(dtype=float)) if mask.count else math.nan
