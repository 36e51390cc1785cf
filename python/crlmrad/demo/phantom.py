"""A miniature abdomen on CT: a liver with lesions, inside a body with fat and a vertebra."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

MATRIX = 64
SLICES = 16


@dataclass(frozen=True)
class Scanner:
    model: str
    kernel: str
    pixel_mm: float
    slice_mm: float
    noise_hu: float


SCANNERS = (
    Scanner("Phantom A", "SOFT", pixel_mm=1.25, slice_mm=3.0, noise_hu=3.0),
    Scanner("Phantom B", "STANDARD", pixel_mm=1.3, slice_mm=2.8, noise_hu=4.0),
)


@dataclass(frozen=True)
class Phantom:
    """Arrays in (slice, row, column) order. The liver includes its lesions, the largest first."""

    scanner: Scanner
    hu: np.ndarray
    liver: np.ndarray
    lesions: tuple[np.ndarray, ...]

    @property
    def origin_mm(self) -> np.ndarray:
        """The first voxel's centre in LPS; the middle of the scan is at zero."""
        return -(np.array(self.hu.shape[::-1]) - 1) / 2 * _spacing_mm(self.scanner)


def _spacing_mm(scanner: Scanner) -> np.ndarray:
    return np.array([scanner.pixel_mm, scanner.pixel_mm, scanner.slice_mm])


def make_phantom(
    scanner: Scanner, contrast: float, diameter_mm: float, lesions: int, rng: np.random.Generator
) -> Phantom:
    """`contrast` sets how much stronger the lesions' mottle is than the liver's, in SD.

    The liver's own mottle varies between patients, so the ratio shows the contrast better than the
    lesion alone does.
    """
    shape = np.array([MATRIX, MATRIX, SLICES])
    voxels = np.stack(list(np.indices((SLICES, MATRIX, MATRIX))[::-1]), axis=-1)
    position_mm = (voxels - (shape - 1) / 2) * _spacing_mm(scanner)

    def ellipsoid(centre_mm: np.ndarray | tuple[float, ...], *radii_mm: float) -> np.ndarray:
        return (((position_mm - centre_mm) / radii_mm) ** 2).sum(axis=-1) <= 1

    def mottle() -> np.ndarray:
        field = ndimage.gaussian_filter(rng.standard_normal(shape[::-1]), (0.3, 0.8, 0.8))
        return field / field.std()

    liver = ellipsoid((-3, -5, 0), *np.array([28, 21, 18]) * rng.uniform(0.95, 1.05, 3))
    centres = np.array([(-16, -5, 0), (14, -10, 4), (10, 4, -6)]) + rng.uniform(-1, 1, (3, 3))
    radii = np.array([[diameter_mm / 2], [4.0], [3.5]]) * rng.uniform(0.9, 1.1, (3, 3))
    masks = tuple(ellipsoid(centres[at], *radii[at]) & liver for at in range(lesions))
    liver_sd = 14 * np.exp(0.25 * rng.standard_normal())
    lesion_sd = min(liver_sd * 1.3 * np.exp(0.35 * contrast), 50)

    hu = np.full(shape[::-1], -1000.0)
    for inside, values in (
        (ellipsoid((0, 0, 0), 39, 36, np.inf), -90.0),
        (ellipsoid((0, 0, 0), 36, 33, np.inf), 40.0),
        (ellipsoid((3, 24, 0), 7, 6, np.inf), 400.0),
        (liver, rng.normal(120, 8) + liver_sd * mottle()),
        (np.any(masks, axis=0), rng.normal(65, 5) + lesion_sd * mottle()),
    ):
        hu = np.where(inside, values, hu)
    hu += scanner.noise_hu * rng.standard_normal(hu.shape)
    return Phantom(scanner, np.maximum(hu, -1024).round().astype(np.int16), liver, masks)
