"""`crlmrad fetch`."""

from argparse import ArgumentParser, Namespace

from crlmrad.cli.options import as_count, as_path
from crlmrad.cli.output import next_command

SUMMARY = "download a public collection and write its study file"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("collection", choices=["tcia"], help="tcia: 197 patients, about 11 GB")
    command.add_argument("folder", type=as_path, help="where it goes; a broken download resumes")
    command.add_argument(
        "--patients", type=as_count, metavar="N", help="only the first N, for a trial"
    )
    command.add_argument(
        "--clinical", type=as_path, metavar="FILE", help="its spreadsheet, if at hand"
    )


def main(options: Namespace) -> None:
    from crlmrad.archive import fetch_tcia

    study = fetch_tcia(options.folder, patients=options.patients, clinical=options.clinical)
    print(f"Next:\n  {next_command('check', study)}")
