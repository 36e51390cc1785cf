"""`crlmrad predict`."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from crlmrad.cli.image_options import IMAGES, add_structures, given_structures
from crlmrad.cli.liver_options import add_liver_options, given_drawing
from crlmrad.cli.options import add_out, add_workers, as_path

SUMMARY = "apply a frozen model to new patients"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("model", type=as_path, help="a folder such as RESULTS/models/recurrence")
    command.add_argument("input", type=as_path, help=f"a feature table, {IMAGES}")
    add_out(command)
    command.add_argument(
        "--clinical",
        type=as_path,
        metavar="FILE",
        help="the patients' clinical table; with outcomes, the model is also validated",
    )
    command.add_argument("--no-report", action="store_true", help="validate, but write no report")
    command.add_argument(
        "--set",
        action="append",
        metavar="LINE",
        help="how the clinical table differs, as a line of a cohort's block: 'scale: {size: 0.1}'",
    )
    command.add_argument(
        "--table",
        action="append",
        type=_named_file,
        metavar="NAME=FILE",
        help="a table of the study's own that the model reads, such as mutations=genes.csv",
    )
    add_structures(command)
    add_liver_options(command)
    add_workers(command, cluster=False)


def main(options: Namespace) -> None:
    from crlmrad.prediction.predict import predict

    predict(
        options.model,
        options.input,
        options.out,
        clinical=options.clinical,
        structures=given_structures(options),
        settings=options.set,
        tables=dict(options.table or ()),
        **given_drawing(options).model_dump(),
        report=not options.no_report,
        jobs=options.jobs,
    )
    print(f"Predictions, for research use only: {options.out / 'predictions.csv'}")


def _named_file(text: str) -> tuple[str, Path]:
    name, _, file = text.partition("=")
    if not name or not file:
        raise ArgumentTypeError(f"expected NAME=FILE, not {text!r}")
    return name, as_path(file)
