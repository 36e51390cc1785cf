"""The authors' files, on their way from the study to the results folder."""

import shutil
from pathlib import Path

from crlmrad.errors import Problem
from crlmrad.study.settings import Study


def check_authors_files(study: Study) -> list[Problem]:
    """What is wrong with them, found before any fitting."""
    return [
        Problem(
            severity="error", problem=f"{path.name} does not exist.", remedy="Correct its path."
        )
        for path in (*study.sections.values(), study.published)
        if path is not None and not path.is_file()
    ]


def copy_authors_files(study: Study, folder: Path) -> None:
    """Put them where the report finds them."""
    brought = {f"sections/{name}.md": path for name, path in study.sections.items()}
    for name, path in (brought | {"published.csv": study.published}).items():
        if path is not None:
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(path, folder / name)
