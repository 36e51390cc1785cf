"""`crlmrad init`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from crlmrad.cli.image_options import IMAGES
from crlmrad.cli.options import as_path
from crlmrad.cli.output import next_command
from crlmrad.errors import InputError

SUMMARY = "draft a study file from your images and spreadsheet"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("--clinical", type=as_path, metavar="FILE", help="xlsx or CSV")
    source = command.add_mutually_exclusive_group()
    source.add_argument("--images", type=as_path, help=IMAGES)
    source.add_argument("--features", type=as_path, metavar="FILE", help="a table of features")
    command.add_argument(
        "--out", type=as_path, default=Path("study.yml"), metavar="FILE", help="default: study.yml"
    )


def main(options: Namespace) -> None:
    from crlmrad.study.drafting.study_text import draft_study

    if options.out.exists():
        raise InputError(f"{options.out} exists already. Remove it, or choose another with --out.")
    draft = draft_study(
        options.images, options.clinical, options.features, folder=options.out.absolute().parent
    )
    options.out.parent.mkdir(parents=True, exist_ok=True)
    options.out.write_text(draft, encoding="utf-8")
    print(f"Read and edit {options.out}, then:\n  {next_command('check', options.out)}")
