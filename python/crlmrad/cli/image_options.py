"""The options that say how a patient's images are read."""

from argparse import ArgumentParser, Namespace
from typing import Any

from crlmrad.errors import InputError

IMAGES = "a folder or zip file of DICOM in any layout, or a CSV of patient,image,liver,lesions"
# Written out so that --help need not import the study's settings; a test compares the two.
TRUSTED = ("geometry", "sform", "qform", "units", "gaps", "frame", "placement", "outlines")
_PATTERNS = {
    "liver": "the liver's structure or label number",
    "lesions": "the lesions, such as 'Tumor_*' or 2",
    "vessels": "structures to take out of the liver",
    "ignore": "structures to pass over, whatever else they fit",
    "segmentation": "which segmentation, if a scan has several",
    "series": "which CT series, if a patient has several",
}


def add_structures(command: ArgumentParser) -> None:
    """Add a flag for each key of the study file's `structures`."""
    group = command.add_argument_group("reading images (all but --contours may be repeated)")
    for key, meaning in _PATTERNS.items():
        group.add_argument(f"--{key}", action="append", metavar="GLOB", help=meaning)
    group.add_argument(
        "--others",
        action="append",
        metavar="NAME=GLOB",
        help="a structure of your own, such as 'remnant=Liver Remnant'",
    )
    group.add_argument(
        "--contours",
        choices=["auto", "centres", "edges"],
        help="whether RTSTRUCT contours run through the outermost voxels or around them",
    )
    group.add_argument(
        "--trust",
        action="append",
        choices=TRUSTED,
        metavar="WHAT",
        help=f"what you vouch for: {', '.join(TRUSTED)}",
    )


def given_structures(options: Namespace) -> dict[str, Any]:
    """The flags of `add_structures` that were given, checked, as keys of `Structures`."""
    from pydantic import ValidationError

    from crlmrad.study.structures import Structures

    flags = vars(options)
    given = {key: flags[key] for key in Structures.model_fields if flags[key] is not None}
    if any(not pattern.strip() for key in _PATTERNS for pattern in given.get(key, ())):
        raise InputError("A structure's name is empty. Give one such as Liver or 'Tumor_*'.")
    if options.others:
        given["others"] = {}
        for pair in options.others:
            name, _, pattern = pair.partition("=")
            if not pattern.strip():
                raise InputError("--others takes NAME=GLOB, such as 'remnant=Liver Remnant'.")
            given["others"].setdefault(name.strip(), []).append(pattern)
    try:
        Structures.model_validate(given)
    except ValidationError as error:
        raise InputError(f"{error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None
    return given
