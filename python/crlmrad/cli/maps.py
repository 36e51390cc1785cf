"""`crlmrad maps`."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from crlmrad.cli.image_options import IMAGES, add_structures, given_structures
from crlmrad.cli.liver_options import add_liver_options, given_drawing
from crlmrad.cli.options import add_out, as_count, as_path
from crlmrad.cli.output import show_problems
from crlmrad.errors import InputError

if TYPE_CHECKING:
    import SimpleITK as sitk

    from crlmrad.study.structures import Structures

SUMMARY = "map features voxel by voxel, as NIfTI to lay over the CT"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("images", type=as_path, help=f"{IMAGES}; or one CT, followed by its mask")
    command.add_argument("mask", type=as_path, nargs="?", help="the region to map in that one CT")
    add_out(command)
    command.add_argument(
        "--feature",
        action="append",
        metavar="GLOB",
        help="such as original_glcm_Contrast or 'original_*'; may be repeated (default: all)",
    )
    command.add_argument(
        "--patient", action="append", metavar="ID", help="may be repeated (default: all)"
    )
    command.add_argument(
        "--region",
        metavar="NAME",
        help="lmax (default), lesions, rim, background, or a structure named with --others",
    )
    command.add_argument(
        "--extraction",
        default="hounsfield",
        metavar="X",
        help="hounsfield (default), paper, or a PyRadiomics parameter file with any voxelSetting",
    )
    add_liver_options(command)
    add_structures(command)
    command.add_argument("--jobs", type=as_count, metavar="N", help="threads (default: one a core)")


def main(options: Namespace) -> None:
    from crlmrad.features.settings import load_extraction
    from crlmrad.pipeline.maps import Request, map_mask, map_patients
    from crlmrad.study.structures import Structures

    request = Request(load_extraction(options.extraction), options.feature or (), options.jobs)
    structures = Structures(**given_structures(options))
    if options.mask:
        written = map_mask(*_image_and_mask(options, structures), options.out, request)
    else:
        written, problems = map_patients(
            options.images,
            options.out,
            request,
            region=options.region or "lmax",
            patients=options.patient or (),
            structures=structures,
            drawing=given_drawing(options),
        )
        show_problems(problems, options.out)
    print(f"Maps written: {written:,}, in {options.out}. Open one with its CT in 3D Slicer.")


def _image_and_mask(options: Namespace, structures: Structures) -> tuple[sitk.Image, sitk.Image]:
    from crlmrad.imaging.read import read_image, read_structures

    if options.patient or options.region or options.segment_liver:
        raise InputError(
            "--patient, --region and --segment-liver choose from a folder or table of patients. "
            "With one CT and a mask, the mask is the region: leave them out."
        )
    image = read_image(options.images, series=structures.series, trust=structures.trust)
    names = options.lesions or ["*"]
    masks = read_structures(
        options.mask, image, names, contours=structures.contours, trust=structures.trust
    )
    if len(masks) != 1:
        listed = f" ({', '.join(masks)})" if masks else ""
        raise InputError(
            f"{len(masks)} structures were found in the mask{listed}. Name one with --lesions NAME."
        )
    return image, masks.popitem()[1]
