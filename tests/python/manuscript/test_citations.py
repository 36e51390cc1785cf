"""What `check` says of the authors' files, before any fitting."""

from pathlib import Path

import pytest

from crlmrad import compendium
from crlmrad.report.authors import check_authors_files
from crlmrad.study.settings import load_study
from manuscript.small_study import write_study


def problems(folder: Path, name: str, content: str) -> list[str]:
    study = write_study(folder)
    (folder / name).write_text(content)
    return [str(problem) for problem in check_authors_files(load_study(study))]


def test_an_unknown_citation_is_named_with_its_file(tmp_path: Path) -> None:
    text = "See [@cox1972; @smith:2020, p. 3] and @ours. Mail a@b.org, or \\@us, or `@code`."
    (found,) = problems(tmp_path, "discussion.md", text)
    assert found.startswith("discussion.md: It cites @smith:2020,")
    assert "`bibliography:`" in found


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("ours.bib", "@article{ours, title={Open", "cannot be read as BibTeX"),
        ("round.csl", "<html>Not found</html>", "cannot be read as a CSL style"),
        ("round.csl", '<link href="styles/vancouver" rel="independent-parent"/>', "`vancouver`"),
    ],
)
def test_a_file_that_would_fail_the_report_is_named(
    tmp_path: Path, name: str, content: str, said: str
) -> None:
    (found,) = problems(tmp_path, name, content)
    assert found.startswith(name)
    assert said in found


def test_the_tcia_study_cites_its_data() -> None:
    study = load_study(compendium.root() / "data/studies/tcia.yml")
    assert "@simpson2023" in study.sections["methods"].read_text()
    assert check_authors_files(study) == []


def test_a_label_may_be_text_or_name_the_values(tmp_path: Path) -> None:
    labels = {"age": "Age", "sex": {"values": {1: "Male"}}}
    study = load_study(write_study(tmp_path, labels=labels))
    assert study.labels["age"].label == "Age"
    assert study.labels["sex"].values == {"1": "Male"}
