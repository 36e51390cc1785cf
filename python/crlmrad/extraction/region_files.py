"""Files that show a patient's regions: masks for a viewer, and the picture for the manuscript."""

from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import SimpleITK as sitk

from crlmrad.extraction.case_tasks import map_cases
from crlmrad.imaging.cases import Case
from crlmrad.imaging.outline import OutlinedCase
from crlmrad.tasks.runner import Runner

SAVED_LIVER = "liver.nii.gz"
_AT_ONCE = 16


def patient_folder(patient: str) -> str:
    return f"patient-{quote(patient, safe='')}"


def write_region_files(
    cases: Sequence[Case],
    usable: Collection[str],
    wanted: tuple[str, ...],
    runner: Runner,
    folder: Path,
) -> None:
    """Save the regions of the `usable` patients as NIfTI, in `folder/patient-<id>/`.

    An automatic liver is saved for the others too: one that failed a check most needs correcting.
    """
    for case in cases:
        if isinstance(case, OutlinedCase):
            (place := folder / patient_folder(case.patient)).mkdir(parents=True)
            sitk.WriteImage(case.outline.image(), place / SAVED_LIVER)
    cases = [case for case in cases if case.patient in usable]
    # A few at a time, since whole volumes would not fit in memory for a cohort.
    for start in range(0, len(cases), _AT_ONCE):
        batch = cases[start : start + _AT_ONCE]
        results = map_cases(runner, "Saving regions", _region_files, batch, wanted)
        for case, files in zip(batch, results, strict=True):
            (place := folder / patient_folder(case.patient)).mkdir(parents=True, exist_ok=True)
            for name, content in files.items():
                (place / name).write_bytes(content)


def _region_files(case: Case, wanted: tuple[str, ...]) -> dict[str, bytes]:
    from crlmrad.imaging.regions import load_regions, save_regions

    with TemporaryDirectory() as scratch:
        save_regions(load_regions(case, wanted), Path(scratch))
        return {file.name: file.read_bytes() for file in Path(scratch).iterdir()}


def write_overlay(case: Case, wanted: tuple[str, ...], runner: Runner, file: Path) -> None:
    """Write one patient's overlay as a PNG fit for print."""
    [png] = map_cases(runner, "Drawing the regions", _overlay, [case], wanted)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(png)


def _overlay(case: Case, wanted: tuple[str, ...]) -> bytes:
    from crlmrad.imaging.overlay import overlay_png
    from crlmrad.imaging.regions import load_regions

    return overlay_png(load_regions(case, wanted), wanted)
