"""Render the manuscript from a results folder, in a private copy of the Quarto project."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ruamel.yaml import YAML

from crlmrad import compendium
from crlmrad.errors import InputError
from crlmrad.report.word_styles import write_word_styles
from crlmrad.tasks.failures import RenderError
from crlmrad.tasks.runner import Runner

Files = Mapping[str, bytes | Path]
"""Contents by name. A path stands for a file that may be too large to pass around."""

FORMATS = ("typst", "html", "docx")
_WRITING = (
    "_quarto.yml",
    "data/checklists/*.csv",
    *(f"report/*.{kind}" for kind in ("qmd", "bib", "csl", "css", "typ")),
)
_DRAW = """
for (file in list.files("R", "[.]R$", full.names = TRUE)) sys.source(file, globalenv())
results <- read_results("results")
invisible(draw_share(results, {share}, "figures/.drawn", figure_state(results)))
"""
# As `figure_shares` in R/exhibit-files.R.
_SHARES = (1, 2)


def render_report(results: Path, runner: Runner, document: str = "analysis.qmd") -> None:
    """Leave `report.html`, `.docx` and `.pdf`, `tables/` and `figures/` in `results`.

    The figures are drawn once for all formats. They and the documents are each reused while the
    results and the code are unchanged, so an edit to the authors' sections draws nothing again.
    """
    for program in ("Rscript", "quarto"):
        if shutil.which(program) is None:
            raise InputError(
                f"The report needs {program} on PATH. `crlmrad doctor` says how to install it; "
                "`--no-report` does without."
            )
    # All formats at once: on two cores, one of them would otherwise end alone.
    runner.work_locally(len(FORMATS))
    drawing = _in_results(_drawn_from(results)) | _read(compendium.root(), ["R/*.R"])
    shares = runner.map("Drawing figures", _draw, [(drawing, n) for n in _SHARES], code=("R",))
    writing = drawing | _read(compendium.root(), [document, *_WRITING])
    writing |= _in_results(_read(results, ["sections/*", "models/*/*.json"]))
    writing |= {name: content for drawn in shares for name, content in drawn.items()}
    arguments = [(writing, document, name) for name in FORMATS]
    code = ("R", "report/word_styles.py")
    for files in runner.map("Writing the report", _render, arguments, code=code):
        _write(results, files)


def _in_results(files: Files) -> dict[str, bytes | Path]:
    return {f"results/{name}": content for name, content in files.items()}


def _drawn_from(results: Path) -> Files:
    """The files behind the tables and figures. Timings differ in every run and are never shown."""
    run = json.loads((results / "run.json").read_bytes())
    run = {key: value for key, value in run.items() if key not in ("seconds", "tasks")}
    pictures = [shown["file"] for kind in ("overlays", "maps") for shown in run.get(kind) or ()]
    tables = sorted(
        file for pattern in ("*.csv", "features/*.csv") for file in results.glob(pattern)
    )
    names = [*(file.relative_to(results).as_posix() for file in tables), *pictures]
    files = {name: results.absolute() / name for name in names}
    return {**files, "run.json": json.dumps(run).encode()}


def _draw(files: Files, share: int) -> Files:
    with _project(files) as project:
        (project / "draw.R").write_text(_DRAW.format(share=share))
        _run(["Rscript", "draw.R"], project)
        return _read(project, ["figures/.drawn/*"])


def _render(files: Files, document: str, to: str) -> Files:
    with _project(files) as project:
        yaml = YAML()
        settings = yaml.load(project / "_quarto.yml")
        settings["project"] = {"render": [document]}
        yaml.dump(settings, project / "_quarto.yml")
        if to == "docx":
            write_word_styles(project)
        _run(["quarto", "render", document, "--to", to], project)
        singly = ["tables/*.csv", "figures/figure-*"] if to == FORMATS[0] else []
        return _read(project, ["report.html", "report.docx", "report.pdf", *singly])


@contextmanager
def _project(files: Files) -> Iterator[Path]:
    with TemporaryDirectory(prefix="crlmrad-report-") as folder:
        _write(Path(folder), files)
        yield Path(folder)


def _run(command: list[str], project: Path) -> None:
    # Most of the R code runs once, so compiling it costs more than it saves.
    environment = os.environ | {"CRLMRAD_RESULTS": "results", "NO_COLOR": "1", "R_ENABLE_JIT": "0"}
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, check=False)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace").strip().splitlines()
        raise RenderError(
            f"The report could not be made. {command[0]} said:\n" + "\n".join(output[-25:])
        )


def _read(folder: Path, patterns: Iterable[str]) -> dict[str, bytes]:
    files = sorted(file for pattern in patterns for file in folder.glob(pattern))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def _write(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            (folder / name).symlink_to(content)
        else:
            (folder / name).write_bytes(content)
