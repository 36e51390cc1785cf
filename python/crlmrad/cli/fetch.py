"""`crlmrad fetch`."""

from argparse import ArgumentParser, Namespace

from crlmrad.cli.options import as_count, as_path
from crlmrad.cli.output import next_command

SUMMARY = "download a public collection, the network of the automatic liver, or PyRadiomics"


def add_arguments(command: ArgumentParser) -> None:
    what = command.add_subparsers(dest="what", required=True)
    tcia = what.add_parser("tcia", help="197 patients, about 11 GB, with their study file")
    tcia.add_argument("folder", type=as_path, help="where it goes; a broken download resumes")
    tcia.add_argument(
        "--patients", type=as_count, metavar="N", help="only the first N, for a trial"
    )
    tcia.add_argument(
        "--clinical", type=as_path, metavar="FILE", help="its spreadsheet, if at hand"
    )
    liver = what.add_parser("liver", help="the network that draws livers, 28 MB")
    liver.add_argument(
        "folder", type=as_path, nargs="?", help="where it goes (default: into this installation)"
    )
    what.add_parser("pyradiomics", help="the reference engine, built into this installation")


def main(options: Namespace) -> None:
    if options.what == "pyradiomics":
        from crlmrad.cli.pyradiomics import install_pyradiomics

        install_pyradiomics()
        print("PyRadiomics is installed.")
        return
    if options.what == "liver":
        from crlmrad.imaging.liver.weights import fetch_weights

        print(f"The network of the automatic liver is in {fetch_weights(options.folder)}")
        return
    from crlmrad.archive import fetch_tcia

    study = fetch_tcia(options.folder, patients=options.patients, clinical=options.clinical)
    print(f"Next:\n  {next_command('check', study)}")
