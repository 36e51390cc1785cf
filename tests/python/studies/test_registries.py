"""A model and a feature set need no more than their entries in the registries."""

import json
import os
import runpy
import shutil
import subprocess
import sys

from crlmrad import compendium, read_results
from stored.version1 import FIXTURES, TABLES

ROOT = compendium.root()
MODEL = """
MODELS["toy"] = Model("toy", "Toy model", "toy_model:TOY", step=2, cost=2, in_paper=True)
"""
FAMILY = """
from crlmrad.models.additive import Additive
from crlmrad.models.tuning import TunedFamily

def fit(candidates, train, seed):
    return [Additive((train.outcome - train.outcome.mean()) @ train.x / len(train.x))]

TOY = TunedFamily("NumPy", fit)
"""
FEATURE_SET = """
FEATURE_SETS["gap"] = FeatureSet("gap", "Toy gap", ("lmax", "background"), pd.DataFrame.sub)
"""
TABLE_TEXT = """
for (file in list.files("R", "[.]R$", full.names = TRUE)) sys.source(file, globalenv())
cat(jsonlite::toJSON(unlist(list_tables(read_results(commandArgs(TRUE))), use.names = FALSE)))
"""


def test_a_toy_model_and_a_toy_set_reach_the_tables(tmp_path):
    package = tmp_path / "python" / "crlmrad"
    shutil.copytree(compendium.PACKAGE, package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("R", "data", "DESCRIPTION"):
        (tmp_path / name).symlink_to(ROOT / name)
    (package.parent / "toy_model.py").write_text(FAMILY)
    for name, entry in {"models/registry.py": MODEL, "features/sets.py": FEATURE_SET}.items():
        (package / name).write_text((package / name).read_text() + entry)
    study = shutil.copytree(FIXTURES / "study", tmp_path / "study") / "study.yml"
    study.write_text(TABLES + "models: [toy]\nfeature_sets: [gap]\nreduced: [false]\n")
    command = ["run", study, "--out", tmp_path / "out", "--no-report", "--jobs", "1"]
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    subprocess.run([sys.executable, "-m", "crlmrad", *command], env=environment, check=True)

    selected = read_results(tmp_path / "out")["performance"].query("selected")
    assert set(zip(selected.model, selected.feature_set, strict=True)) == {("toy", "gap")}
    (tmp_path / "tables.R").write_text(TABLE_TEXT)
    cells = subprocess.check_output(["Rscript", tmp_path / "tables.R", tmp_path / "out"], cwd=ROOT)
    assert any(
        "Toy model" in cell and "Toy gap" in cell for cell in filter(None, json.loads(cells))
    )


def test_r_has_the_schema_that_python_has():
    tool = runpy.run_path(str(ROOT / "tools" / "schema.py"))
    assert tool["TARGET"].read_text(encoding="utf-8") == tool["r_source"]()
