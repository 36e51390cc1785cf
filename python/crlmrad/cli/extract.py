"""`crlmrad extract`."""

from argparse import ArgumentParser, Namespace

from crlmrad.cli.image_options import IMAGES, add_structures
from crlmrad.cli.options import add_out, add_workers, as_path
from crlmrad.cli.output import show_problems
from crlmrad.errors import InputError

SUMMARY = "extract the features of the largest lesion and the liver"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("images", type=as_path, help=IMAGES)
    add_out(command)
    command.add_argument(
        "--extraction",
        default="hounsfield",
        metavar="X",
        help="hounsfield (default), paper, or a PyRadiomics parameter file",
    )
    command.add_argument("--engine", choices=["fast", "pyradiomics"], default="fast")
    add_structures(command)
    command.add_argument(
        "--vessels", action="append", metavar="GLOB", help="structures to take out of the liver"
    )
    command.add_argument(
        "--segmentation", metavar="GLOB", help="which segmentation, if a scan has several"
    )
    command.add_argument("--save-regions", action="store_true", help="save the regions as NIfTI")
    add_workers(command)


def main(options: Namespace) -> None:
    from crlmrad.pipeline.extract import extract_tables
    from crlmrad.study.structures import Structures

    given = {name: vars(options)[name] for name in ("liver", "lesions", "vessels", "segmentation")}
    if any(value is not None and "" in (value, *value) for value in given.values()):
        raise InputError("A structure's name is empty. Give one such as Liver or 'Tumor_*'.")
    patients, problems = extract_tables(
        options.images,
        options.out,
        extraction=options.extraction,
        engine=options.engine,
        structures=Structures(**{name: value for name, value in given.items() if value}),
        save_regions=options.save_regions,
        jobs=options.jobs,
        scheduler=options.scheduler,
    )
    show_problems(problems, options.out)
    print(f"Patients extracted: {patients}. Look at {options.out / 'review.html'} before use.")
