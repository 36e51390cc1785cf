"""The authors' files, on their way from the study to the results folder."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from crlmrad.errors import InputError, Problem
from crlmrad.report.citations import check_citations
from crlmrad.study.settings import Study
from crlmrad.tables.text import check_file, read_text

MAX_MB = 20


def check_authors_files(study: Study) -> list[Problem]:
    """What is wrong with them, found before any fitting."""
    problems = []
    for path in filter(None, (*_written(study).values(), study.published)):
        try:
            check_file(path, MAX_MB)
        except InputError as error:
            problems.append(Problem(severity="error", problem=str(error)))
    if problems or not _written(study):
        return problems
    with TemporaryDirectory(prefix="crlmrad-authors-") as folder:
        try:
            copy_authors_files(study, Path(folder))
        except InputError as error:
            return [Problem(severity="error", problem=str(error))]
        return check_citations(Path(folder), _written(study))


def copy_authors_files(study: Study, folder: Path) -> None:
    """Put them where the report finds them, as UTF-8."""
    for name, path in _written(study).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(read_text(path, MAX_MB), encoding="utf-8")
    if study.published is not None:
        shutil.copyfile(study.published, folder / "published.csv")


def _written(study: Study) -> dict[str, Path]:
    """The text, references and citation style, by their names in the results folder."""
    files = {f"sections/{name}.md": path for name, path in study.sections.items()}
    if study.bibliography is not None:
        files["sections/references.bib"] = study.bibliography
    if study.csl is not None:
        files["sections/style.csl"] = study.csl
    return files
