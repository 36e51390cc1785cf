"""One small synthetic study with awkward names, from its tables to all three documents."""

import csv
import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from crlmrad import InputError, compendium, run_study
from crlmrad.prediction.predict import predict
from crlmrad.report.render import render_report
from crlmrad.tasks.runner import Runner
from manuscript.small_study import (
    FEATURE,
    PLACEHOLDERS,
    PREDICTOR,
    TITLE,
    html_text,
    visible,
    write_study,
    write_table,
)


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


@pytest.fixture(params=["html", "docx"])
def text(request: pytest.FixtureRequest, results: Path) -> str:
    if request.param == "docx":
        return visible(word_xml(results))
    return html_text(results)


def test_users_text_stays_text(text: str) -> None:
    for given in (TITLE, PREDICTOR, FEATURE, "Our own words {{< meta lang >}} ("):
        assert given in text


def test_the_first_page_gives_the_auc_and_what_was_left_out(text: str, results: Path) -> None:
    performance = pd.read_csv(results / "performance.csv")
    auc = performance.query("model == 'combined' and metric == 'auc'").iloc[0]
    summary = text[text.index("Death: adding radiomics") : text.index("To determine whether")]
    assert f"{auc.estimate:.2f} (95% CI {auc.lower:.2f} to {auc.upper:.2f})" in summary
    assert "no validation cohort has confirmed" in summary
    for omitted in json.loads((results / "run.json").read_text())["omitted"]:
        assert omitted in summary


def test_exhibits_are_counted_on_where_one_is_lacking(text: str) -> None:
    assert "Absent" not in text
    assert "Figure 4. Nomogram" in text


def test_the_authors_part_is_there(text: str) -> None:
    assert re.search(r"A\. \*Rossi\*1, B\. Verdi ?1 Radiology, Genoa", text)
    number = re.search(r"The board in Liège agreed \(ref\. (\d+)\)", text)
    assert number
    assert f"{number[1]}. An earlier study" in text


def test_word_numbers_its_pages_and_lines(results: Path) -> None:
    assert re.search(r"<w:footerReference .*<w:lnNumType ", word_xml(results), flags=re.S)
    with ZipFile(results / "report.docx") as document:
        assert b'w:instr="PAGE"' in document.read("word/footer1.xml")


def test_no_placeholder_reaches_the_reader(text: str) -> None:
    assert not re.findall(PLACEHOLDERS, text)


def test_every_cross_reference_has_its_target(results: Path) -> None:
    html, word = (results / "report.html").read_text(), word_xml(results)
    for markup, link, target in [
        (html, r'href="#([^"]+)"', r'\bid="([^"]+)"'),
        (word, r'w:anchor="([^"]+)"', r'<w:bookmarkStart [^>]*w:name="([^"]+)"'),
    ]:
        links = set(re.findall(link, markup))
        assert "table-1-cohorts" in links
        assert links <= set(re.findall(target, markup))


def test_the_html_loads_nothing_from_outside(results: Path) -> None:
    html = (results / "report.html").read_text()
    assert not re.search(r'<(?:img|script|link)\b[^>]*\b(?:src|href)="(?!data:)', html)


def test_tables_and_figures_are_saved_singly(results: Path) -> None:
    assert (results / "report.pdf").read_bytes().startswith(b"%PDF")
    assert (results / "figures/figure-1-flow.pdf").exists()
    assert (results / "figures/figure-1-flow.png").exists()
    cohorts = pd.read_csv(results / "tables/table-1-cohorts.csv")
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


def test_new_patients_with_outcomes_get_a_validation_report(results: Path, tmp_path: Path) -> None:
    table = write_table(tmp_path / "new.csv", seed=2)
    risks = predict(results / "models/death", table, tmp_path / "out", clinical=table, jobs=1)
    auc = roc_auc_score(pd.read_csv(table)["dead"], risks["risk"])
    text = html_text(tmp_path / "out")
    assert f"in 60 patients with 30 events, the AUC was {auc:.2f}" in text
    assert re.search(r"Adding radiomics [a-z ]+ lesion size alone", text)
    assert "no baseline" not in text
    assert "No times to event were given" in text
    assert not re.findall(PLACEHOLDERS, text)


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
