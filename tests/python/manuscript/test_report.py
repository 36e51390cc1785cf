"""One small synthetic study with awkward names, from its tables to all three documents."""

import csv
import json
import re
import shutil
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from crlmrad import InputError, compendium, run_study
from crlmrad.pipeline.report import render_report
from crlmrad.pipeline.tasks import Runner

TITLE = "A *b* <i>c</i> `r 6*7` {{< meta lang >}} #emph[d] $e$ @f \\g // h | [i]"
PREDICTOR = "=age_[y] <u>`r 6*7`</u> | {{< meta lang >}}"
FEATURE = "+wavelet-HHL_*glcm*_#x"


def write_study(folder: Path) -> Path:
    random = np.random.default_rng(1)
    event = np.arange(60) % 2
    columns = {f"f{number}": random.normal(size=60) for number in range(4)}
    table = pd.DataFrame({"patient": np.arange(60), "dead": event, **columns})
    table[FEATURE] = 2 * event + random.normal(size=60)
    table[PREDICTOR] = random.normal(60, 10, size=60)
    table.to_csv(folder / "table.csv", index=False)
    (folder / "discussion.md").write_text("Our *own* words {{< meta lang >}} [@cox1972].\n")
    study = {
        "title": TITLE,
        "synthetic": True,
        "budget": "quick",
        "models": ["logit"],
        "reduced": [False],
        "endpoints": {"death": {"event": "dead"}},
        "size": PREDICTOR,
        "sections": {"discussion": "discussion.md"},
        "cohorts": {"one": {"role": "discovery", "clinical": "table.csv", "features": "table.csv"}},
    }
    (folder / "study.yml").write_text(json.dumps(study))
    return folder / "study.yml"


@pytest.fixture(scope="module")
def runner(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Runner]:
    with Runner(tmp_path_factory.mktemp("cache"), jobs=1) as runner:
        yield runner


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory, runner: Runner) -> Path:
    folder = tmp_path_factory.mktemp("study")
    results = run_study(write_study(folder), folder / "out", report=False, jobs=1)
    render_report(results, runner)
    return results


def word_xml(results: Path) -> str:
    with ZipFile(results / "report.docx") as document:
        return document.read("word/document.xml").decode()


def visible(markup: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", markup)).replace("\xa0", " ")


@pytest.fixture(params=["html", "docx"])
def text(request: pytest.FixtureRequest, results: Path) -> str:
    if request.param == "docx":
        return visible(word_xml(results))
    return visible((results / "report.html").read_text().partition("<body")[2])


def test_users_text_stays_text(text: str) -> None:
    for given in (TITLE, PREDICTOR, FEATURE, "Our own words {{< meta lang >}} ["):
        assert given in text


def test_the_first_page_gives_the_auc_and_what_was_left_out(text: str, results: Path) -> None:
    performance = pd.read_csv(results / "performance.csv")
    auc = performance.query("model == 'logit' and metric == 'auc'").iloc[0]
    summary = text[text.index("death: radiomics") : text.index("Radiomics describes")]
    assert f"{auc.estimate:.2f} (95% CI {auc.lower:.2f} to {auc.upper:.2f})" in summary
    assert "no validation cohort has confirmed" in summary
    for omitted in json.loads((results / "run.json").read_text())["omitted"]:
        assert omitted in summary


def test_absent_exhibits_keep_their_numbers(text: str) -> None:
    assert "Figure 2. Absent" in text
    assert "Table 4. Absent" in text
    assert "Figure 3. Radiomic features" in text


def test_no_placeholder_reaches_the_reader(text: str) -> None:
    assert not re.search(r"\b(NA|NULL|NaN)\b|character\(0\)|&#\d+;|:::|\[@", text)


def test_every_cross_reference_has_its_target(results: Path) -> None:
    html, word = (results / "report.html").read_text(), word_xml(results)
    for markup, link, target in [
        (html, r'href="#([^"]+)"', r'\bid="([^"]+)"'),
        (word, r'w:anchor="([^"]+)"', r'<w:bookmarkStart [^>]*w:name="([^"]+)"'),
    ]:
        links = set(re.findall(link, markup))
        assert "table-2-cohorts" in links
        assert links <= set(re.findall(target, markup))


def test_the_html_loads_nothing_from_outside(results: Path) -> None:
    html = (results / "report.html").read_text()
    assert not re.search(r'<(?:img|script|link)\b[^>]*\b(?:src|href)="(?!data:)', html)


def test_tables_and_figures_are_saved_singly(results: Path) -> None:
    assert (results / "report.pdf").read_bytes().startswith(b"%PDF")
    assert (results / "figures/figure-1-workflow.pdf").exists()
    assert (results / "figures/figure-1-workflow.png").exists()
    cohorts = pd.read_csv(results / "tables/table-2-cohorts.csv")
    assert f"'{PREDICTOR}" in set(cohorts["Characteristic"])
    assert set(cohorts["Caveat"]) == {"Synthetic data."}


def test_other_timings_render_nothing_again(results: Path, runner: Runner, tmp_path: Path) -> None:
    copy = shutil.copytree(results, tmp_path / "copy", ignore=shutil.ignore_patterns("report.*"))
    record = json.loads((copy / "run.json").read_text())
    (copy / "run.json").write_text(json.dumps(record | {"seconds": {"search": 1e3}}))
    computed = runner.computed
    render_report(copy, runner)
    assert runner.computed == computed
    assert (copy / "report.pdf").read_bytes() == (results / "report.pdf").read_bytes()


def test_a_missing_program_is_named(
    runner: Runner, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="Rscript on PATH"):
        render_report(tmp_path, runner)


@pytest.mark.parametrize(("name", "items"), [("tripod_ai", 27), ("clear", 58), ("metrics", 30)])
def test_checklists_have_every_published_item(name: str, items: int) -> None:
    with (compendium.root() / "data" / "checklists" / f"{name}.csv").open() as file:
        numbers = {int(row["item"].rstrip("abcdefg")) for row in csv.DictReader(file)}
    assert numbers == set(range(1, items + 1))
