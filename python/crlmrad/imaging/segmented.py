"""One patient's CT with the masks that the study names, read and checked."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import SimpleITK as sitk

from crlmrad.imaging.case import Case
from crlmrad.imaging.dicom.series import Series
from crlmrad.imaging.fit import check_overrun
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.interpolation import fill_skipped
from crlmrad.imaging.labels import check_labels
from crlmrad.imaging.lesions import distinct_lesions
from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.names import matches
from crlmrad.imaging.placement import Placed
from crlmrad.imaging.plausibility import (
    check_continuity,
    check_in_liver,
    check_size,
    check_tissue,
    check_units,
)
from crlmrad.imaging.refusals import FileError, reading
from crlmrad.imaging.remedies import setting
from crlmrad.imaging.segments import sample_points
from crlmrad.imaging.sources import EXCLUSIVE, NEEDED, Source
from crlmrad.imaging.unused import check_unused


@dataclass(frozen=True)
class Segmented:
    """A CT in LPS and its masks. `lesions` come largest first.

    `others` are those of the study's own structures that the patient has. `removed` is what no
    region of liver tissue may hold: all lesions, and any named vessels.
    """

    image: sitk.Image
    liver: Mask | None
    liver_drawn_by: Literal["hand", "automatic", ""]
    lesions: list[Mask]
    others: dict[str, Mask]
    removed: Mask
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class _Drawn:
    """What a patient's files hold. Structures go by their printable names."""

    by_role: dict[str, list[tuple[str, Mask]]] = field(default_factory=dict)
    label_maps: list[tuple[Source, dict[int, Mask]]] = field(default_factory=list)
    unused: list[tuple[str, np.ndarray]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def whole(self, *roles: str) -> Mask:
        return union([mask for role in roles for _, mask in self.by_role.get(role, [])])


def load_segmented(
    case: Case, draw_liver: Callable[[sitk.Image], sitk.Image] | None = None, redraw: bool = False
) -> Segmented:
    """Read a patient, or raise `InputError` if the masks cannot be trusted.

    `draw_liver` outlines the liver where none is drawn, or always with `redraw`.
    """
    image, trust = case.scan.read(), case.structures.trust
    grid, hu = Grid.of(image), sitk.GetArrayViewFromImage(image)
    drawn = _Drawn()
    for source in case.sources:
        try:
            with reading(source.file.label):
                _read(source, case, grid, drawn, skip_liver=bool(draw_liver) and redraw)
        except FileError:
            if source.roles:
                raise
            drawn.warnings.append(f"{source.file.label} is not used, and could not be read.")
    liver = drawn.whole("liver") if "liver" in drawn.by_role else None
    outlined, warnings = drawn.whole("lesions"), drawn.warnings
    for source, labels in drawn.label_maps:
        with reading(source.file.label):
            warnings += check_labels(source, labels, liver, outlined, hu, grid)
    _refuse_absent(case, drawn)
    warnings += _check_joined(case, drawn, liver)
    drawn_by: Literal["hand", "automatic", ""] = "hand" if liver else ""
    if draw_liver and (redraw or liver is None):
        found = Mask.cropped(sitk.GetArrayFromImage(draw_liver(image)))
        liver, drawn_by = (found, "automatic") if found.count else (None, "")
    lesions, repeats = distinct_lesions(drawn.by_role["lesions"], trust)
    warnings += check_units(hu, liver, trust) + repeats + check_size(lesions[0], grid.shape)
    warnings += check_in_liver(lesions, liver, trust) if liver else []
    warnings += check_tissue(hu, liver, lesions[0], trust)
    warnings += check_unused(drawn.unused, liver, outlined, grid)
    others = {role: drawn.whole(role) for role in drawn.by_role if role not in EXCLUSIVE}
    if isinstance(case.scan, Series):
        masks = [outlined, *others.values(), *([liver] if liver else [])]
        warnings += [w for mask in masks for w in case.scan.check_gaps(trust, mask, grid)]
    removed = drawn.whole("lesions", "vessels")
    return Segmented(
        image, liver, drawn_by, lesions, others, removed, tuple(dict.fromkeys(warnings))
    )


def completed(
    name: str, placed: Placed, roles: Collection[str], grid: Grid, trust: Collection[str]
) -> tuple[Mask, list[str]]:
    """The mask with any skipped slices filled, and a record of all that was done to it."""
    mask, notes = placed.mask, check_overrun(name, placed, trust, whole="lesions" in roles)
    if placed.resampled:
        notes.append("Outlines drawn on another grid were resampled to the CT's.")
    if "vessels" not in roles and "outlines" not in trust:
        mask = fill_skipped(mask, grid.spacing_mm, several="lesions" in roles)
        if mask is not placed.mask:
            notes.append(f"The outline of {name} skips slices, which were interpolated.")
    return mask, notes


def _read(source: Source, case: Case, grid: Grid, drawn: _Drawn, skip_liver: bool) -> None:
    file, settings = source.file, case.structures
    contents = file.read(grid, source.numbers, source.unused, settings.contours)
    names = {segment.number: f"'{segment.shown}'" for segment in file.segments}
    drawn.unused.extend((names[number], points) for number, points in contents.samples.items())
    masks = contents.masks
    labels: dict[int, Mask] = {}
    if not names:
        masks = {n: placed for n, placed in masks.items() if not matches(str(n), settings.ignore)}
        drawn.label_maps.append((source, labels))
        names = {n: f"label {n}" if len(contents.masks) > 1 else file.label for n in masks}
    for number, placed in masks.items():
        name, roles = names[number], source.roles_of(number)
        labels[number] = placed.mask
        if not roles:
            drawn.unused.append((name, grid.points(sample_points(placed.mask))))
            continue
        if skip_liver and roles == ["liver"] and file.segments:
            continue
        mask, notes = completed(name, placed, roles, grid, settings.trust)
        labels[number] = mask
        drawn.warnings.extend(notes)
        if not mask.count:
            drawn.warnings.append(f"The structure {name} is empty.")
            continue
        if {"liver", "lesions"} & set(roles):
            drawn.warnings.extend(check_continuity(name, mask, settings.trust))
        for role in roles:
            drawn.by_role.setdefault(role, []).append((name, mask))


def _refuse_absent(case: Case, drawn: _Drawn) -> None:
    for role in NEEDED:
        if role in case.structures.patterns and role not in drawn.by_role:
            files = dict.fromkeys(s.file.label for s in case.sources if role in s.roles)
            raise FileError(
                ", ".join(files),
                f"No {role} found: the mask is empty, or lacks the label. "
                f"Check the segmentation and {setting(role, 'NAME')}, or exclude the patient.",
            )


def _check_joined(case: Case, drawn: _Drawn, liver: Mask | None) -> list[str]:
    livers = [mask for _, mask in drawn.by_role.get("liver", [])]
    named = any(source.file.segments for source in case.sources if "liver" in source.roles)
    if liver and named and any(mask.count < liver.count for mask in livers):
        return [f"{len(livers)} structures are named as the liver and were joined."]
    return []
