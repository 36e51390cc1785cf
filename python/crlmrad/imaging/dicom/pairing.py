"""Choose each patient's segmentation, and the CT series that it was drawn on."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crlmrad.errors import InputError, Problem
from crlmrad.imaging.case import Case, check_fit, refuse_other_frame
from crlmrad.imaging.dicom.export import Export, read_export
from crlmrad.imaging.dicom.segmentation import Segmentation
from crlmrad.imaging.dicom.series import Series, stack
from crlmrad.imaging.dicom.slices import grouped
from crlmrad.imaging.refusals import FileError, exclusion, reading
from crlmrad.imaging.structures import (
    Patterns,
    Source,
    listing,
    matches,
    named_source,
    refuse_unfilled,
)


def dicom_cases(
    folder: Path, patterns: Patterns, choice: list[str], optional: set[str]
) -> tuple[list[Case], list[Problem]]:
    """A case for each usable PatientID under `folder`, and a problem for each of the others."""
    export = read_export(folder)
    slices = grouped(export.slices, lambda one: one.patient)
    files = grouped(export.segmentations, lambda file: file.patient)
    cases = []
    problems = [
        replace(exclusion(patient, error), severity="warning") for patient, error in export.damaged
    ]
    for patient in sorted(export.patients):
        try:
            if not patient:
                raise InputError("Some files have no PatientID. Export them with a study id there.")
            sources = _choose_sources(files.get(patient, []), patterns, choice, optional)
            case, notes = _case(patient, stack(slices.get(patient, [])), sources)
        except InputError as error:
            problems.append(exclusion(patient, error))
        else:
            cases.append(case)
            problems += notes
    return cases, problems


def only_series(export: Export) -> Series:
    """The one CT series of `export`, or the one that its segmentations refer to."""
    if export.damaged:
        raise export.damaged[0][1]
    series = stack(export.slices)
    if len(series) > 1 and export.segmentations:
        outlined = {_series_of(file, series, None)[0] for file in export.segmentations}
        series = [one for one in series if one in outlined]
    return _the_one(series)


def _choose_sources(
    files: Sequence[Segmentation], patterns: Patterns, choice: list[str], optional: set[str]
) -> dict[Segmentation, Source]:
    files = list({(file.uid, file.aliases[0], file.segments): file for file in files}.values())
    if not files:
        raise InputError("There is no SEG or RTSTRUCT. Export one, or exclude the patient.")
    chosen = [f for f in files if not choice or any(matches(a, choice) for a in f.aliases)]
    if not chosen:
        raise _which_segmentation(f"No segmentation fits '{listing(choice)}'", files)
    sources = {}
    for file in chosen:
        with reading(file.label):
            sources[file] = named_source(file, patterns)
    with reading(listing(file.label for file in chosen)):
        refuse_unfilled(
            list(sources.values()), {r: p for r, p in patterns.items() if r not in optional}
        )
    sources = {file: source for file, source in sources.items() if source.roles}
    if len(sources) > 1 and not _one_set(list(sources.values())):
        raise _which_segmentation("There are several segmentations", list(sources))
    return sources


def _one_set(sources: Sequence[Source]) -> bool:
    """Whether the files complement each other, as when the liver and lesions are saved apart."""
    roles = [role for source in sources for role in source.roles]
    return len(roles) == len(set(roles))


def _which_segmentation(cause: str, files: Sequence[Segmentation]) -> InputError:
    choices = "; ".join(
        f"{f.summary}, holding {listing(s.shown for s in f.segments)}" for f in files
    )
    return InputError(
        f"{cause}: {choices}. Choose one with `structures: {{segmentation: ...}}`, by its series "
        "number, code or series description."
    )


def _case(
    patient: str, series: list[Series], sources: dict[Segmentation, Source]
) -> tuple[Case, list[Problem]]:
    scans, notes = [], []
    for file, source in sources.items():
        scan, by_reference = _series_of(file, series, source.numbers)
        check_fit(scan, source)
        scans.append(scan)
        if not by_reference:
            notes.append(
                Problem(
                    patient=patient,
                    severity="warning",
                    file=file.label,
                    problem=f"Its references to the CT are broken, so it was matched to "
                    f"{scan.label} by position within the frame of reference.",
                    remedy="Check in the review gallery that this is the phase it was drawn on.",
                )
            )
    if len(set(scans)) > 1:
        raise _which_segmentation("The structures were drawn on different series", list(sources))
    # Read now, so that a damaged header is reported with the others.
    _ = scans[0].acquisition
    return Case(patient, scans[0], tuple(sources.values())), notes


def _series_of(
    file: Segmentation, series: list[Series], numbers: set[int] | None
) -> tuple[Series, bool]:
    """The series under `file`, and whether its references led there."""
    found = _holding(series, file.image_uids)
    found = found or [one for one in series if one.slices[0].series_uid in file.series_uids]
    if len(found) != 1:
        with reading(file.label):
            found = _holding(found or series, file.outlined_uids()) or found
    if found or not series:
        return _the_one(found), True
    if not file.frame_of_reference or not any(one.frame_of_reference for one in series):
        raise FileError(
            file.label,
            "Neither a reference nor a frame of reference ties it to a CT. "
            "Export it again together with its CT.",
        )
    found = [one for one in series if one.frame_of_reference == file.frame_of_reference]
    if not found:
        refuse_other_frame(
            file.label, file.frame_of_reference, max(s.frame_of_reference for s in series)
        )
    if len(found) > 1:
        found = [one for one in found if _may_fit(file, one, numbers)] or found
    return _the_one(found), False


def _holding(series: list[Series], uids: frozenset[str]) -> list[Series]:
    return [one for one in series if any(image.uid in uids for image in one.slices)]


def _may_fit(file: Segmentation, series: Series, numbers: set[int] | None) -> bool:
    try:
        with reading(file.label):
            file.read(series.grid, numbers)
    except FileError as error:
        # A series with a fault of its own may still be the right one, and so stays a rival.
        return error.file == series.label
    return True


def _the_one(series: Sequence[Series]) -> Series:
    if not series:
        raise InputError(
            "There is no CT series of two slices or more. "
            "Export the whole CT, with the same PatientID as its segmentation."
        )
    if len(series) > 1:
        choices = "; ".join(f"{one.label} ({len(one.slices)} slices)" for one in series)
        raise InputError(
            f"It cannot be told which series is meant: {choices}. "
            "Keep only the outlined one in the folder."
        )
    return series[0]
