"""A results folder as data frames."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.errors import InputError
from crlmrad.results.csv_files import read_csv, read_features
from crlmrad.results.schema import FORMAT_VERSION


@dataclass(frozen=True, eq=False)
class Results(Mapping[str, pd.DataFrame]):
    """The tables in `path` by name, such as `performance` or `features/ratio`; `run` is `run.json`.

    A table is read when it is asked for. One that the study had no use for is absent.
    """

    path: Path
    run: dict[str, Any] = field(repr=False)
    tables: tuple[str, ...]

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise KeyError(f"These results have no {name!r}. They have: {', '.join(self.tables)}.")
        ours = name in (f"features/{one}" for one in self.run.get("feature_sets", ()))
        return (read_features if ours else read_csv)(self.path / f"{name}.csv")

    def __iter__(self) -> Iterator[str]:
        return iter(self.tables)

    def __len__(self) -> int:
        return len(self.tables)


def read_results(path: str | Path) -> Results:
    """Open the folder that `run`, `extract` or `predict` wrote."""
    folder = Path(path).expanduser().resolve()
    try:
        run = json.loads((folder / "run.json").read_bytes())
    except OSError, ValueError:
        raise InputError(
            f"{path} has no readable run.json. Give the folder that `--out` named, once the "
            "command has finished."
        ) from None
    version = run.get("format_version") if isinstance(run, dict) else None
    if not isinstance(version, int):
        raise InputError(f"The run.json in {path} is not crlmrad's: it has no format version.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this crlmrad reads up to {FORMAT_VERSION}. "
            "Upgrade crlmrad to open it."
        )
    files = [*sorted(folder.glob("*.csv")), *sorted(folder.glob("features/*.csv"))]
    names = (file.relative_to(folder).with_suffix("").as_posix() for file in files)
    return Results(folder, run, tuple(names))
