"""Tidy CSV that R and pandas read with no options, and that is safe to open in a spreadsheet."""

import re
from collections.abc import Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from crlmrad.errors import Problem
from crlmrad.results.schema import TEXT_COLUMNS

_FORMULA = re.compile(r"\s*[=+\-@]|\t")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|-inf", re.IGNORECASE)
_GUARD = re.compile(f"^'(?={_FORMULA.pattern})")


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` without its index: flags as true/false, gaps empty, numbers in full.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    table = frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "iuf":
            cells = [_cell(value) for value in frame.iloc[:, position]]
            table.isetitem(position, np.array(cells, dtype=object))
    table.columns = pd.Index([_cell(name) for name in frame.columns])
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, index=False, lineterminator="\n", encoding="utf-8")


def read_csv(path: Path) -> pd.DataFrame:
    """The frame that `write_csv` was given: ids as text, numbers to the last bit."""
    frame = pd.read_csv(
        path,
        dtype=dict.fromkeys(TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
        low_memory=False,
    )
    for name in frame.columns[frame.dtypes == "str"]:
        frame[name] = frame[name].str.replace(_GUARD, "", regex=True)
    return frame.rename(columns=lambda name: _GUARD.sub("", name))


def write_problems(problems: Iterable[Problem], path: Path) -> None:
    """Write `problems.csv`: each problem once, and the header even if there is none."""
    rows = [asdict(problem) for problem in dict.fromkeys(problems)]
    write_csv(pd.DataFrame(rows, columns=[field.name for field in fields(Problem)]), path)


def _cell(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, list | tuple | dict):
        value = str(value)
    if not isinstance(value, str):
        return value
    text = value.replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
