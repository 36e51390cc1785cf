"""Does the fast engine give PyRadiomics' numbers for this region?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk

from crlmrad.features import reference
from crlmrad.features.extract import extract_features
from crlmrad.features.settings import Extraction, load_extraction

TOLERANCE = 1e-3
CLOSE_TOLERANCE = 1e-5
CLOSE_SHARE = 0.99
# Two values under this are both zero but for rounding, which a square root can raise to 1e-7.
NEAR_ZERO = 1e-6
MAX_NUDGES = 8


@dataclass(frozen=True)
class Agreement:
    """The two engines compared. The differences leave out the `exempt` features."""

    features: int
    exempt: int
    max_relative_difference: float
    share_within_1e5: float
    agreed: bool
    disagreeing: tuple[str, ...]


def relative_difference(values: pd.Series, expected: pd.Series) -> pd.Series:
    """|value - expected| / |expected|; infinite where only one side has a number."""
    values, expected = values.align(expected)
    difference = (values - expected).abs() / expected.abs()
    both_zero = (values.abs() < NEAR_ZERO) & (expected.abs() < NEAR_ZERO)
    both_missing = values.isna() & expected.isna()
    return difference.mask(both_zero | both_missing, 0.0).fillna(np.inf)


def check_agreement(
    image: sitk.Image, mask: sitk.Image, extraction: str | Path | Extraction
) -> Agreement | None:
    """Extract one region with both engines. None if either of them cannot run.

    They agree when every feature is within 1e-3 and 99% are within 1e-5. Only if they do not is
    PyRadiomics run again, on the image changed in its last bit; a differing feature on which it
    then disagrees with itself is rounding noise, and exempt.
    """
    extraction = load_extraction(extraction)
    if not reference.is_installed() or extraction.beyond_fast_engine():
        return None
    expected = extract_features(image, mask, extraction, "pyradiomics")
    difference = relative_difference(extract_features(image, mask, extraction, "fast"), expected)
    exempt = pd.Series(False, difference.index)
    trials = _rounding_noise(image, mask, extraction)
    while not _summarise(difference, exempt).agreed and (noisy := next(trials, None)) is not None:
        exempt |= noisy & (difference > CLOSE_TOLERANCE)
    return _summarise(difference, exempt)


def _summarise(difference: pd.Series, exempt: pd.Series) -> Agreement:
    judged = difference[~exempt]
    if judged.empty:
        return Agreement(len(difference), len(difference), 0.0, 1.0, True, ())
    share = float((judged <= CLOSE_TOLERANCE).mean())
    disagreeing = judged[judged > (TOLERANCE if share >= CLOSE_SHARE else CLOSE_TOLERANCE)]
    return Agreement(
        features=len(difference),
        exempt=int(exempt.sum()),
        max_relative_difference=float(judged.max()),
        share_within_1e5=share,
        agreed=disagreeing.empty,
        disagreeing=tuple(disagreeing.sort_values(ascending=False).index),
    )


def _rounding_noise(
    image: sitk.Image, mask: sitk.Image, extraction: Extraction
) -> Iterator[pd.Series]:
    """For one trial after another, the features that PyRadiomics changes after a nudge."""
    values = sitk.GetArrayViewFromImage(image).astype(np.float64)
    if extraction.floor_hu is not None:
        # Applied after the nudge, the floor would undo it in the padding.
        values.clip(min=extraction.floor_hu, out=values)
    unfloored = replace(extraction, floor_hu=None)

    def measure(voxels: np.ndarray) -> pd.Series:
        changed = sitk.GetImageFromArray(voxels)
        changed.CopyInformation(image)
        return extract_features(changed, mask, unfloored, "pyradiomics")

    # Not the values being judged: PyRadiomics cuts a resampled integer image to integers, so
    # those differ from a float64 image's by far more than noise.
    unchanged = measure(values)
    for seed in range(MAX_NUDGES):
        nudged = _nudge(values, np.random.default_rng(seed))
        yield relative_difference(measure(nudged), unchanged) > CLOSE_TOLERANCE


def _nudge(values: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each value moved by at most the last bit of the largest.

    That of a value near 0 would be lost in the first sum, such as subtracting the scan's mean.
    """
    nudged, last_bit = values.copy(), np.spacing(max(values.max(), -values.min()))
    for plane in nudged:
        plane += random.integers(-1, 2, plane.shape) * last_bit
    return nudged
