"""Whether masks belong where their headers put them on the scan."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from crlmrad.errors import InputError, Problem
from crlmrad.imaging.case import Case, Scan
from crlmrad.imaging.dicom.series import Series
from crlmrad.imaging.geometry import Grid, same_box
from crlmrad.imaging.placement import Placed
from crlmrad.imaging.refusals import reading, warnings_of
from crlmrad.imaging.remedies import doubt
from crlmrad.imaging.segments import Outlines
from crlmrad.imaging.volume_files import CONVERT, NO_GEOMETRY, MaskFile, VolumeScan
from crlmrad.imaging.volume_headers import WHICH_FORM, Volume

_REDRAW = "Export the segmentation again with this CT as its reference volume"


def fitted(case: Case) -> tuple[Case, list[Problem]]:
    """Refuse what the headers show to be wrong with a case, and warn of what may be."""
    scan, trust = case.scan, case.structures.trust
    problems = warnings_of(case.patient, scan.label, scan.check(trust))
    used = [source for source in case.sources if source.roles]
    uneven = isinstance(scan, Series) and bool(scan.stack.gaps)
    if uneven:
        case = _on_best_stack(case)
    for source in used:
        file, grid = source.file, case.scan.grid
        with reading(file.label):
            found = check_header(file, grid, scan.frame_of_reference, trust, case.scan)
            if not uneven and not file.meets(grid):
                for placed in file.read(grid, source.numbers).masks.values():
                    check_overrun("the mask", placed, trust)
        problems += warnings_of(case.patient, file.label, found)
    return case, problems


def check_header(
    file: Outlines, grid: Grid, frame: str, trust: Collection[str], scan: Scan | None = None
) -> list[str]:
    """Check a file of masks against a CT's `grid` and `frame` of reference."""
    if not isinstance(file, MaskFile):
        return check_frame(file.frame_of_reference, frame, trust)
    if same_box(file.grid, grid):
        return []
    volume = file.volume
    of_scan = scan.volume if isinstance(scan, VolumeScan) else None
    for whose, one in (("Its", volume), ("The CT's", of_scan)):
        if isinstance(one, Volume) and one.rival:
            raise InputError(
                f"{whose} sform ({one.grid}) and qform ({one.rival}) disagree, and the other "
                f"file does not confirm the sform. {WHICH_FORM}"
            )
    if isinstance(volume, Volume) and volume.bare:
        doubt(NO_GEOMETRY, CONVERT, "geometry", trust)
    stored = (len(scan.slices), *grid.shape[1:]) if isinstance(scan, Series) else grid.shape
    if sorted(file.grid.shape) != sorted(stored):
        return []
    return _check_same_size(file.grid, grid, stored != grid.shape, trust)


def check_frame(of_masks: str, of_scan: str, trust: Collection[str]) -> list[str]:
    """Coordinates in different frames of reference say nothing about each other."""
    if not of_masks or not of_scan or of_masks == of_scan:
        return []
    remedy = "Export the CT that it was drawn on, and anonymise the two together"
    return doubt("It is in another frame of reference than the CT.", remedy, "frame", trust)


def check_overrun(
    name: str, placed: Placed, trust: Collection[str], whole: bool = False
) -> list[str]:
    """Does the mask reach beyond the scan? One that must be measured `whole` may not at all."""
    if not placed.outside_mm:
        return []
    cause = f"The outline of {name} reaches {placed.outside_mm:.1f} mm outside the CT."
    if not placed.far and not whole:
        return [cause]
    remedy = "Check that it was drawn on this scan and that the whole scan was exported"
    return doubt(cause, remedy, "placement", trust)


def _check_same_size(mask: Grid, grid: Grid, uneven: bool, trust: Collection[str]) -> list[str]:
    """A mask of the CT's own size was nearly always drawn on it, and should cover the same box.

    Another phase has the same field of view, but its slices may lie elsewhere.
    """
    shift = grid.indices(mask.centre) - grid.indices(grid.centre)
    moved_back = Grid(mask.shape, mask.origin - (mask.centre - grid.centre), mask.steps)
    if uneven:
        cause = "The mask has a slice for each of the CT's, but the CT's are unevenly spaced."
        return doubt(cause, _REDRAW, "placement", trust)
    if not same_box(moved_back, grid):
        cause = f"The mask has the CT's size, but its voxels ({mask}) are not the CT's ({grid})."
        return doubt(cause, _REDRAW, "placement", trust)
    shift_mm = float(np.linalg.norm(mask.centre - grid.centre))
    cause = f"The mask has the CT's size but is displaced from it by {shift_mm:.1f} mm."
    along = np.abs(grid.steps[:, 2] / grid.spacing_mm).argmax()
    if np.abs(np.delete(shift, along)).max() > 0.9:
        return doubt(cause, _REDRAW, "placement", trust)
    return [cause]


def _on_best_stack(case: Case) -> Case:
    """Of a series with uneven slices, take the spacing under which no mask meets a gap."""
    scan, trust = case.scan, case.structures.trust
    assert isinstance(scan, Series)
    refusals = []
    for choice in range(len(scan.stacks)):
        candidate = replace(scan, choice=choice)
        try:
            for source in (source for source in case.sources if source.roles):
                with reading(source.file.label):
                    masks = source.file.read(candidate.grid, source.numbers).masks
                    for number, placed in masks.items():
                        if source.roles_of(number):
                            check_overrun("the mask", placed, trust)
                            candidate.check_gaps((), placed.mask, candidate.grid)
        except InputError as error:
            refusals.append(error)
        else:
            return replace(case, scan=candidate)
    if "gaps" in trust:
        return case
    raise refusals[0]
