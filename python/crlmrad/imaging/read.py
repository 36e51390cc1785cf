"""Read one CT, or one file of masks, in any supported format."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.imaging.case import Scan, refuse_other_frame
from crlmrad.imaging.dicom.export import read_export
from crlmrad.imaging.dicom.pairing import only_series
from crlmrad.imaging.dicom.series import FRAME_OF_REFERENCE
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.privacy import listed_name
from crlmrad.imaging.refusals import FileError, reading
from crlmrad.imaging.structures import Outlines, matches
from crlmrad.imaging.volume_files import is_volume_file, open_mask_file, open_volume


def read_image(path: str | os.PathLike[str]) -> sitk.Image:
    """The CT in a NIfTI or NRRD file, a DICOM folder or an enhanced CT file, turned to LPS.

    Of several series in a folder, the one is read that a segmentation there refers to.
    DICOM values are rescaled to Hounsfield units. No identifying header is kept.
    """
    return open_scan(Path(path)).read()


def read_structures(
    path: str | os.PathLike[str], image: sitk.Image, names: Sequence[str] = ("*",)
) -> dict[str, sitk.Image]:
    """The masks in a SEG, RTSTRUCT, NIfTI or NRRD file, as zeros and ones on the grid of `image`.

    Keys are the structures' names (a second `Tumor` becomes `Tumor (2)`), or the label numbers
    where the file has no names. Only structures that fit the patterns `names` are returned.
    """
    file, grid = open_outlines(Path(path)), Grid.of(image)
    if image.HasMetaDataKey(FRAME_OF_REFERENCE):
        of_scan = image.GetMetaData(FRAME_OF_REFERENCE)
        refuse_other_frame(file.label, file.frame_of_reference, of_scan)
    named = {s.number: s.name for s in file.segments if matches(s.name, names)}
    with reading(file.label):
        masks = file.read(grid, named if file.segments else None)
    structures = {}
    seen: Counter[str] = Counter()
    for number, mask in masks.items():
        name = named.get(number, str(number))
        if matches(name, names):
            seen[name] += 1
            structures[f"{name} ({seen[name]})" if seen[name] > 1 else name] = grid.mask_image(mask)
    return structures


def open_scan(path: Path) -> Scan:
    """The CT at `path`, from headers alone."""
    _refuse_absent(path)
    return open_volume(path) if is_volume_file(path) else only_series(read_export(path))


def open_outlines(path: Path) -> Outlines:
    """The file of masks at `path`, from its header alone."""
    _refuse_absent(path)
    if is_volume_file(path):
        return open_mask_file(path)
    found = read_export(path).segmentations
    if len(found) != 1:
        raise InputError(
            f"{len(found)} segmentations were found where one was expected. "
            "Name one SEG, RTSTRUCT, NIfTI or NRRD file."
        )
    return found[0]


def _refuse_absent(path: Path) -> None:
    if not path.exists():
        raise FileError(listed_name(path), "The file does not exist. Correct its path.")
