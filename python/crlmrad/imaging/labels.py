"""Whether the labels of a map that the study did not number can mean what they usually do.

A number says nothing of what was drawn, so anything but the plain cases is put to the user.
"""

from collections.abc import Mapping

import numpy as np

from crlmrad.errors import InputError
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.lesions import parts_of
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.names import listing
from crlmrad.imaging.plausibility import MIN_LESION_VOXELS, share_in_liver
from crlmrad.imaging.remedies import setting
from crlmrad.imaging.sources import EVERY_LABEL, Source

_ALIKE_HU = 40
_ENHANCING_HU = 15
_LEAST_IN_LIVER = 0.25
_MOST_ELONGATION = 3.5


def check_labels(
    source: Source,
    labels: Mapping[int, Mask],
    liver: Mask | None,
    lesions: Mask,
    hu: np.ndarray,
    grid: Grid,
) -> list[str]:
    """Raise `InputError`, asking which label is which, unless the assumed roles are plain."""
    by_role = {
        role: {n: mask for n, mask in labels.items() if mask.count and role in source.roles_of(n)}
        for role in ("liver", "lesions")
    }
    asked = [role for role in by_role if role in source.assumed]
    cause, notes = "", []
    if asked and any(not source.roles_of(number) for number in labels):
        cause = "no more than 1 for the liver and 2 for lesions can be assumed"
    elif "lesions" in asked and source.roles["lesions"] != EVERY_LABEL:
        if liver and by_role["lesions"]:
            cause = _not_as_in_lits(by_role["lesions"][2], liver, hu, grid)
    elif "lesions" in asked and len(by_role["lesions"]) > 1:
        cause = _not_all_lesions(by_role["lesions"], liver, hu, grid)
        notes = [f"Labels {listing(map(str, by_role['lesions']))} were each read as a lesion."]
    if not cause and "liver" in asked:
        apart = [m for m in by_role["liver"].values() if m.overlap(lesions) < 0.8 * m.count]
        cause = "more than one of them could be the liver" if len(apart) > 1 else ""
    if cause:
        found = listing(describe_label(n, mask, hu, grid) for n, mask in labels.items())
        lines = " and ".join(setting(role, "NUMBER") for role in asked)
        every = f', or `{asked[-1]}: "*"` for every {"other " * (len(asked) - 1)}label'
        raise InputError(
            f"It holds the labels {found}, and {cause}. Say which is which with {lines}{every}."
        )
    return notes


def describe_label(number: int, mask: Mask, hu: np.ndarray, grid: Grid) -> str:
    if not mask.count:
        return str(number)
    return f"{number} ({mask.count * grid.voxel_ml:,.1f} ml, {_median(mask, hu):.0f} HU)"


def _not_as_in_lits(lesions: Mask, liver: Mask, hu: np.ndarray, grid: Grid) -> str:
    if lesions.count > liver.count:
        return "2 is the larger, so it may be the liver"
    largest = _largest(lesions)
    if share_in_liver(largest, liver) < _LEAST_IN_LIVER:
        return "2 lies outside the liver, so it may be another organ"
    if not _is_compact(largest, grid) and _median(largest, hu) > _median(liver, hu):
        return "2 looks like vessels"
    return ""


def _not_all_lesions(
    labels: Mapping[int, Mask], liver: Mask | None, hu: np.ndarray, grid: Grid
) -> str:
    """With a label for each lesion, all are compact, apart, in the liver and of like density."""
    largest = {number: _largest(mask) for number, mask in labels.items()}
    largest = {n: mask for n, mask in largest.items() if mask.count >= MIN_LESION_VOXELS}
    for number, mask in largest.items():
        if liver and mask.overlap(liver) > 0.5 * liver.count:
            return f"{number} covers the liver"
        if not _is_compact(mask, grid):
            return f"{number} is not shaped like a lesion"
        if liver and share_in_liver(mask, liver) < _LEAST_IN_LIVER:
            return f"{number} lies outside the liver"
        rim = mask.rim()
        for other, around in labels.items():
            if other != number and rim.overlap(around) > 0.4 * rim.count:
                return f"{number} lies within {other}"
    medians = np.array([_median(mask, hu) for mask in largest.values()] or [0])
    contrast = medians - _median(liver, hu) if liver else np.zeros(1)
    if np.ptp(medians) > _ALIKE_HU or contrast.min() < 0 < contrast.max() - _ENHANCING_HU:
        return "they differ too much in density to be taken for lesions of one kind"
    return ""


def _is_compact(mask: Mask, grid: Grid) -> bool:
    """Whether it fills half of the ellipsoid that has its moments, and that is not drawn out."""
    points = np.argwhere(mask.voxels)
    points = points[:: len(points) // 20_000 + 1] * grid.spacing_mm
    spread = np.cov(points.T, bias=True) + np.diag(grid.spacing_mm**2 / 12)
    radii_mm = np.sqrt(5 * np.linalg.eigvalsh(spread))
    filled = mask.count * grid.voxel_ml * 1000 / (4 / 3 * np.pi * radii_mm.prod())
    return bool(filled > 0.5 and radii_mm[2] < _MOST_ELONGATION * radii_mm[1])


def _largest(mask: Mask) -> Mask:
    return max(parts_of(mask), key=lambda part: part.count)


def _median(mask: Mask, hu: np.ndarray) -> float:
    return float(np.median(mask.values(hu)))
