"""Tidy CSV that R and pandas read with no options, and that is safe to open in a spreadsheet."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from crlmrad.errors import Problem
from crlmrad.results.schema import TEXT_COLUMNS

_FORMULA = re.compile(r"\s*[=+\-@]|\t")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|-inf", re.IGNORECASE)
_GUARD = re.compile(f"^'(?={_FORMULA.pattern})")
_FEATURE_LABELS = ("cohort", "patient")
_BLOCK_BYTES = 64 << 20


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
        low_memory=False,
    )
    return _unguarded(frame)


def write_features(cohorts: Mapping[str, pd.DataFrame], path: Path) -> None:
    """Write each cohort's features, which are indexed by patient, as `write_csv` would.

    Arrow prints millions of numbers several times faster than pandas.
    """
    names = next(iter(cohorts.values())).columns
    labels = [(name, pa.string()) for name in _FEATURE_LABELS]
    schema = pa.schema(labels + [(_cell(name), pa.float64()) for name in names])
    options = pyarrow.csv.WriteOptions(batch_size=256)
    path.parent.mkdir(parents=True, exist_ok=True)
    with pyarrow.csv.CSVWriter(path, schema, write_options=options) as writer:
        for cohort, table in cohorts.items():
            columns = [[_cell(cohort)] * len(table), [_cell(patient) for patient in table.index]]
            columns += [pa.array(one, from_pandas=True) for one in table[names].to_numpy(float).T]
            writer.write(pa.table(columns, schema=schema))


def read_features(path: Path) -> pd.DataFrame:
    """A file of `write_features`: `cohort`, `patient`, and the features to the last bit."""
    options = {
        "read_options": pyarrow.csv.ReadOptions(block_size=_BLOCK_BYTES),
        "parse_options": pyarrow.csv.ParseOptions(newlines_in_values=True),
    }
    names = pd.read_csv(path, header=None, nrows=1, dtype=str, keep_default_na=False).iloc[0]
    types = dict.fromkeys(names, pa.float64()) | dict.fromkeys(_FEATURE_LABELS, pa.string())
    typed = pyarrow.csv.ConvertOptions(column_types=types)
    return _unguarded(pyarrow.csv.read_csv(path, convert_options=typed, **options).to_pandas())


def _unguarded(frame: pd.DataFrame) -> pd.DataFrame:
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
