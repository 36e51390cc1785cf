"""How much each feature depends on exactly where the contour was drawn."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk
from scipy import ndimage

from crlmrad.errors import InputError
from crlmrad.features.boxes import widen
from crlmrad.features.extract import extract_features, place_regions
from crlmrad.features.settings import Extraction, load_extraction
from crlmrad.imaging.masks import bounding_box

STEP_MM = 1.0
VARIANTS = ("original", "grown", "shrunk", "shifted_left", "shifted_anterior")


def perturbed_features(
    image: sitk.Image,
    mask: sitk.Image,
    extraction: str | Path | Extraction = "hounsfield",
    engine: str = "fast",
) -> pd.DataFrame:
    """The features under each of `VARIANTS`; a row of NaN for one too small to measure."""
    extraction = load_extraction(extraction)
    image, (region,) = place_regions(image, [mask], extraction)
    rows = {"original": extract_features(image, mask, extraction, engine)}
    for name, variant in contour_variants(region):
        with suppress(InputError):
            rows[name] = extract_features(image, variant, extraction.of_binary_masks(), engine)
    return pd.DataFrame(rows).reindex(index=rows["original"].index, columns=VARIANTS).T


def contour_variants(mask: sitk.Image) -> Iterator[tuple[str, sitk.Image]]:
    """A 0/1 mask in LPS grown, shrunk and shifted by about 1 mm.

    Steps are whole voxels, and at least one along the finest axis. Thick slices get none: a
    contour that gains a 5 mm slice is not slightly different.
    """
    spacing = np.array(mask.GetSpacing()[::-1])
    steps = np.rint(max(STEP_MM, spacing.min()) / spacing).astype(int)
    shifts = steps.clip(min=1)
    whole = sitk.GetArrayViewFromImage(mask)
    box = widen(bounding_box(whole), shifts, whole.shape)
    inside = whole[box]
    offsets = np.moveaxis(np.indices(2 * steps + 1), 0, -1) - steps
    ball = np.linalg.norm(offsets / shifts, axis=-1) <= 1
    changed = (
        ndimage.binary_dilation(inside, ball),
        # The edge of the scan is not a contour.
        ndimage.binary_erosion(inside, ball, border_value=1),
        ndimage.shift(inside, (0, 0, shifts[2]), order=0),
        ndimage.shift(inside, (0, -shifts[1], 0), order=0),
    )
    for name, voxels in zip(VARIANTS[1:], changed, strict=True):
        full = np.zeros(whole.shape, np.uint8)
        full[box] = voxels
        variant = sitk.GetImageFromArray(full)
        variant.CopyInformation(mask)
        yield name, variant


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
