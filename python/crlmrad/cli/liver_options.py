"""The options of the automatic liver."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from crlmrad.cli.options import as_path

if TYPE_CHECKING:
    from crlmrad.study.measurement import LiverDrawing


def add_liver_options(command: ArgumentParser) -> None:
    for flag, whose, meaning in (
        ("--segment-liver", "missing", "draw the liver automatically where none is outlined"),
        ("--segment-all-livers", "all", "draw every liver automatically, outlined or not"),
    ):
        command.add_argument(
            flag, dest="segment_liver", action="store_const", const=whose, help=meaning
        )
    command.add_argument(
        "--liver-weights", type=as_path, metavar="DIR", help="the folder of the liver's network"
    )
    command.add_argument(
        "--corrected-livers",
        type=as_path,
        metavar="DIR",
        help="a copy of the saved `regions` folder, with the automatic livers corrected",
    )


def given_drawing(options: Namespace) -> LiverDrawing:
    from crlmrad.study.measurement import LiverDrawing

    return LiverDrawing(**{name: getattr(options, name) for name in LiverDrawing.model_fields})
