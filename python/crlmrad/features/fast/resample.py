"""Bring a region to the grid on which it is measured."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.features.boxes import as_image, widen
from crlmrad.features.fast.region import Region
from crlmrad.features.fast.scan import Scan
from crlmrad.features.fast.spline import cubic_spline
from crlmrad.imaging.masks import Mask

# A 40 cm cube at 0.75 mm; a whole liver at 1 mm needs a twentieth of it.
MAX_VOXELS = 150_000_000
_ROUNDING_NOISE = 1e-10
_VOXELS_FOR_ONE_TIE = 10_000


@dataclass(frozen=True, eq=False)
class _Samples:
    """A grid with the axes of `image`. `shape` and `spacing` are (z, y, x); `origin` is a point."""

    image: sitk.Image
    shape: list[int]
    spacing: np.ndarray
    origin: tuple[float, ...]

    @property
    def oblique(self) -> bool:
        """Whether a sample's position on one axis is rounded differently from line to line."""
        return self.image.GetDirection().count(0) < 6

    @cached_property
    def positions(self) -> list[np.ndarray]:
        """Along z, y and x, the samples' fractional indices in the image, as ITK rounds them."""
        grid = sitk.Image(1, 1, 1, sitk.sitkUInt8)
        grid.SetSpacing(self.spacing[::-1])
        grid.SetDirection(self.image.GetDirection())
        grid.SetOrigin(self.origin)

        def index(x: int, y: int, z: int) -> tuple[float, ...]:
            point = grid.TransformIndexToPhysicalPoint((x, y, z))
            return self.image.TransformPhysicalPointToContinuousIndex(point)

        depth, height, width = self.shape
        # Along a row ITK interpolates between its two ends.
        start, end = index(0, 0, 0)[0], index(width, 0, 0)[0]
        return [
            np.array([index(0, 0, z)[2] for z in range(depth)]),
            np.array([index(0, y, 0)[1] for y in range(height)]),
            start + np.arange(width) / width * (end - start),
        ]

    def by_itk(self, values: sitk.Image, interpolator: int) -> np.ndarray:
        """An image on the scan's grid, resampled whole. Beyond the scan it is 0."""
        size, spacing, direction = self.shape[::-1], self.spacing[::-1], self.image.GetDirection()
        return sitk.GetArrayFromImage(
            sitk.Resample(
                values, size, sitk.Transform(), interpolator, self.origin, spacing, direction
            )
        )


def sample_region(scan: Scan, mask: Mask) -> Region:
    """The region and `padDistance` voxels around it, at `resampledPixelSpacing`."""
    settings, image = scan.settings, scan.image
    box, shape, spacing = mask.box, image.GetSize()[::-1], np.array(image.GetSpacing()[::-1])
    if settings.resampledPixelSpacing is not None and settings.interpolator is not None:
        target = np.array(settings.resampledPixelSpacing[::-1])
        # An axis keeps its spacing if that is asked for with 0, or the region is one voxel thick.
        target = np.where((target == 0) | (np.array(mask.voxels.shape) == 1), spacing, target)
        if not np.allclose(spacing, target):
            samples = _samples_around(mask, scan, target)
            inside = _nearest(mask, samples)
            values = _round_to(_interpolate(scan, samples, inside), scan.dtype)
            return Region(values, inside, target, samples.origin)
    elif not settings.preCrop:
        box = widen(box, shape, shape)
    box = widen(box, settings.padDistance, shape)
    start, stop = np.array([(side.start, side.stop) for side in box]).T
    origin = image.TransformIndexToPhysicalPoint(start[::-1].tolist())
    values = _round_to(scan.intensities(box), scan.dtype)
    return Region(values, mask.within(start, stop), spacing, origin)


def _samples_around(mask: Mask, scan: Scan, target: np.ndarray) -> _Samples:
    """A grid whose corner is the scan's, cut to the mask's padded box."""
    image, spacing = scan.image, np.array(scan.image.GetSpacing()[::-1])
    zoom, pad = spacing / target, scan.settings.padDistance
    first = np.floor((mask.start - 0.5) * zoom - pad).clip(min=0)
    last = np.ceil((mask.stop - 0.5) * zoom + pad)
    shape = np.minimum(last + 1, np.ceil(np.array(image.GetSize()[::-1]) * zoom)) - first
    if shape.prod() > MAX_VOXELS:
        raise InputError(
            f"Resampled, the region's box holds {shape.prod():,.0f} voxels; the limit is "
            f"{MAX_VOXELS:,}. Check the image's spacing and `resampledPixelSpacing`."
        )
    index = 0.5 * (target - spacing) / spacing + first / zoom
    origin = image.TransformContinuousIndexToPhysicalPoint(index[::-1])
    return _Samples(image, shape.astype(int).tolist(), target, origin)


def _nearest(mask: Mask, samples: _Samples) -> np.ndarray:
    """Which samples are nearest a voxel of the mask. Many fall exactly between two slices."""
    if samples.oblique:
        return samples.by_itk(as_image(mask, samples.image), sitk.sitkNearestNeighbor) == 1
    inside = np.pad(mask.voxels, 1)
    for axis in (2, 1, 0):
        nearest = np.floor(samples.positions[axis] + 0.5).astype(int)
        inside = inside.take(nearest - mask.start[axis] + 1, axis, mode="clip")
    return inside


def _interpolate(scan: Scan, samples: _Samples, inside: np.ndarray) -> np.ndarray:
    chosen = scan.settings.interpolator
    interpolator = chosen if isinstance(chosen, int) else getattr(sitk, str(chosen))
    if interpolator == sitk.sitkBSpline:
        shape = scan.image.GetSize()[::-1]
        values = cubic_spline(scan.intensities, shape, samples.positions)
        within = tuple(
            slice(at.searchsorted(size - 0.5))
            for at, size in zip(samples.positions, shape, strict=True)
        )
        if not (
            samples.oblique and _rounding_matters(scan, samples, values[within], values[inside])
        ):
            for axis, side in enumerate(within):
                values.swapaxes(0, axis)[side.stop :] = 0
            return values
    whole = sitk.GetImageFromArray(scan.intensities())
    whole.CopyInformation(scan.image)
    return samples.by_itk(whole, interpolator)


def _rounding_matters(
    scan: Scan, samples: _Samples, values: np.ndarray, measured: np.ndarray
) -> bool:
    """Whether the last bit of the samples' positions could change a feature."""
    # A sample on the scan's border is either interpolated or 0.
    sizes = scan.image.GetSize()[::-1]
    if any(
        abs(at[-1] + 0.5 - n) < _ROUNDING_NOISE
        for at, n in zip(samples.positions, sizes, strict=True)
    ):
        return True
    # A stored value, given back at a voxel's centre or in a flat patch, may lie on a bin's edge,
    # and in an integer image it may be cut to the integer below.
    cut = measured if scan.dtype.kind == "f" else values
    if not scan.settings.normalize and (np.abs(cut - np.rint(cut)) < _ROUNDING_NOISE).any():
        return True
    # Of values that repeat, as where the scan is mirrored, some may lie within a percentile. A
    # larger region may have more: they arise there by chance, and each voxel weighs less.
    ties = np.count_nonzero(np.diff(np.sort(measured)) < _ROUNDING_NOISE)
    return bool(ties > (len(measured) / _VOXELS_FOR_ONE_TIE) ** 2)


def _round_to(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The values as ITK would store them in `dtype`; integers are held as float64."""
    if dtype.kind == "f":
        return values.astype(dtype, copy=False)
    limits = np.iinfo(dtype)
    return np.trunc(values.clip(limits.min, limits.max, out=values), out=values)
