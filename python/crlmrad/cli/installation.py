"""What this installation has and lacks."""

import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from email import message_from_string
from importlib import metadata

from packaging.requirements import Requirement

from crlmrad import compendium
from crlmrad.errors import InputError
from crlmrad.imaging.liver.weights import find_weights

_QUARTO = (1, 6)
_CONDA = "conda install -c conda-forge"


@dataclass(frozen=True)
class Finding:
    """A part of the installation. With a `remedy`, it is missing or broken."""

    part: str
    remedy: str = ""
    required: bool = True

    def __str__(self) -> str:
        if not self.remedy:
            return f"ok        {self.part}"
        return f"{'MISSING ' if self.required else 'optional'}  {self.part}\n{'':10}{self.remedy}"


def examine() -> list[Finding]:
    """Programs are started in processes of their own, so a broken one cannot take us with it."""
    return [_python_libraries(), *_r(), _quarto(), *_optional(), _liver_network()]


def _python_libraries() -> Finding:
    missing = []
    for requirement in map(Requirement, metadata.requires("crlmrad") or []):
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        found = next(iter(metadata.distributions(name=requirement.name)), None)
        if not (found and requirement.specifier.contains(found.version, prereleases=True)):
            missing.append(f"{requirement.name}{requirement.specifier}")
    if missing:
        return Finding(f"Python libraries: {', '.join(missing)}", _pip(*missing))
    return Finding(f"Python {sys.version.split()[0]} and its libraries")


def _r() -> list[Finding]:
    worked, version = _ask("Rscript", "-e", "cat(format(getRversion()))")
    if not worked:
        return [Finding("R", f"{_CONDA} r-base   (or install R from r-project.org)")]
    description = message_from_string((compendium.root() / "DESCRIPTION").read_text("utf-8"))
    imported = [re.split(r"[\s(]", entry.strip())[0] for entry in description["Imports"].split(",")]
    wanted = sorted({*imported, "knitr", "rmarkdown"} - {""})
    absent = "for (p in commandArgs(TRUE)) if (!nzchar(system.file(package = p))) cat(p, '')"
    packages = Finding(f"R {version} and its packages")
    if missing := _ask("Rscript", "-e", absent, *wanted)[1].split():
        names = ", ".join(f'"{name}"' for name in missing)
        conda = " ".join(f"r-{name.lower()}" for name in missing)
        packages = Finding(
            f"R packages: {', '.join(missing)}",
            f"In R: install.packages(c({names}))   (or {_CONDA} {conda})",
        )
    if _ask(sys.executable, "-c", "import rpy2.robjects")[0]:
        return [packages, Finding("rpy2 starts R")]
    rebuild = _pip("--force-reinstall", "--no-cache-dir", "--no-deps", "rpy2-rinterface")
    return [packages, Finding("an rpy2 that starts this R", rebuild)]


def _quarto() -> Finding:
    worked, version = _ask("quarto", "--version")
    if worked and tuple(map(int, re.findall(r"\d+", version))) >= _QUARTO:
        return Finding(f"Quarto {version}")
    return Finding(
        f"Quarto {'.'.join(map(str, _QUARTO))} or later, for the report",
        f"{_CONDA} quarto   (or install it from quarto.org)",
    )


def _optional() -> list[Finding]:
    extras = [
        ("pyradiomics", "the reference engine", "crlmrad fetch pyradiomics"),
        ("distributed", "for --scheduler", _pip("distributed")),
        ("idc-index", "for crlmrad fetch tcia", _pip("idc-index")),
    ]
    return [
        Finding(f"{name}, {use}", "" if any(metadata.distributions(name=name)) else remedy, False)
        for name, use, remedy in extras
    ]


def _liver_network() -> Finding:
    part = "the network of the automatic liver"
    try:
        find_weights()
    except InputError as error:
        return Finding(part, str(error), required=False)
    return Finding(part)


def _pip(*arguments: str) -> str:
    return shlex.join([sys.executable, "-m", "pip", "install", *arguments])


def _ask(program: str, *arguments: str) -> tuple[bool, str]:
    if not shutil.which(program):
        return False, ""
    answer = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    return answer.returncode == 0, answer.stdout.strip()
