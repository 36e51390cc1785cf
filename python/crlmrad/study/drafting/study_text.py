"""The text of a drafted study file."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.cohorts.ids import match_ids
from crlmrad.messages import flow_yaml
from crlmrad.problem_log import ProblemLog
from crlmrad.study.clinical_table import ClinicalTable
from crlmrad.study.drafting.columns import (
    Column,
    columns_named,
    describe_columns,
    guess_id,
    guess_predictors,
    guess_size,
)
from crlmrad.study.drafting.endpoints import endpoint_lines
from crlmrad.study.drafting.features import describe_features
from crlmrad.study.drafting.images import describe_images
from crlmrad.study.drafting.sources import Source
from crlmrad.study.drafting.yaml_text import quote, quote_all
from crlmrad.tables.dates import evident_order
from crlmrad.tables.reading import Table, find_table

_MAX_COLUMNS_LISTED = 300
_OPENING = """\
# A draft. Correct the lines marked CHECK, which are guesses from names, then run `crlmrad check`.
# Paths are relative to this file.
title: Radiomic prediction of outcome
protocol: sound  # or paper (as published, and optimistic), or both
budget: standard  # or quick, for a first look"""
_CLOSING = """\
    # split: 0.3  # set this share aside as an internal test
    # exclude: {PATIENT ID: the reason, which the patient flow shows}
  # A validation cohort is a second block like the first, with `role: validation`.
  # Several blocks with `role: discovery` are pooled."""


def draft_study(
    images: Path | None, clinical: Path | None, features: Path | None, *, folder: Path = Path()
) -> str:
    """A commented study file that lists the columns and structures found, to be saved in `folder`.

    What cannot be guessed is left blank, so that the study is refused until it is filled in.
    """

    def shown(path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()

    if images:
        source = describe_images(images, shown(images))
    elif features:
        source = describe_features(features, shown(features))
    else:
        source = Source(["images:  # CHECK: a DICOM folder; or `features:` and a table"], [])
    clinical = clinical or features  # One table may hold both.
    table = find_table(clinical, []) if clinical else Table(pd.DataFrame(), "")
    described = [at for at, name in enumerate(table.cells.columns) if not RADIOMIC.search(name)]
    cells = table.cells.iloc[:, described[:_MAX_COLUMNS_LISTED]]
    cells = cells.loc[:, ~cells.columns.duplicated()]
    columns = describe_columns(cells)
    id_column = guess_id(cells, source.ids)
    shared = len(match_ids(cells[id_column], source.ids)) if id_column else 0
    lines = [
        _OPENING,
        f"\n# Columns of the clinical table ({len(cells)} rows):",
        *map(_column_line, columns),
        f"id: {quote(id_column or 'patient')}  # CHECK. "
        f"It joins {shared} of the {len(source.ids)} patients who have images or features",
        *_clinical_lines(cells, columns),
        "\ncohorts:\n  discovery:\n    role: discovery",
        f"    clinical: {quote(shown(clinical)) if clinical else ' # CHECK: xlsx or CSV'}",
        *([f"    sheet: {quote(table.sheet)}"] if table.sheet else []),
        *_date_order_lines(cells, columns),
        *(f"    {line}" for line in source.lines),
        _CLOSING,
    ]
    return "\n".join(lines) + "\n"


def _column_line(column: Column) -> str:
    content = ", ".join(quote(value[:40]) for value in column.values) or column.kind
    codes = f", as {' or '.join(column.codes)}" * bool(column.codes)
    return f"#   {quote(column.name)}: {content}" + f" ({column.gaps} unknown{codes})" * bool(
        column.gaps
    )


def _clinical_lines(cells: pd.DataFrame, columns: Sequence[Column]) -> list[str]:
    """Only a negative run of nines is a code in any column; 9 and 99 are so in their own."""
    shared = sorted({code for one in columns for code in one.codes if int(code) <= -99})
    own = {one.name: left for one in columns if (left := [c for c in one.codes if c not in shared])}
    endpoints, used = endpoint_lines(
        cells, columns, ClinicalTable(missing=shared, missing_by_column=own)
    )
    predictors = [name for name in guess_predictors(columns) if name not in used]
    size = guess_size(columns)
    codes = [*shared, *({name: own[name]} for name in own if name in (*used, *predictors, size))]
    optional = {
        "describe": (
            r"\b(age|sex|gender|bmi|cea)\b|body mass|carcinoembr",
            "more rows for Table 1",
        ),
        "hospital": (r"hospital$|cent(re|er)$|institution", "each is left out in turn"),
    }
    lines = [
        f"missing: {flow_yaml(codes)}  # CHECK. Codes for unknown, besides blanks and NA",
        "endpoints:  # CHECK. Remove those that you do not study",
        *endpoints,
        f"clinical_predictors: {quote_all(predictors)}  # CHECK. Known at the scan, all of them",
        "# categories: []  # predictors whose numbers are codes, as 1 to 4 for a site",
        f"size: {quote(size)}  # CHECK" if size else "# size:  # by default the lesion's volume",
    ]
    for key, (pattern, use) in optional.items():
        if names := columns_named(columns, pattern):
            lines.append(
                f"# {key}: {quote_all(names) if key == 'describe' else quote(names[0])}  # {use}"
            )
    return lines


def _date_order_lines(cells: pd.DataFrame, columns: Sequence[Column]) -> list[str]:
    dates = cells[[column.name for column in columns if column.kind == "dates"]]
    doubt = evident_order(dates, ProblemLog()) is None
    return ["    date_order:  # CHECK: day_first or month_first"] * doubt
