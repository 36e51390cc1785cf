"""Livers that the network draws, once for each patient, and the user's corrections of them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.extraction.case_tasks import map_cases
from crlmrad.extraction.patients import refusal
from crlmrad.extraction.region_files import SAVED_LIVER, patient_folder
from crlmrad.imaging.cases import Case
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.liver.weights import find_weights
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.outline import Outline, OutlinedCase
from crlmrad.imaging.read import read_structures
from crlmrad.imaging.volume_files import is_volume_file
from crlmrad.messages import listed
from crlmrad.study.measurement import LiverDrawing
from crlmrad.tasks.runner import Runner

_NETWORK_GB = 3


def check_drawing(drawing: LiverDrawing, cohorts: Mapping[str, Sequence[Case]]) -> None:
    """Raise `InputError` if the network or the corrections are needed, and cannot be found."""
    lacking = any(not case.has_liver for cases in cohorts.values() for case in cases)
    if drawing.segment_liver == "all" or (drawing.segment_liver and lacking):
        find_weights(drawing.liver_weights)
    if drawing.corrected_livers and not drawing.segment_liver:
        raise InputError(
            "Corrected livers replace automatic ones. Add `segment_liver: missing` or `all` to the "
            "study, or --segment-liver to the command."
        )
    if (folder := drawing.corrected_livers) and not any(folder.glob("**/patient-*/")):
        raise InputError(
            f"The folder of corrected livers, {folder.name}, holds no `patient-<id>` folder. Name "
            "a copy of the `regions` folder that `save_regions` or --save-regions wrote."
        )


def with_livers(
    cohorts: Mapping[str, Sequence[Case]], drawing: LiverDrawing, runner: Runner
) -> dict[str, list[Case]]:
    """Each cohort's cases, with an outline for every patient whose liver `drawing` asks for."""
    check_drawing(drawing, cohorts)
    if not drawing.segment_liver:
        return {name: list(cases) for name, cases in cohorts.items()}
    redraw, weights = drawing.segment_liver == "all", (drawing.liver_weights,)
    outlined = {}
    for name, cases in cohorts.items():
        outlines = map_cases(
            runner, "Drawing livers", _draw, cases, redraw, unkeyed=weights, memory_gb=_NETWORK_GB
        )
        outlined[name] = [
            case if outline is None else _outlined(case, outline, name, drawing.corrected_livers)
            for case, outline in zip(cases, outlines, strict=True)
        ]
    # The network's memory would otherwise stay taken throughout the extraction.
    runner.release_workers()
    return outlined


def _draw(case: Case, redraw: bool, weights: Path | None) -> Outline | None:
    """None where the patient has a liver already, or cannot be read: extraction reports that."""
    from crlmrad.imaging.segmented import load_segmented

    scans = []

    # The network runs afterwards, so that a fault of its own is not taken for the patient's.
    def note(image: sitk.Image) -> sitk.Image:
        scans.append(image)
        return Grid.of(image).mask_image(Mask.empty())

    try:
        load_segmented(case, note, redraw)
    except MemoryError, ImportError:
        raise
    except Exception as error:
        refusal(case, error)
    if not scans:
        return None
    from crlmrad.imaging.liver.segment import segment_liver

    return Outline.of(segment_liver(scans[0], weights))


def _outlined(case: Case, outline: Outline, cohort: str, corrections: Path | None) -> OutlinedCase:
    """A saved outline that the user has left as it was stays automatic."""
    own = corrections and _corrected(case.patient, outline, cohort, corrections)
    changed = own if own and own.digest != outline.digest else None
    return OutlinedCase(**vars(case), outline=changed or outline, corrected=bool(changed))


def _corrected(patient: str, drawn: Outline, cohort: str, corrections: Path) -> Outline | None:
    """The liver in the patient's folder. A file saved beside ours is meant to replace it."""
    inside = corrections / cohort if (corrections / cohort).is_dir() else corrections
    folder = inside / patient_folder(patient)
    files = [file for file in sorted(folder.glob("liver*")) if is_volume_file(file)]
    files = [file for file in files if file.name != SAVED_LIVER] or files
    if not files:
        return None
    if len(files) > 1:
        names = listed(file.name for file in files)
        raise InputError(f"{patient}: there are several corrected livers ({names}). Keep one.")
    try:
        masks = read_structures(files[0], drawn.image())
    except InputError as error:
        raise InputError(f"{patient}: the corrected liver cannot be used. {error}") from None
    if len(masks) != 1:
        raise InputError(
            f"{patient}: the corrected liver holds {len(masks)} structures. Save the liver alone."
        )
    return Outline.of(*masks.values())
