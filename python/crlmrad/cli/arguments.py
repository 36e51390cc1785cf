"""The command line's grammar. Commands import their work late, so `--help` is instant."""

from argparse import ArgumentParser
from importlib import import_module

from crlmrad import __version__

_COMMANDS = ("run", "check", "extract", "maps", "predict", "init", "demo", "fetch", "doctor")


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="crlmrad",
        description="Radiomics of liver metastases: from CT scans and a spreadsheet to a paper.",
        epilog="Try it: crlmrad demo demo && crlmrad run demo/study.yml --out demo-results",
    )
    top.add_argument("--version", action="version", version=f"crlmrad {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    for name in _COMMANDS:
        module = import_module(f"crlmrad.cli.{name}")
        command = commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        module.add_arguments(command)
        command.set_defaults(main=module.main)
    return top
