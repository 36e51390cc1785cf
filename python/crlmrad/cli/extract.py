"""`crlmrad extract`."""

from argparse import ArgumentParser, Namespace

from crlmrad.cli.image_options import IMAGES, add_structures, given_structures
from crlmrad.cli.liver_options import add_liver_options, given_drawing
from crlmrad.cli.options import add_out, add_workers, as_path
from crlmrad.cli.output import show_problems

SUMMARY = "extract the features of the lesions and the liver"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("images", type=as_path, help=IMAGES)
    add_out(command)
    command.add_argument(
        "--regions",
        action="extend",
        type=lambda names: [name.strip() for name in names.split(",")],
        metavar="A,B",
        help="any of lmax, background, rim, lesions and burden (default: lmax, and background if "
        "there is a liver)",
    )
    command.add_argument(
        "--extraction",
        default="hounsfield",
        metavar="X",
        help="hounsfield (default), paper, or a PyRadiomics parameter file",
    )
    command.add_argument("--engine", choices=["fast", "pyradiomics"], default="fast")
    command.add_argument("--save-regions", action="store_true", help="save the regions as NIfTI")
    add_liver_options(command)
    add_structures(command)
    add_workers(command)


def main(options: Namespace) -> None:
    from crlmrad.pipeline.extract import extract_tables
    from crlmrad.study.structures import Structures

    patients, problems = extract_tables(
        options.images,
        options.out,
        regions=options.regions,
        extraction=options.extraction,
        engine=options.engine,
        structures=Structures(**given_structures(options)),
        drawing=given_drawing(options),
        save_regions=options.save_regions,
        jobs=options.jobs,
        scheduler=options.scheduler,
    )
    show_problems(problems, options.out)
    print(f"Patients extracted: {patients}. Look at {options.out / 'review.html'} before use.")
