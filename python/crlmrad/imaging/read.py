"""Read one CT, or one file of masks, in any supported format."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import SimpleITK as sitk
from pydantic import ValidationError

from crlmrad.errors import InputError
from crlmrad.imaging.case import Scan
from crlmrad.imaging.dicom.export import read_export
from crlmrad.imaging.dicom.phases import listed_series
from crlmrad.imaging.dicom.series import FRAME_OF_REFERENCE, Series
from crlmrad.imaging.dicom.stacking import stack
from crlmrad.imaging.fit import check_header
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.names import matches
from crlmrad.imaging.privacy import listed_name
from crlmrad.imaging.refusals import FileError, reading
from crlmrad.imaging.segmented import completed
from crlmrad.imaging.segments import Outlines
from crlmrad.imaging.sources import Source
from crlmrad.imaging.volume_files import MaskFile, is_volume_file, open_mask_file, open_volume
from crlmrad.study.structures import Structures

NOTES = "crlmrad_notes"
log = logging.getLogger(__name__)
Words = str | Sequence[str]


def read_image(
    path: str | os.PathLike[str], *, series: Words = (), trust: Words = ()
) -> sitk.Image:
    """The CT in a volume file, a DICOM folder or zip file or an enhanced CT file, turned to LPS.

    Of several series, the one is read whose number or description fits `series`, or else the one
    that a segmentation there refers to. DICOM values are rescaled to Hounsfield units. No
    identifying header is kept. `trust` is as under `structures` in a study file.
    """
    structures = _settings(series=series, trust=trust)
    scan = open_scan(Path(path), structures, named=structures.series)
    notes = scan.check(structures.trust)
    if isinstance(scan, Series):
        notes += scan.check_gaps(structures.trust)
    return _noted(scan.read(), notes)


def read_structures(
    path: str | os.PathLike[str],
    image: sitk.Image,
    names: Words = ("*",),
    *,
    contours: str = "auto",
    trust: Words = (),
) -> dict[str, sitk.Image]:
    """The masks in a SEG, RTSTRUCT or volume file, as zeros and ones on the grid of `image`.

    Keys are the structures' names (a second `Tumor` becomes `Tumor (2)`), or the label numbers
    where the file has no names. Only structures that fit the patterns `names` are returned. What
    was resampled, interpolated or cut off is logged, and kept in the metadata `crlmrad_notes`.
    `contours` and `trust` are as under `structures` in a study file.
    """
    settings, grid = _settings(contours=contours, trust=trust), Grid.of(image)
    names = [names] if isinstance(names, str) else names
    files = open_outlines(Path(path), settings)
    if len(files) != 1:
        raise InputError(
            f"{len(files)} segmentations were found where one was expected. Name one of the files."
        )
    (file,) = files
    known = image.HasMetaDataKey(FRAME_OF_REFERENCE)
    frame = image.GetMetaData(FRAME_OF_REFERENCE) if known else ""
    named = {
        s.number: s for s in file.segments if any(matches(x, names) for x in (s.name, *s.aliases))
    }
    named = {n: s for n, s in named.items() if matches(s.name, names)} or named
    structures = {}
    seen: Counter[str] = Counter()
    with reading(file.label):
        doubts = check_header(file, grid, frame, settings.trust)
        masks = file.read(grid, named if file.segments else None, (), settings.contours).masks
        for number, placed in masks.items():
            name, shown = (named[number].name, named[number].shown) if named else (str(number),) * 2
            if named or matches(name, names):
                seen[name] += 1
                mask, notes = completed(f"'{shown}'", placed, (), grid, settings.trust)
                key = f"{name} ({seen[name]})" if seen[name] > 1 else name
                structures[key] = _noted(grid.mask_image(mask), doubts + notes)
    return structures


def open_scan(
    path: Path, structures: Structures, sources: Sequence[Source] = (), named: Sequence[str] = ()
) -> Scan:
    """The CT at `path`, from headers. Of several, the `named` one, or that under `sources`."""
    refuse_absent(path)
    if is_volume_file(path):
        return open_volume(path, structures.trust)
    return listed_series(read_export(path), sources, structures, named)


def open_outlines(path: Path, structures: Structures) -> list[Outlines]:
    """The files of masks at `path`, from their headers alone.

    A folder holds segmentations, or one mask as a series of DICOM images.
    """
    refuse_absent(path)
    if is_volume_file(path):
        return [open_mask_file(path, structures.trust)]
    with reading(listed_name(path)):
        export = read_export(path, any_image=True)
        if export.segmentations:
            return list(export.segmentations)
        if export.damaged:
            raise export.damaged[0][1]
        found = stack(export.slices)
        if len(found) != 1 or found[0].stack.gaps:
            raise InputError(
                "It is not a segmentation, nor one whole series of mask images. Name a SEG, an "
                "RTSTRUCT, a volume file, or the folder of one mask."
            )
        return [MaskFile(found[0], listed_name(path))]


def refuse_absent(path: Path) -> None:
    if not path.exists():
        raise FileError(listed_name(path), "The file does not exist. Correct its path.")


def _settings(**given: Any) -> Structures:
    try:
        return Structures(**given)
    except ValidationError as error:
        first = error.errors()[0]
        argument = first["loc"][0] if first["loc"] else "trust"
        raise InputError(f"`{argument}`: {first['msg']}.") from None


def _noted(image: sitk.Image, notes: list[str]) -> sitk.Image:
    if notes:
        log.warning(" ".join(notes))
        image.SetMetaData(NOTES, " ".join(notes))
    return image
