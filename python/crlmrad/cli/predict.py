"""`crlmrad predict`."""

from argparse import ArgumentParser, Namespace

from crlmrad.cli.image_options import IMAGES, add_structures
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
    add_structures(command)
    add_workers(command, cluster=False)


def main(options: Namespace) -> None:
    from crlmrad.prediction.predict import predict

    predict(
        options.model,
        options.input,
        options.out,
        clinical=options.clinical,
        liver=options.liver,
        lesions=options.lesions,
        report=not options.no_report,
        jobs=options.jobs,
    )
    print(f"Predictions, for research use only: {options.out / 'predictions.csv'}")
