"""Find each patient's scan and masks, from headers alone."""

from collections import Counter
from pathlib import Path

from crlmrad.errors import InputError, Problem
from crlmrad.imaging.case import Case
from crlmrad.imaging.dicom.export import read_export
from crlmrad.imaging.dicom.pairing import dicom_cases
from crlmrad.imaging.listed import listed_cases, listed_outlines
from crlmrad.study.structures import Structures

__all__ = ["Case", "find_cases", "list_structures"]


def find_cases(
    images: Path, structures: Structures, need_liver: bool = True
) -> tuple[list[Case], list[Problem]]:
    """The usable patients of a DICOM folder or an images table, and what is wrong with the rest."""
    optional = {*structures.others, *([] if need_liver else ["liver"])}
    if _is_folder(images):
        return dicom_cases(images, structures.patterns, structures.segmentation, optional)
    return listed_cases(images, structures.patterns, optional)


def list_structures(images: Path) -> Counter[str]:
    """How many patients have a structure of each name."""
    if _is_folder(images):
        files = [(file.patient, file) for file in read_export(images).segmentations]
        found = {(patient, s.shown) for patient, file in files for s in file.segments}
    else:
        found = {(p, s.shown) for p, file in listed_outlines(images) for s in file.segments}
    return Counter(name for _, name in sorted(found))


def _is_folder(images: Path) -> bool:
    if not images.exists():
        raise InputError(f"{images} does not exist. Name a DICOM folder or a table of images.")
    return images.is_dir()
