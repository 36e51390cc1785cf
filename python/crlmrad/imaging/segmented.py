"""One patient's CT with the masks that the study names, read and checked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import SimpleITK as sitk

from crlmrad.imaging.case import Case
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.lesions import distinct_lesions
from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.plausibility import (
    check_continuity,
    check_lesions,
    check_values,
)
from crlmrad.imaging.refusals import FileError


@dataclass(frozen=True)
class Segmented:
    """A CT in LPS and its masks. `lesions` come largest first.

    `removed` is what no region of liver tissue may hold: all lesions, and any named vessels.
    """

    image: sitk.Image
    liver: Mask | None
    liver_drawn_by: Literal["hand", "automatic", ""]
    lesions: list[Mask]
    others: dict[str, Mask]
    removed: Mask
    warnings: tuple[str, ...]


def load_segmented(
    case: Case, draw_liver: Callable[[sitk.Image], sitk.Image] | None = None, redraw: bool = False
) -> Segmented:
    """Read a patient, or raise `InputError` if the masks cannot be trusted."""
    image = case.scan.read()
    grid, hu = Grid.of(image), sitk.GetArrayViewFromImage(image)
    masks, warnings = _read_masks(case, grid)
    liver = union(masks["liver"]) if masks.get("liver") else None
    drawn_by: Literal["hand", "automatic", ""] = "hand" if liver else ""
    if draw_liver and (redraw or liver is None):
        liver, drawn_by = Mask.cropped(sitk.GetArrayFromImage(draw_liver(image))), "automatic"
        if not liver.count:
            liver, drawn_by = None, ""
    others = {
        r: union(m) for r, m in masks.items() if m and r not in ("liver", "lesions", "vessels")
    }
    lesions, repeats = distinct_lesions(masks["lesions"])
    lmax = lesions[0]
    warnings += repeats + check_values(hu, liver, lmax) + check_lesions(lesions, liver, grid.shape)
    removed = union(masks["lesions"] + masks.get("vessels", []))
    return Segmented(image, liver, drawn_by, lesions, others, removed, tuple(warnings))


def _read_masks(case: Case, grid: Grid) -> tuple[dict[str, list[Mask]], list[str]]:
    """The masks that are not empty, by role, and the warnings that they give rise to."""
    masks: dict[str, list[Mask]] = {role: [] for source in case.sources for role in source.roles}
    warnings = []
    for source in case.sources:
        for role, name, mask in source.read(grid):
            if not mask.count:
                warnings.append(f"The structure {name} is empty.")
                continue
            masks[role].append(mask)
            if role != "vessels":
                warnings += check_continuity(name, mask)
    for role, found in masks.items():
        if not found and role in ("liver", "lesions", "vessels"):
            files = dict.fromkeys(s.file.label for s in case.sources if role in s.roles)
            raise FileError(
                ", ".join(files),
                f"No {role} found: the mask is empty, or lacks the label. "
                "Check the segmentation and `structures`, or exclude the patient.",
            )
    if len(masks.get("liver", [])) > 1 and any(source.file.segments for source in case.sources):
        warnings.append(f"{len(masks['liver'])} structures are named as the liver and were joined.")
    return masks, warnings
