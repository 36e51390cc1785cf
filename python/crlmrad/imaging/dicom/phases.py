"""Choose among a patient's phases, passes and reformats.

The segmentation's references decide first, then its grid. The study's `series` comes last: it is
given to settle a few patients, and must not move the others' outlines to another phase.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from crlmrad.errors import InputError
from crlmrad.imaging.dicom.export import Export, refuse_other_modality
from crlmrad.imaging.dicom.segmentation import Segmentation
from crlmrad.imaging.dicom.series import Series
from crlmrad.imaging.dicom.stacking import stack
from crlmrad.imaging.fit import check_frame
from crlmrad.imaging.geometry import align, same_box
from crlmrad.imaging.names import listing, matches
from crlmrad.imaging.refusals import FileError, reading
from crlmrad.imaging.remedies import doubt, setting
from crlmrad.imaging.segments import Outlines
from crlmrad.imaging.sources import Source
from crlmrad.imaging.volume_files import MaskFile
from crlmrad.study.structures import Structures


def listed_series(
    export: Export, sources: Sequence[Source], structures: Structures, named: Sequence[str]
) -> Series:
    """The series of a folder that the user `named` for this patient, or that is under `sources`."""
    if export.damaged:
        raise export.damaged[0][1]
    series = stack(export.slices)
    if not series:
        refuse_other_modality(set().union(*export.modalities.values()))
    if named and series:
        if not (found := asked_for(series, named)):
            raise InputError(f"No series fits '{listing(named)}'. Name one of: {_choices(series)}.")
        series = found
    for source in sources:
        if source.roles and isinstance(source.file, Segmentation):
            series = _referenced(source.file, series) or series
        if source.roles and len(series) > 1:
            series = _best_fitting(source.file, source.numbers, series)
    series = asked_for(series, structures.series) or series
    if len(series) > 1:
        outlined = [one for file in export.segmentations for one in _referenced(file, series)]
        series = list(dict.fromkeys(outlined)) or series
    return the_one(series)


def asked_for(series: list[Series], patterns: Sequence[str]) -> list[Series]:
    """Those of `series` that fit the first of `patterns` that any fits."""
    for pattern in patterns:
        if found := [one for one in series if any(matches(a, [pattern]) for a in one.aliases)]:
            return found
    return []


def series_under(
    file: Segmentation, numbers: set[int] | None, series: list[Series], structures: Structures
) -> tuple[Series, list[str]]:
    """The series to read `file` on, with a warning unless its references led there."""

    def narrowed(found: list[Series]) -> Series:
        found = _best_fitting(file, numbers, found) if len(found) > 1 else found
        return the_one(asked_for(found, structures.series) or found)

    if found := _referenced(file, series):
        return narrowed(found), []
    if not series:
        return the_one(series), []
    found, trust = series, structures.trust
    with reading(file.label):
        if not file.frame_of_reference or not any(one.frame_of_reference for one in found):
            cause = "Neither a reference nor a frame of reference ties it to a CT."
            doubt(cause, "Export it again together with its CT", "frame", trust)
        alike = [one for one in found if one.frame_of_reference == file.frame_of_reference]
        if not alike:
            check_frame(file.frame_of_reference, max(s.frame_of_reference for s in found), trust)
    scan = narrowed(alike or found)
    return scan, [
        f"Its references to the CT are broken, so it was matched to {scan.label} by position, "
        "and may have been drawn on another phase."
    ]


def the_one(series: Sequence[Series]) -> Series:
    if not series:
        raise InputError(
            "There is no CT series of two slices or more. "
            "Export the whole CT, with the same PatientID as its segmentation."
        )
    if len(series) > 1:
        series = [one for one in series if one.in_hounsfield_units] or series
    if len(series) > 1:
        codes = ", ".join(dict.fromkeys(one.code for one in series if one.code))
        raise InputError(
            f"It cannot be told which series is meant: {_choices(series)}. Choose one with "
            f"{setting('series', 'NUMBER')}, by its number ({codes or 'none'}) or its description."
        )
    return series[0]


def _choices(series: Sequence[Series]) -> str:
    return "; ".join(f"{one.label} ({len(one.slices)} slices)" for one in series)


def _referenced(file: Segmentation, series: list[Series]) -> list[Series]:
    """Those of `series` that `file` refers to: in its header, or else frame by frame."""
    found = _holding(series, file.image_uids)
    found = found or [one for one in series if one.slices[0].series_uid in file.series_uids]
    if len(found) != 1:
        with reading(file.label):
            found = _holding(found or series, file.outlined_uids()) or found
    return [_one_pass(one, file.image_uids) for one in found]


def _holding(series: list[Series], uids: frozenset[str]) -> list[Series]:
    return [one for one in series if any(image.uid in uids for image in one.slices)]


def _one_pass(series: Series, uids: frozenset[str]) -> Series:
    """Passes that no header separates are told apart by references that list the whole of one."""
    listed = tuple(one for one in series.slices if one.uid in uids)
    if len(listed) < 4 or len(listed) > 0.6 * len(series.slices):
        return series
    heights, all_heights = ([one.height for one in part] for part in (listed, series.slices))
    steps, all_steps = np.diff(heights), np.diff(all_heights)
    spans = np.ptp(heights) >= 0.9 * np.ptp(all_heights) - steps.max()
    mixed = np.ptp(all_steps) > 0.15 and np.ptp(steps) <= 0.15 < steps.min()
    return replace(series, slices=listed) if spans and mixed else series


def _best_fitting(file: Outlines, numbers: set[int] | None, series: list[Series]) -> list[Series]:
    fits = [_fit(file, numbers, one) for one in series]
    best = [one for one, fit in zip(series, fits, strict=True) if fit and fit == max(fits)]
    if max(fits) <= 0:
        return series
    # A series with a fault of its own may still be the right one, and so stays a rival.
    first = best[0].slices[0]
    return best + [
        one
        for one, fit in zip(series, fits, strict=True)
        if fit < 0 and np.allclose(one.slices[0].steps, first.steps, atol=1e-3)
    ]


def _fit(file: Outlines, numbers: set[int] | None, series: Series) -> int:
    """3 for the very same box, 2 for the same voxels, 1 for the same place; -1 for a bad series."""
    try:
        grid = series.grid
    except FileError:
        return -1
    if isinstance(file, MaskFile):
        if not file.meets(grid):
            return 0
        return 3 if same_box(file.grid, grid) else 2 if align(file.grid, grid) else 1
    try:
        with reading(file.label):
            masks = file.read(grid, numbers).masks.values()
    except FileError:
        return 0
    return 0 if any(m.far for m in masks) else 1 if any(m.resampled for m in masks) else 2
