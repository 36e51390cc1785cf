"""Options that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def add_out(command: ArgumentParser) -> None:
    command.add_argument("--out", type=as_path, required=True, metavar="DIR", help="results folder")


def add_workers(command: ArgumentParser, cluster: bool = True) -> None:
    command.add_argument("--jobs", type=as_count, metavar="N", help="workers (default: one a core)")
    if cluster:
        command.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask scheduler")


def as_path(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("the path is empty")
    return Path(text).expanduser()


def as_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number of 1 or more, not {text!r}")
    return int(text)
