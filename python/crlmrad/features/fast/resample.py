"""Bring a region to the grid on which it is measured."""

import numpy as np
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.features.boxes import widen
from crlmrad.features.fast.region import Region
from crlmrad.features.fast.scan import Scan
from crlmrad.features.fast.spline import cubic_spline
from crlmrad.imaging.masks import Box, bounding_box

# A 40 cm cube at 0.75 mm; a whole liver at 1 mm needs a twentieth of it.
MAX_VOXELS = 150_000_000
_BEYOND_SCAN = 2
_ROUNDING_NOISE = 1e-10
_VOXELS_FOR_ONE_TIE = 10_000


def sample_region(scan: Scan, mask: sitk.Image) -> Region:
    """The region and `padDistance` voxels around it, at `resampledPixelSpacing`."""
    settings = scan.settings
    drawn = sitk.GetArrayViewFromImage(mask)
    box = bounding_box(drawn)
    spacing = np.array(mask.GetSpacing()[::-1])
    if settings.resampledPixelSpacing is not None and settings.interpolator is not None:
        target = np.array(settings.resampledPixelSpacing[::-1])
        # An axis keeps its spacing if that is asked for with 0, or the region is one voxel thick.
        target = np.where((target == 0) | (np.array(drawn[box].shape) == 1), spacing, target)
        if not np.allclose(spacing, target):
            return _resample(scan, mask, box, target)
    elif not settings.preCrop:
        box = widen(box, drawn.shape, drawn.shape)
    box = widen(box, settings.padDistance, drawn.shape)
    origin = mask.TransformIndexToPhysicalPoint([int(side.start) for side in box[::-1]])
    return Region(_round_to(scan.intensities(box), scan.dtype), drawn[box] == 1, spacing, origin)


def _resample(scan: Scan, mask: sitk.Image, box: Box, target: np.ndarray) -> Region:
    """Resample on a grid whose corner is the scan's, cut to the padded box."""
    spacing = np.array(mask.GetSpacing()[::-1])
    zoom, pad = spacing / target, scan.settings.padDistance
    first = np.floor((np.array([side.start for side in box]) - 0.5) * zoom - pad).clip(min=0)
    last = np.ceil((np.array([side.stop for side in box]) - 0.5) * zoom + pad)
    shape = np.minimum(last + 1, np.ceil(np.array(mask.GetSize()[::-1]) * zoom)) - first
    if shape.prod() > MAX_VOXELS:
        raise InputError(
            f"Resampled, the region's box holds {shape.prod():,.0f} voxels; the limit is "
            f"{MAX_VOXELS:,}. Check the image's spacing and `resampledPixelSpacing`."
        )
    origin = 0.5 * (target - spacing) / spacing + first / zoom

    grid = sitk.ResampleImageFilter()
    grid.SetSize(shape[::-1].astype(int).tolist())
    grid.SetOutputSpacing(target[::-1])
    grid.SetOutputDirection(mask.GetDirection())
    grid.SetOutputOrigin(mask.TransformContinuousIndexToPhysicalPoint(origin[::-1]))
    # Samples often fall exactly between two slices, and only ITK knows how it will round them.
    grid.SetInterpolator(sitk.sitkNearestNeighbor)
    grid.SetDefaultPixelValue(_BEYOND_SCAN)
    labels = sitk.GetArrayFromImage(grid.Execute(mask))
    inside = labels == 1

    if _interpolator(scan) == sitk.sitkBSpline:
        positions = [o + np.arange(n) / z for o, n, z in zip(origin, shape, zoom, strict=True)]
        values = cubic_spline(scan.intensities, mask.GetSize()[::-1], positions)
        beyond = labels == _BEYOND_SCAN
        whole_type = scan.dtype.kind != "f"
        measured = values[inside]
        on_edges = not scan.settings.normalize and _any_whole(
            values[~beyond] if whole_type else measured
        )
        if not on_edges and not _ties_matter(measured):
            values[beyond] = 0
            return Region(_round_to(values, scan.dtype), inside, target, grid.GetOutputOrigin())
    return Region(
        _round_to(_interpolate_by_itk(scan, grid), scan.dtype),
        inside,
        target,
        grid.GetOutputOrigin(),
    )


def _any_whole(values: np.ndarray) -> bool:
    """Whether interpolation gave back a stored value, as at a voxel's centre or in a flat patch.

    Rounding noise then decides on which side of a bin edge, or of a cut to an integer, the value
    falls. Only ITK's own arithmetic repeats PyRadiomics there.
    """
    return bool((np.abs(values - np.rint(values)) < _ROUNDING_NOISE).any())


def _ties_matter(values: np.ndarray) -> bool:
    """Whether values repeat, as in a flat patch or where the scan is mirrored at its edge.

    Rounding noise then decides which of them lie within a percentile. A larger region may have
    more: they arise there by chance, and each voxel weighs less.
    """
    ties = np.count_nonzero(np.diff(np.sort(values)) < _ROUNDING_NOISE)
    return bool(ties > (len(values) / _VOXELS_FOR_ONE_TIE) ** 2)


def _interpolator(scan: Scan) -> int:
    chosen = scan.settings.interpolator
    return chosen if isinstance(chosen, int) else getattr(sitk, str(chosen))


def _interpolate_by_itk(scan: Scan, grid: sitk.ResampleImageFilter) -> np.ndarray:
    whole = sitk.GetImageFromArray(scan.intensities())
    whole.CopyInformation(scan.image)
    grid.SetInterpolator(_interpolator(scan))
    grid.SetDefaultPixelValue(0)
    return sitk.GetArrayFromImage(grid.Execute(whole))


def _round_to(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """The values as ITK would store them in `dtype`; integers are held as float64."""
    if dtype.kind == "f":
        return values.astype(dtype, copy=False)
    limits = np.iinfo(dtype)
    return np.trunc(values.clip(limits.min, limits.max, out=values), out=values)
