"""Choose each patient's segmentations, and pair them with the CT that they were drawn on."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from crlmrad.errors import InputError, Problem
from crlmrad.imaging.case import Case
from crlmrad.imaging.dicom.export import read_export, refuse_other_modality
from crlmrad.imaging.dicom.phases import asked_for, series_under
from crlmrad.imaging.dicom.segmentation import Segmentation
from crlmrad.imaging.dicom.series import Series
from crlmrad.imaging.dicom.slices import grouped
from crlmrad.imaging.dicom.stacking import stack
from crlmrad.imaging.fit import fitted
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.names import listing, matches
from crlmrad.imaging.refusals import exclusion, reading, warnings_of
from crlmrad.imaging.remedies import setting
from crlmrad.imaging.segments import Outlines
from crlmrad.imaging.sources import Source, named_source, refuse_unfilled
from crlmrad.study.structures import Structures


def dicom_cases(folder: Path, structures: Structures) -> tuple[list[Case], list[Problem]]:
    """A case for each usable PatientID under `folder`, and a problem for each of the others."""
    export = read_export(folder)
    slices = grouped(export.slices, lambda one: one.patient)
    files = grouped(export.segmentations, lambda file: file.patient)
    unread = [*export.damaged, *(("", error) for error in export.unopened)]
    cases = []
    problems = [replace(exclusion(patient, error), severity="warning") for patient, error in unread]
    for patient, modalities in sorted(export.modalities.items()):
        try:
            if not patient:
                raise InputError("Some files have no PatientID. Export them with a study id there.")
            if patient not in slices:
                refuse_other_modality(modalities)
            sources = _sources(files.get(patient, []), structures)
            case, notes = _case(patient, stack(slices.get(patient, [])), sources, structures)
        except InputError as error:
            problems.append(exclusion(patient, error))
        else:
            cases.append(case)
            problems += notes
    return cases, problems


def chosen_files(files: Sequence[Segmentation], structures: Structures) -> list[Segmentation]:
    """The distinct `files` that fit the study's `segmentation`, in a fixed order."""
    files = list({(file.uid, file.aliases[0], file.segments): file for file in files}.values())
    choice = structures.segmentation
    chosen = [f for f in files if not choice or any(matches(a, choice) for a in f.aliases)]
    if not chosen:
        raise _which_segmentation(f"No segmentation fits '{listing(choice)}'", files)
    return sorted(chosen, key=lambda file: file.uid)


def refuse_rivals(sources: Sequence[Source], grid: Grid) -> None:
    """Files may complement each other, as with one for each lesion, but not redraw each other."""
    for role in dict.fromkeys(role for source in sources for role in source.roles):
        holders = [source for source in sources if role in source.roles]
        if len(holders) < 2:
            continue
        masks = [_whole(source, role, grid) for source in holders]
        for first, second in itertools.combinations(masks, 2):
            common, counts = first.overlap(second), (first.count, second.count)
            apart, same = common <= 0.1 * min(counts), common >= 0.99 * max(counts)
            if not (apart if role == "lesions" else same if role == "liver" else apart or same):
                files = [source.file for source in sources if source.roles]
                raise _which_segmentation("There are several segmentations", files)


def _whole(source: Source, role: str, grid: Grid) -> Mask:
    with reading(source.file.label):
        masks = source.file.read(grid, set(map(int, source.roles[role]))).masks
    return union([placed.mask for placed in masks.values()])


def _sources(files: Sequence[Segmentation], structures: Structures) -> dict[Segmentation, Source]:
    if not files:
        raise InputError("There is no SEG or RTSTRUCT. Export one, or exclude the patient.")
    sources = {}
    for file in chosen_files(files, structures):
        with reading(file.label):
            sources[file] = named_source(file, structures.patterns, structures)
    with reading(listing(file.label for file in sources)):
        refuse_unfilled(list(sources.values()), structures)
    return sources


def _which_segmentation(cause: str, files: Sequence[Outlines]) -> InputError:
    choices = "; ".join(
        f"{file.summary}, holding {listing(s.shown for s in file.segments)}"
        for file in files
        if isinstance(file, Segmentation)
    )
    return InputError(
        f"{cause}: {choices}. Choose with {setting('segmentation', 'NUMBER')}, by series number, "
        "code or series description."
    )


def _case(
    patient: str, series: list[Series], sources: dict[Segmentation, Source], structures: Structures
) -> tuple[Case, list[Problem]]:
    used = {file: source for file, source in sources.items() if source.roles}
    scans, notes = {}, []
    for file, source in used.items():
        scan, doubts = series_under(file, source.numbers, series, structures)
        scans[scan] = file
        notes += warnings_of(patient, file.label, doubts)
    if len(scans) > 1 and len(asked := asked_for(list(scans), structures.series)) == 1:
        (scan,) = asked
        cause = f"The structures were drawn on different series, and all are read on {scan.label}."
        notes += warnings_of(patient, "", [cause])
    elif len(scans) > 1:
        choices = "; ".join(f"{file.summary} on {one.label}" for one, file in scans.items())
        raise InputError(
            f"The structures were drawn on different series: {choices}. Choose the outlines with "
            f"{setting('segmentation', 'NUMBER')}, or read all on one CT with "
            f"{setting('series', 'NUMBER')}."
        )
    # A file that fills no role is kept if it may hold a lesion under a name that fits no pattern.
    beside = [
        source
        for file, source in sources.items()
        if file not in used and source.unused and file.frame_of_reference == scan.frame_of_reference
    ]
    case, found = fitted(Case(patient, scan, (*used.values(), *beside), structures))
    refuse_rivals(case.sources, case.scan.grid)
    return case, notes + found
