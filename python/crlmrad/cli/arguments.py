"""The command line's grammar. It imports nothing heavy, so that `--help` is instant."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from crlmrad import __version__

_IMAGES = "a folder of DICOM in any layout, or a CSV of patient,image,liver,lesions"


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="crlmrad",
        description="Radiomics of liver metastases: from CT scans and a spreadsheet to a paper.",
        epilog="Try it: crlmrad demo demo && crlmrad run demo/study.yml --out demo-results",
    )
    top.add_argument("--version", action="version", version=f"crlmrad {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    run = command("run", "run a study through to its report, reusing finished work")
    run.add_argument("study", type=_path, help="the study file")
    _add_out(run)
    run.add_argument("--no-report", action="store_true", help="write the results, not the report")
    _add_workers(run)

    check = command("check", "list every problem in a study's inputs, fitting nothing")
    check.add_argument("study", type=_path, help="the study file")
    _add_out(check)

    extract = command("extract", "extract the features of the largest lesion and the liver")
    extract.add_argument("images", type=_path, help=_IMAGES)
    _add_out(extract)
    extract.add_argument(
        "--extraction",
        default="hounsfield",
        metavar="X",
        help="hounsfield (default), paper, or a PyRadiomics parameter file",
    )
    extract.add_argument("--engine", choices=["fast", "pyradiomics"], default="fast")
    _add_structures(extract)
    extract.add_argument(
        "--vessels", action="append", metavar="GLOB", help="structures to take out of the liver"
    )
    extract.add_argument(
        "--segmentation", metavar="GLOB", help="which segmentation, if a scan has several"
    )
    extract.add_argument("--save-regions", action="store_true", help="save the regions as NIfTI")
    _add_workers(extract)

    predict = command("predict", "apply a frozen model to new patients")
    predict.add_argument("model", type=_path, help="a folder such as RESULTS/models/recurrence")
    predict.add_argument("input", type=_path, help=f"a feature table, {_IMAGES}")
    _add_out(predict)
    predict.add_argument(
        "--clinical",
        type=_path,
        metavar="FILE",
        help="the patients' clinical table; with outcomes, the model is also validated",
    )
    predict.add_argument("--no-report", action="store_true", help="validate, but write no report")
    _add_structures(predict)
    _add_workers(predict, cluster=False)

    init = command("init", "draft a study file from your images and spreadsheet")
    init.add_argument("--clinical", type=_path, metavar="FILE", help="xlsx or CSV")
    source = init.add_mutually_exclusive_group()
    source.add_argument("--images", type=_path, help=_IMAGES)
    source.add_argument("--features", type=_path, metavar="FILE", help="a table of features")
    init.add_argument(
        "--out", type=_path, default=Path("study.yml"), metavar="FILE", help="default: study.yml"
    )

    demo = command("demo", "write a small synthetic study")
    demo.add_argument("folder", type=_path, help="where study.yml and its files go")

    fetch = command("fetch", "download a public collection and write its study file")
    fetch.add_argument("collection", choices=["tcia"], help="tcia: 197 patients, about 11 GB")
    fetch.add_argument("folder", type=_path, help="where it goes; a broken download resumes")
    fetch.add_argument("--patients", type=_count, metavar="N", help="only the first N, for a trial")
    fetch.add_argument("--clinical", type=_path, metavar="FILE", help="its spreadsheet, if at hand")

    command("doctor", "say what is missing from this installation, and how to add it")
    return top


def _add_out(command: ArgumentParser) -> None:
    command.add_argument("--out", type=_path, required=True, metavar="DIR", help="results folder")


def _add_structures(command: ArgumentParser) -> None:
    command.add_argument(
        "--liver", action="append", metavar="NAME", help="the liver's structure; may be repeated"
    )
    command.add_argument(
        "--lesions", action="append", metavar="GLOB", help="such as 'Tumor_*'; may be repeated"
    )


def _add_workers(command: ArgumentParser, cluster: bool = True) -> None:
    command.add_argument("--jobs", type=_count, metavar="N", help="workers (default: one a core)")
    if cluster:
        command.add_argument("--scheduler", metavar="ADDRESS", help="use this Dask scheduler")


def _path(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("the path is empty")
    return Path(text).expanduser()


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number of 1 or more, not {text!r}")
    return int(text)
