"""The BURDEN feature set: how much disease there is, and how widely it is spread."""

import math

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.plausibility import MIN_LESION_VOXELS
from crlmrad.imaging.regions import Regions

_POINTS_AT_ONCE = 256


def burden(regions: Regions) -> pd.Series:
    """The features of all lesions together. `liver_share` is missing without a liver.

    The tumour burden score is sqrt(diameter in cm ^ 2 + count ^ 2). The spreads are 0 for a single
    lesion, and leave out lesions too small to measure, so that a stray voxel does not set them.
    """
    spacing_mm, lesions = regions.grid.spacing_mm, regions.lesions
    measurable = [lesion for lesion in lesions if lesion.count >= MIN_LESION_VOXELS] or lesions[:1]
    diameter = max(diameter_mm(lesion, spacing_mm) for lesion in measurable)
    centres = [(one.start + np.argwhere(one.voxels).mean(axis=0)) for one in measurable]
    disease = union(lesions)
    # Some liver outlines hold the lesions, and some go round them.
    organ = math.nan if regions.liver is None else union([regions.liver, disease]).count
    values = {
        "lesion_count": len(lesions),
        "total_lesion_ml": regions.volume_ml(disease),
        "liver_share": disease.count / organ,
        "largest_diameter_mm": diameter,
        "tumour_burden_score": math.hypot(diameter / 10, len(lesions)),
        "spread_mm": _widest(np.array(centres) * spacing_mm),
        "spread_hu": np.ptp([regions.mean_hu(lesion) for lesion in measurable]),
    }
    return pd.Series(values, dtype=float)


def diameter_mm(mask: Mask, spacing_mm: np.ndarray) -> float:
    """The longest line between the centres of the mask's outer voxel faces.

    They are the vertices of PyRadiomics' mesh, so this is its `Maximum3DDiameter` on the CT's grid.
    """
    padded = np.pad(mask.voxels, 1)
    faces = [np.argwhere(np.diff(padded, axis=axis)) + np.eye(3)[axis] / 2 for axis in range(3)]
    points = np.vstack(faces) * spacing_mm
    return _widest(points[ConvexHull(points).vertices])


def _widest(points: np.ndarray) -> float:
    starts = range(0, len(points), _POINTS_AT_ONCE)
    return max(float(cdist(points[at : at + _POINTS_AT_ONCE], points).max()) for at in starts)
