"""The options that say how a patient's images are read."""

from argparse import ArgumentParser

IMAGES = "a folder of DICOM in any layout, or a CSV of patient,image,liver,lesions"


def add_structures(command: ArgumentParser) -> None:
    command.add_argument(
        "--liver", action="append", metavar="NAME", help="the liver's structure; may be repeated"
    )
    command.add_argument(
        "--lesions", action="append", metavar="GLOB", help="such as 'Tumor_*'; may be repeated"
    )
