"""`crlmrad demo`."""

from argparse import ArgumentParser, Namespace

from crlmrad.cli.options import as_path
from crlmrad.cli.output import next_command

SUMMARY = "write a small synthetic study"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("folder", type=as_path, help="where study.yml and its files go")


def main(options: Namespace) -> None:
    from crlmrad.demo import write_demo

    print(f"Wrote a synthetic study. Next:\n  {next_command('run', write_demo(options.folder))}")
