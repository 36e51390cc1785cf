"""The part of a scan that the network is shown, prepared as it was in training.

Arrays are in 3 mm voxels, and their axes (z, y, x) run to the head, the back and the left.
"""

from itertools import product

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from crlmrad.imaging.liver.network import INPUT_SHAPE, OUTPUT_SHAPE

VOXEL_MM = 3.0
VOXEL_ML = VOXEL_MM**3 / 1000
_TISSUE_HU = -150
_WINDOW_HU = 200
_LUNG_HU = -600
_LEAST_LUNG_MM2 = 5_000
_ABOVE_DIAPHRAGM_MM = 70


def overview(scan: sitk.Image) -> sitk.Image:
    """The whole scan in 3 mm voxels along the patient's axes, however it is stored."""
    edges = product(*((-0.5, size - 0.5) for size in scan.GetSize()))
    corners = np.array([scan.TransformContinuousIndexToPhysicalPoint(edge) for edge in edges])
    low, high = corners.min(axis=0), corners.max(axis=0)
    size = np.maximum((high - low + 1e-3) // VOXEL_MM, 1)
    return _resampled(scan, (low + high - VOXEL_MM * (size - 1)) / 2, size, VOXEL_MM)


def abdomen(hu: np.ndarray) -> range:
    """As many slices as the network takes: all, or those from just above the diaphragm down."""
    count, most = len(hu), OUTPUT_SHAPE[2]
    if count <= most:
        return range(count)
    area_mm2 = ndimage.uniform_filter1d(enclosed_gas(hu).sum(axis=(1, 2)) * VOXEL_MM**2, 7)
    widest, top = int(area_mm2.argmax()), count
    below = np.flatnonzero(area_mm2[:widest] < area_mm2[widest] / 2)
    if area_mm2[widest] > _LEAST_LUNG_MM2 and below.size:
        top = min(int(below[-1] + _ABOVE_DIAPHRAGM_MM / VOXEL_MM), count)
    return range(max(top - most, 0), top)


def enclosed_gas(hu: np.ndarray) -> np.ndarray:
    """Lung and gas that tissue surrounds within its slice."""
    return np.array([ndimage.binary_fill_holes(~plane) & plane for plane in hu < _LUNG_HU])


def body_in(hu: np.ndarray) -> np.ndarray:
    """The patient, without the couch."""
    return largest_part(ndimage.binary_erosion(hu > _TISSUE_HU, border_value=1))


def trunk_view(scan: sitk.Image, whole: sitk.Image, slices: range, body: np.ndarray) -> sitk.Image:
    """The box of `body`, which lies in `slices` of the overview `whole`.

    As its makers do, we resample to 1.5 mm, take medians of 27 voxels, and halve the result.
    """
    _, rows, columns = ndimage.find_objects(body.astype(np.uint8))[0]
    box = [_middle(columns, OUTPUT_SHAPE[0]), _middle(rows, OUTPUT_SHAPE[1]), slices]
    first = np.array(whole.TransformIndexToPhysicalPoint([span.start for span in box]))
    size = np.array([2 * len(span) for span in box])
    fine = _resampled(scan, first - VOXEL_MM / 4, size, VOXEL_MM / 2)
    return sitk.BinShrink(sitk.Median(fine, [1] * 3), [2] * 3)


def to_network(hu: np.ndarray) -> np.ndarray:
    """A view scaled to lie between -0.5 and 0.5, turned to RAS and centred among zeros."""
    scaled = np.clip(hu, -_WINDOW_HU, _WINDOW_HU).T[::-1, ::-1] / (2 * _WINDOW_HU)
    volume = np.zeros(INPUT_SHAPE, np.float32)
    volume[_centred(scaled.shape, INPUT_SHAPE)] = scaled
    return volume


def from_network(output: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The network's output, back in the view of `shape` that `to_network` was given."""
    return output[_centred(shape[::-1], OUTPUT_SHAPE)][::-1, ::-1].T


def largest_part(mask: np.ndarray) -> np.ndarray:
    """The largest piece of `mask` whose voxels share faces."""
    labels, count = ndimage.label(mask)
    return labels == np.bincount(labels[mask]).argmax() if count else mask


def _resampled(scan: sitk.Image, first: np.ndarray, size: np.ndarray, step: float) -> sitk.Image:
    return sitk.Resample(
        scan,
        size.astype(int).tolist(),
        outputOrigin=first.tolist(),
        outputSpacing=[step] * 3,
        outputDirection=np.eye(3).ravel().tolist(),
        defaultPixelValue=-1000,
        outputPixelType=sitk.sitkFloat32,
    )


def _middle(span: slice, most: int) -> range:
    start = span.start + max(span.stop - span.start - most, 0) // 2
    return range(start, min(start + most, span.stop))


def _centred(inner: tuple[int, ...], outer: tuple[int, ...]) -> tuple[slice, ...]:
    return tuple(slice((o - i) // 2, (o + i) // 2) for i, o in zip(inner, outer, strict=True))
