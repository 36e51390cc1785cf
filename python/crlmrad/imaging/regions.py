"""A patient's regions: the lesions, the rim around the largest, and the liver's background."""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from crlmrad.imaging.case import Case
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.outline import OutlinedCase
from crlmrad.imaging.plausibility import check_contrast
from crlmrad.imaging.segmented import Segmented, load_segmented

MARGIN_MM = 5.0
RIM_MM = 5.0
# On 1, 2.5 or 5 mm slices many voxels are exactly at the margin. They must fall on the same side
# however a file format has rounded the spacing.
_ROUNDING_MM = 1e-4


@dataclass(frozen=True)
class Regions:
    """A CT in LPS and its regions, each kept as its bounding box.

    `lesions` come largest first. `masks` has `lmax`, `background` (empty without a liver) and
    whichever others were asked for; one that the patient lacks is empty. `removed` is what no
    region of liver tissue may hold. `liver_drawn_by` is `hand`, `automatic`, `corrected` or empty.
    """

    image: sitk.Image
    lesions: list[Mask]
    masks: dict[str, Mask]
    liver: Mask | None
    liver_drawn_by: str
    removed: Mask
    warnings: tuple[str, ...]

    @property
    def grid(self) -> Grid:
        return Grid.of(self.image)

    @property
    def lmax(self) -> sitk.Image:
        return self.grid.mask_image(self.masks["lmax"])

    @property
    def background(self) -> sitk.Image | None:
        mask = self.masks["background"]
        return self.grid.mask_image(mask) if mask.count else None

    @property
    def lesion_count(self) -> int:
        return len(self.lesions)

    @property
    def total_lesion_ml(self) -> float:
        return self.volume_ml(union(self.lesions))

    @property
    def lmax_ml(self) -> float:
        return self.volume_ml(self.masks["lmax"])

    @property
    def background_ml(self) -> float:
        return math.nan if self.liver is None else self.volume_ml(self.masks["background"])

    @property
    def lmax_mean_hu(self) -> float:
        return self.mean_hu(self.masks["lmax"])

    @property
    def background_mean_hu(self) -> float:
        return self.mean_hu(self.masks["background"])

    def volume_ml(self, mask: Mask) -> float:
        return mask.count * self.grid.voxel_ml

    def mean_hu(self, mask: Mask) -> float:
        """NaN for an empty mask."""
        hu = sitk.GetArrayViewFromImage(self.image)
        return float(hu[mask.box][mask.voxels].mean(dtype=float)) if mask.count else math.nan


def load_regions(case: Case, wanted: Collection[str] = ("lmax", "background")) -> Regions:
    """Read a patient and build the regions, or raise `InputError` if they cannot be trusted.

    The background is built wherever there is a liver, since the lesion is checked against it.
    """
    scan, drawn_by = _segmented(case)
    grid, hu = Grid.of(scan.image), sitk.GetArrayViewFromImage(scan.image)
    lmax, liver, warnings = scan.lesions[0], scan.liver, list(scan.warnings)
    masks = {"lmax": lmax, "background": Mask.empty()}
    if liver is not None:
        masks["background"] = background = background_of(liver, scan.removed, grid)
        if background.count:
            warnings += check_contrast(hu, lmax, background)
        else:
            warnings.append(f"No background is left {MARGIN_MM:g} mm inside the liver.")
        if "rim" in wanted:
            masks["rim"] = rim_of(lmax, liver, scan.removed, grid)
            if not masks["rim"].count:
                warnings.append(f"No liver lies within {RIM_MM:g} mm of the largest lesion.")
    masks |= {name: mask for name, mask in scan.others.items() if name in wanted}
    return Regions(scan.image, scan.lesions, masks, liver, drawn_by, scan.removed, tuple(warnings))


def _segmented(case: Case) -> tuple[Segmented, str]:
    if not isinstance(case, OutlinedCase):
        scan = load_segmented(case)
        return scan, scan.liver_drawn_by
    scan = load_segmented(case, lambda _: case.outline.image(), redraw=True)
    return scan, "corrected" if case.corrected and scan.liver else scan.liver_drawn_by


def background_of(liver: Mask, removed: Mask, grid: Grid) -> Mask:
    """The voxels of `liver` less `removed` that are over 5 mm from every voxel outside that set.

    Distances are between voxel centres. The edge of the scan is not a surface.
    """
    start, stop = np.maximum(liver.start - 1, 0), np.minimum(liver.stop + 1, grid.shape)
    outside = ~liver.within(start, stop) | removed.within(start, stop)
    return Mask.cropped(~_near(outside, MARGIN_MM, grid), start)


def rim_of(lesion: Mask, liver: Mask, removed: Mask, grid: Grid) -> Mask:
    """The voxels of `liver` less `removed` whose centres are within 5 mm of one of `lesion`."""
    if not lesion.count:
        return Mask.empty()
    reach = np.ceil(RIM_MM / grid.spacing_mm).astype(int)
    start, stop = np.maximum(lesion.start - reach, 0), np.minimum(lesion.stop + reach, grid.shape)
    inside = lesion.within(start, stop)
    tissue = liver.within(start, stop) & ~(inside | removed.within(start, stop))
    return Mask.cropped(tissue & _near(inside, RIM_MM, grid), start)


def _near(voxels: np.ndarray, reach_mm: float, grid: Grid) -> np.ndarray:
    """The voxels whose centres are within `reach_mm` of one of `voxels`.

    A ball is a bundle of rows. So `voxels` is widened to each row's length, and shifted to that
    row's place eight voxels to the byte, which is ten times quicker than a distance transform.
    """
    reach_mm += _ROUNDING_MM
    spacing = grid.spacing_mm
    most = np.minimum(reach_mm // spacing, np.array(voxels.shape) - 1).astype(int)
    rows = defaultdict(list)
    for z, y in itertools.product(*(range(-steps, steps + 1) for steps in most[:2])):
        if (left := reach_mm**2 - (z * spacing[0]) ** 2 - (y * spacing[1]) ** 2) >= 0:
            rows[min(int(math.sqrt(left) / spacing[2]), most[2])].append((z, y))
    wide, near = voxels.copy(), np.packbits(voxels, axis=2)
    for half in range(most[2] + 1):
        for step in (-half, half):
            wide[..., _moved(step)] |= voxels[..., _moved(-step)]
        packed = np.packbits(wide, axis=2)
        for z, y in rows[half]:
            near[_moved(z), _moved(y)] |= packed[_moved(-z), _moved(-y)]
    return np.unpackbits(near, axis=2, count=voxels.shape[2]).view(bool)


def _moved(step: int) -> slice:
    """Where the items of an axis land when they are moved by `step`."""
    return slice(step, None) if step >= 0 else slice(step)


def save_regions(regions: Regions, folder: Path) -> None:
    """Write each region as `<name>.nii.gz`, which a viewer lays over the original CT.

    In `lesions.nii.gz` each lesion has its number, the largest 1.
    """
    folder.mkdir(parents=True, exist_ok=True)
    grid = regions.grid
    for name, mask in regions.masks.items():
        if mask.count:
            sitk.WriteImage(grid.mask_image(mask), folder / f"{name}.nii.gz")
    labels = np.zeros(grid.shape, np.min_scalar_type(regions.lesion_count))
    for number, lesion in reversed(list(enumerate(regions.lesions, start=1))):
        labels[lesion.box][lesion.voxels] = number
    sitk.WriteImage(grid.image(labels), folder / "lesions.nii.gz")
