"""Whether the masks and the CT under them look like lesions, and like a liver if there is one.

Headers can agree while a mask is flipped, shifted or another patient's; these checks read the
voxels. Each raises `InputError` for what cannot be right, and returns warnings for what may not be.
"""

from collections.abc import Collection, Sequence

import numpy as np

from crlmrad.errors import InputError
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.remedies import LOOK, doubt, setting
from crlmrad.imaging.segments import sample_points

LIVER_MEDIAN_HU = (-50, 300)
USUAL_LIVER_HU = (30, 200)
FAT_HU = -50
# Below aerated lung, so that a ground-glass nodule is not taken for air.
AIR_HU = -900
MOST_FAT_SHARE = 0.03
MISPLACED_SHARE = {"liver mask": 0.15, "largest lesion": 0.2}
MIN_CONTRAST_HU = 5
MIN_LESION_VOXELS = 8
FEW_LESION_VOXELS = 64
_DIRECTIONS = ("head to foot", "front to back", "left to right")


def check_units(hu: np.ndarray, liver: Mask | None, trust: Collection[str]) -> list[str]:
    """Are these Hounsfield units? A volume file does not say whether it is CT, MRI or PET."""
    low, high = float(hu.min()), float(hu.max())
    cause = f"The scan's values run from {low:.4g} to {high:.4g}, so they are not Hounsfield units."
    remedy = "Export a CT (not MRI or PET) without windowing, offset or normalisation"
    if high - low < 20 or hu.dtype.itemsize == 1:
        return doubt(cause, remedy, "units", trust)
    if low < 0:
        return []
    if liver and USUAL_LIVER_HU[0] <= np.median(liver.values(hu)) <= USUAL_LIVER_HU[1]:
        return ["The CT has no negative value, so it may not be in Hounsfield units."]
    return doubt(cause, remedy, "units", trust)


def check_tissue(
    hu: np.ndarray, liver: Mask | None, lmax: Mask, trust: Collection[str]
) -> list[str]:
    """Is there soft tissue under the masks? Outside the liver, a lesion may lie in lung or fat."""
    if liver is None:
        if (share := float(np.mean(lmax.values(hu) < AIR_HU))) <= 0.5:
            return []
        cause = f"{share:.0%} of the largest lesion is air, so it is misplaced."
        return doubt(cause, LOOK, "placement", trust)
    values, warnings = liver.values(hu), []
    median = float(np.median(values))
    if not LIVER_MEDIAN_HU[0] <= median <= LIVER_MEDIAN_HU[1] and "units" not in trust:
        cause = (
            f"The median value in the liver mask is {median:.0f}: either the mask is misplaced or "
            "the values are not Hounsfield units."
        )
        warnings += doubt(cause, LOOK, "placement", trust)
    for name, inside in (("liver mask", values), ("largest lesion", lmax.values(hu))):
        share = float(np.mean(inside < FAT_HU))
        if share <= MOST_FAT_SHARE:
            continue
        finding = f"{share:.0%} of the {name} is fat or air"
        mirrored = _mirrored_liver(hu, liver, share) if name == "liver mask" else ""
        if mirrored or share > MISPLACED_SHARE[name]:
            warnings += doubt(f"{finding}, so it is misplaced{mirrored}.", LOOK, "placement", trust)
        else:
            warnings.append(f"{finding}: it may be misplaced.")
    return warnings + _check_mirrored_lesion(hu, liver, lmax, median, trust)


def check_contrast(hu: np.ndarray, lmax: Mask, background: Mask) -> list[str]:
    """Does the lesion stand out? An outline that has slipped onto plain liver does not."""
    lesion, liver = (float(np.median(mask.values(hu))) for mask in (lmax, background))
    if abs(lesion - liver) >= MIN_CONTRAST_HU:
        return []
    return [f"The largest lesion is within {MIN_CONTRAST_HU} HU of the liver: it may be misplaced."]


def check_size(lmax: Mask, shape: tuple[int, ...]) -> list[str]:
    """Is the largest lesion big enough to measure, and whole?"""
    if lmax.count < MIN_LESION_VOXELS:
        raise InputError(
            f"The largest lesion is too small to measure: {lmax.count} voxels, where "
            f"{MIN_LESION_VOXELS} are needed. Correct its outline, or exclude the patient."
        )
    at_edge = (lmax.start == 0).any() or (lmax.stop == shape).any()
    findings = {
        f"The largest lesion has only {lmax.count} voxels.": lmax.count < FEW_LESION_VOXELS,
        "The largest lesion lies on one slice.": min(lmax.voxels.shape) == 1,
        "The largest lesion is cut by the edge of the scan.": at_edge,
    }
    return [warning for warning, found in findings.items() if found]


def check_in_liver(lesions: Sequence[Mask], liver: Mask, trust: Collection[str]) -> list[str]:
    lmax, *others = lesions
    warnings = []
    if lmax.overlap(liver) > 0.9 * liver.count:
        cause = "The largest lesion covers the liver mask, so one has been taken for the other."
        remedy = f"Correct the files, or name the lesions with {setting('lesions', 'NAME')}"
        warnings += doubt(cause, remedy, "placement", trust)
    share = share_in_liver(lmax, liver)
    if share == 0:
        remedy = f"{LOOK}; to study another organ, drop the liver with {setting('ignore', 'liver')}"
        warnings += doubt("The largest lesion lies outside the liver.", remedy, "placement", trust)
    elif share < 0.5:
        warnings.append("The largest lesion lies mostly outside the liver.")
    if outside := sum(share_in_liver(lesion, liver) == 0 for lesion in others):
        warnings.append(f"Smaller lesions outside the liver: {outside}.")
    return warnings


def check_continuity(name: str, mask: Mask, trust: Collection[str]) -> list[str]:
    """Does the outline still skip slices, too far apart or too unlike to be interpolated?"""
    filled = np.flatnonzero(mask.voxels.any(axis=(1, 2)))
    gaps = np.diff(filled)
    skips = sum(
        _alike(mask.voxels[below], mask.voxels[below + gap])
        for below, gap in zip(filled, gaps, strict=False)
        if gap == 2 or (gap > 2 and gaps.min() > 1)
    )
    if skips > 1 and gaps.min() > 1:
        remedy = "Interpolate it between slices, or export the CT that it was drawn on"
        return doubt(f"The outline of {name} skips slices throughout.", remedy, "outlines", trust)
    return [f"The outline of {name} seems to skip a slice."] if skips else []


def share_in_liver(lesion: Mask, liver: Mask) -> float:
    """The share of the lesion in the liver, or of its rim: some liver masks leave lesions out."""
    rim = lesion.rim()
    return max(lesion.overlap(liver) / lesion.count, rim.overlap(liver) / rim.count)


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(2 * np.count_nonzero(first & second) > np.count_nonzero(first | second))


def _mirrors(mask: Mask, shape: tuple[int, ...]) -> dict[str, np.ndarray]:
    """Some voxels of `mask`, had its array been reversed along each axis in turn."""
    indices = sample_points(mask)
    return {
        direction: np.where(np.arange(3) == axis, np.array(shape) - 1 - indices, indices)
        for axis, direction in enumerate(_DIRECTIONS)
    }


def _mirrored_liver(hu: np.ndarray, liver: Mask, fat_share: float) -> str:
    for direction, indices in _mirrors(liver, hu.shape).items():
        if np.mean(hu[tuple(indices.T)] < FAT_HU) < fat_share / 5:
            return f", and would fit if mirrored {direction}"
    return ""


def _check_mirrored_lesion(
    hu: np.ndarray, liver: Mask, lmax: Mask, liver_hu: float, trust: Collection[str]
) -> list[str]:
    """A lesion mask that alone is mirrored lands on plain liver, or partly on fat."""
    values = lmax.values(hu)
    plain = abs(np.median(values) - liver_hu) < MIN_CONTRAST_HU
    if not plain and np.mean(values < FAT_HU) <= MOST_FAT_SHARE:
        return []
    for direction, indices in _mirrors(lmax, hu.shape).items():
        mirrored = hu[tuple(indices.T)]
        contrast = np.quantile(mirrored, [0.25, 0.75]) - liver_hu
        stands_out = contrast[0] > 2 * MIN_CONTRAST_HU or contrast[1] < -2 * MIN_CONTRAST_HU
        if stands_out and liver.holds(indices).mean() > 0.9 and mirrored.min() >= FAT_HU:
            cause = f"The largest lesion is misplaced, and would fit if mirrored {direction}."
            return doubt(cause, LOOK, "placement", trust)
    return []
