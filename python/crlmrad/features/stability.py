"""How much each feature depends on exactly where the contour was drawn."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import ndimage

from crlmrad.features.patient import patient_features
from crlmrad.features.settings import Extraction
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.regions import Regions, rim_of

STEP_MM = 1.0
VARIANTS = ("original", "grown", "shrunk", "shifted_left", "shifted_anterior")


def features_by_contour(
    regions: Regions, wanted: Collection[str], extraction: Extraction, engine: str
) -> dict[str, pd.DataFrame]:
    """Each region's features under each of `VARIANTS`; a row of NaN for one too small to measure.

    A region that cannot be measured as it was drawn is absent.
    """
    rows = {
        name: patient_features(with_contours(regions, wanted, name), wanted, extraction, engine)
        for name in VARIANTS
    }
    return {
        region: pd.DataFrame({name: row.regions.get(region) for name, row in rows.items()})
        .reindex(drawn.index)
        .astype(float)
        .T
        for region, drawn in rows["original"].regions.items()
    }


def with_contours(regions: Regions, wanted: Collection[str], variant: str) -> Regions:
    """`regions` with every contour changed alike. Nobody draws the rim, so it follows L-MAX."""
    if variant == "original":
        return regions
    grid = regions.grid
    lmax, *smaller = (changed_contour(lesion, grid, variant) for lesion in regions.lesions)
    masks = {"lmax": lmax}
    for name, mask in regions.masks.items():
        if name == "rim" and regions.liver is not None:
            drawn, removed = regions.lesions[0], regions.removed
            rest = Mask(removed.voxels & ~drawn.within(removed.start, removed.stop), removed.start)
            masks[name] = rim_of(lmax, union([regions.liver, drawn]), union([rest, *smaller]), grid)
        elif name in wanted and name != "lmax":
            masks[name] = changed_contour(mask, grid, variant)
    return replace(regions, lesions=[lmax, *(one for one in smaller if one.count)], masks=masks)


def changed_contour(mask: Mask, grid: Grid, variant: str) -> Mask:
    """A mask on a grid in LPS, grown, shrunk or shifted by about 1 mm.

    Steps are whole voxels, and at least one along the finest axis. Thick slices get none: a
    contour that gains a 5 mm slice is not slightly different.
    """
    if not mask.count:
        return mask
    steps = np.rint(max(STEP_MM, grid.spacing_mm.min()) / grid.spacing_mm).astype(int)
    shifts = steps.clip(min=1)
    start, stop = np.maximum(mask.start - shifts, 0), np.minimum(mask.stop + shifts, grid.shape)
    inside = mask.within(start, stop)
    offsets = np.moveaxis(np.indices(2 * steps + 1), 0, -1) - steps
    ball = np.linalg.norm(offsets / shifts, axis=-1) <= 1
    if variant == "grown":
        return Mask.cropped(ndimage.binary_dilation(inside, ball), start)
    if variant == "shrunk":
        # The edge of the scan is not a contour.
        return Mask.cropped(ndimage.binary_erosion(inside, ball, border_value=1), start)
    shift = shifts * {"shifted_left": (0, 0, 1), "shifted_anterior": (0, -1, 0)}[variant]
    return Mask.cropped(Mask(mask.voxels, mask.start + shift).within(start, stop), start)


def icc(per_patient: Sequence[pd.DataFrame]) -> pd.Series:
    """ICC(2,1) of each feature, from one variants-by-features frame for each patient.

    This is Shrout and Fleiss's two-way, absolute-agreement, single-measure coefficient. A patient
    counts for a feature only if every variant has a value. It is NaN for a feature that is
    constant or has fewer than two such patients.
    """
    if not per_patient:
        return pd.Series(name="icc", dtype=float)
    first = per_patient[0]
    values = np.stack([frame.reindex_like(first).to_numpy(float) for frame in per_patient])
    columns = [
        _icc(ratings[np.isfinite(ratings).all(axis=1)]) for ratings in values.transpose(2, 0, 1)
    ]
    return pd.Series(columns, first.columns, name="icc")


def _icc(ratings: np.ndarray) -> float:
    n, k = ratings.shape
    if n < 2 or np.ptp(ratings) == 0:
        return np.nan
    centred = ratings - ratings.mean()
    patients, variants = centred.mean(axis=1, keepdims=True), centred.mean(axis=0)
    ms_patients = k * np.sum(patients**2) / (n - 1)
    ms_variants = n * np.sum(variants**2) / (k - 1)
    ms_error = np.sum((centred - patients - variants) ** 2) / ((n - 1) * (k - 1))
    total = ms_patients + (k - 1) * ms_error + k * (ms_variants - ms_error) / n
    return float((ms_patients - ms_error) / total)
