import ast
import re
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[3]
PACKAGE = ROOT / "python/crlmrad"


def test_the_wheel_holds_the_package_the_r_code_and_the_quarto_project(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    code = "from crlmrad.compendium import root; print(root())"
    shipped = Path(
        subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).decode()[:-1]
    )
    assert shipped.is_relative_to(tmp_path.resolve())

    def files(folder, *patterns):
        found = (file for pattern in patterns for file in folder.glob(pattern) if file.is_file())
        return {file.relative_to(folder) for file in found if "__pycache__" not in file.parts}

    assert not files(PACKAGE, "**/*") - files(tmp_path / "crlmrad", "**/*")
    needed = files(ROOT, "DESCRIPTION", "_quarto.yml", "*.qmd", "R/*", "report/*", "data/**/*")
    assert not needed - files(shipped, "**/*")


def test_every_imported_library_is_declared():
    imported = set()
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    declared = project["dependencies"] + extras["cluster"] + extras["fetch"] + ["pyradiomics"]
    names = {canonicalize_name(Requirement(line).name) for line in declared}
    providers = metadata.packages_distributions()
    assert not {
        module
        for module in imported - sys.stdlib_module_names - {"crlmrad"}
        if names.isdisjoint(map(canonicalize_name, [module, *providers.get(module, [])]))
    }


def test_the_locks_hold_names_versions_and_builds_only():
    locks = list(ROOT.glob("locks/*/*.txt"))
    assert locks
    for line in (line for lock in locks for line in lock.read_text().splitlines()):
        assert re.fullmatch(r"[\w.-]+=[\w.!+]*=[\w.+]+", line)
