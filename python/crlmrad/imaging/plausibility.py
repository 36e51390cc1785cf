"""Whether the masks and the CT under them look like a liver with lesions.

Headers can agree while a mask is flipped, shifted or another patient's; these checks read the
voxels. Each raises `InputError` for what cannot be right, and returns warnings for what may not be.
"""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from crlmrad.errors import InputError
from crlmrad.imaging.masks import Mask

LIVER_MEDIAN_HU = (-50, 300)
FAT_HU = -50
MOST_FAT_SHARE = 0.03
MIN_CONTRAST_HU = 5
MIN_LESION_VOXELS = 8
FEW_LESION_VOXELS = 64
_LOOK = "Check the masks against the CT in a viewer, or exclude the patient."


def check_values(hu: np.ndarray, liver: Mask | None, lmax: Mask) -> list[str]:
    """Are these Hounsfield units, and is there soft tissue under the masks?"""
    low, high = float(hu.min()), float(hu.max())
    if high - low < 20 or hu.dtype.itemsize == 1:
        raise InputError(
            f"The CT's values run from {low:.3g} to {high:.3g}, so they are not Hounsfield units. "
            "Export it again without windowing or normalisation."
        )
    if liver is None:
        return []
    values = hu[liver.box][liver.voxels]
    median = float(np.median(values))
    if not LIVER_MEDIAN_HU[0] <= median <= LIVER_MEDIAN_HU[1]:
        raise InputError(
            f"The median value in the liver mask is {median:.0f}: either the mask is misplaced or "
            f"the values are not Hounsfield units. {_LOOK}"
        )
    warnings = []
    if low >= 0:
        warnings.append("The CT has no negative value, so it may not be in Hounsfield units.")
    for name, inside in (("liver mask", values), ("largest lesion", hu[lmax.box][lmax.voxels])):
        share = float(np.mean(inside < FAT_HU))
        if share > MOST_FAT_SHARE:
            warnings.append(f"{share:.0%} of the {name} is fat or air: it may be misplaced.")
    return warnings


def check_contrast(hu: np.ndarray, lmax: Mask, background: Mask) -> list[str]:
    """Does the lesion stand out? An outline that has slipped onto plain liver does not."""
    lesion, liver = (float(np.median(hu[m.box][m.voxels])) for m in (lmax, background))
    if abs(lesion - liver) >= MIN_CONTRAST_HU:
        return []
    return [f"The largest lesion is within {MIN_CONTRAST_HU} HU of the liver: it may be misplaced."]


def check_lesions(lesions: Sequence[Mask], liver: Mask | None, shape: tuple[int, ...]) -> list[str]:
    """Is the largest lesion big enough to measure, and are the lesions in the liver?"""
    lmax, *others = lesions
    if lmax.count < MIN_LESION_VOXELS:
        raise InputError(
            f"The largest lesion is too small to measure: {lmax.count} voxels, where "
            f"{MIN_LESION_VOXELS} are needed. Correct its outline, or exclude the patient."
        )
    if liver is None:
        return []
    if lmax.overlap(liver) > 0.9 * liver.count:
        raise InputError(
            "The largest lesion covers the liver mask, so one has been taken for the other. "
            "Correct the files, or the names or label numbers under `structures`."
        )
    share = _share_in_liver(lmax, liver)
    if share == 0:
        raise InputError(f"The largest lesion lies outside the liver. {_LOOK}")
    outside = sum(_share_in_liver(lesion, liver) == 0 for lesion in others)
    at_edge = (lmax.start == 0).any() or (lmax.stop == shape).any()
    findings = {
        "The largest lesion lies mostly outside the liver.": share < 0.5,
        f"Smaller lesions outside the liver: {outside}.": outside > 0,
        f"The largest lesion has only {lmax.count} voxels.": lmax.count < FEW_LESION_VOXELS,
        "The largest lesion lies on one slice.": min(lmax.voxels.shape) == 1,
        "The largest lesion is cut by the edge of the scan.": at_edge,
    }
    return [warning for warning, found in findings.items() if found]


def check_continuity(name: str, mask: Mask) -> list[str]:
    """Was every slice outlined? A skipped one cuts a lesion in two, and a liver's core away."""
    filled = np.flatnonzero(mask.voxels.any(axis=(1, 2)))
    gaps = np.diff(filled)
    skips = sum(
        _alike(mask.voxels[below], mask.voxels[below + gap])
        for below, gap in zip(filled, gaps, strict=False)
        if gap == 2 or (gap > 2 and gaps.min() > 1)
    )
    if skips > 1 and gaps.min() > 1:
        raise InputError(
            f"The outline of {name} skips slices throughout. "
            "Interpolate it between slices, or export the CT that it was drawn on."
        )
    return [f"The outline of {name} seems to skip a slice."] if skips else []


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(2 * np.count_nonzero(first & second) > np.count_nonzero(first | second))


def _share_in_liver(lesion: Mask, liver: Mask) -> float:
    """The share of the lesion in the liver, or of its rim: some liver masks leave lesions out."""
    start, stop = lesion.start - 1, lesion.stop + 1
    inside, organ = lesion.within(start, stop), liver.within(start, stop)
    rim = ndimage.maximum_filter(inside, size=3) & ~inside
    return float(max(organ[inside].mean(), organ[rim].mean()))
