"""`quarto render` in a copy of the checkout, pointed at a study of the paper protocol alone."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from crlmrad import compendium
from manuscript.small_study import PLACEHOLDERS, html_text, write_study


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    for name in ("R", "report", "data"):
        shutil.copytree(compendium.root() / name, folder / name)
    for name in ("_quarto.yml", "analysis.qmd"):
        shutil.copy(compendium.root() / name, folder)
    (folder / "mine").mkdir()
    write_study(folder / "mine", protocol="paper", models=["logit"], reduced=[False])
    done = run(folder, "quarto", "render", "--to", "html")
    assert done.returncode == 0, done.stderr
    return folder


def run(folder, *command, study="mine/study.yml"):
    environment = os.environ | {"CRLMRAD_STUDY": study, "CRLMRAD_RESULTS": "mine/out"}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )


def test_the_paper_protocol_alone_gives_no_verdict(checkout):
    text = html_text(checkout)
    assert "This run cannot say whether radiomics beat" in text
    assert "To determine whether" not in text
    assert "Figure 2. Absent" in text
    assert "Figure 3. Radiomic features" in text
    assert "An earlier study" in text
    assert not re.findall(PLACEHOLDERS, text)
    assert not (checkout / "demo").exists()


def test_a_second_render_recomputes_and_redraws_nothing(checkout):
    def drawn():
        return {file: file.stat().st_mtime_ns for file in checkout.glob("figures/.drawn/*")}

    before = drawn()
    (checkout / "mine/discussion.md").write_text("Second thoughts.\n")
    assert run(checkout, "quarto", "render", "--to", "html").returncode == 0
    assert json.loads((checkout / "mine/out/run.json").read_text())["tasks"]["computed"] == 0
    assert before
    assert drawn() == before
    assert "Second thoughts." in html_text(checkout)


def test_a_bad_study_stops_the_render(checkout):
    done = run(checkout, sys.executable, "report/refresh.py", study="absent.yml")
    assert done.returncode == 2
    assert "absent.yml" in done.stderr
