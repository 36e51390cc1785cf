"""Find each patient's scan and masks, from headers alone."""

from collections import Counter
from pathlib import Path

from crlmrad.errors import InputError, Problem
from crlmrad.imaging.case import Case
from crlmrad.imaging.dicom.export import read_export
from crlmrad.imaging.dicom.pairing import dicom_cases
from crlmrad.imaging.folders import is_zip
from crlmrad.imaging.listed import listed_cases, listed_outlines
from crlmrad.study.structures import Structures

__all__ = ["Case", "find_cases", "is_export", "list_structures"]


def find_cases(images: Path, structures: Structures) -> tuple[list[Case], list[Problem]]:
    """The usable patients of a DICOM export or an images table, and what is wrong with the rest."""
    find = dicom_cases if is_export(_existing(images)) else listed_cases
    return find(images, structures)


def list_structures(images: Path) -> Counter[str]:
    """How many patients have a structure of each name."""
    if is_export(_existing(images)):
        files = [(file.patient, file) for file in read_export(images).segmentations]
        found = {(patient, s.shown) for patient, file in files for s in file.segments}
    else:
        found = {(p, s.shown) for p, file in listed_outlines(images) for s in file.segments}
    return Counter(name for _, name in sorted(found))


def is_export(images: Path) -> bool:
    """Whether `images` is a folder or a zip file of DICOM, and not a table."""
    return images.is_dir() or is_zip(images)


def _existing(images: Path) -> Path:
    if not images.exists():
        raise InputError(f"{images.name} does not exist. Name a DICOM folder or a table of images.")
    return images
