"""The text of a drafted study file."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.events import YES_NO
from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.cohorts.ids import match_ids
from crlmrad.study.drafting.columns import (
    Column,
    describe_columns,
    guess_endpoints,
    guess_id,
    guess_predictors,
)
from crlmrad.study.drafting.features import describe_features
from crlmrad.study.drafting.images import describe_images
from crlmrad.study.drafting.sources import Source
from crlmrad.study.drafting.yaml_text import quote, quote_all
from crlmrad.tables.reading import Table, find_table

_MAX_COLUMNS_LISTED = 300
_OPENING = """\
# A draft. Correct the lines marked CHECK, which are guesses from names, then run `crlmrad check`.
# Paths are relative to this file.
title: Radiomic prediction of outcome
protocol: sound  # or paper (as published, and optimistic), or both
budget: standard  # or quick, for a first look"""
_CLOSING = """\
    # min_follow_up: 24  # months
    # exclude: {PATIENT ID: the reason, which the patient flow shows}
  # A validation cohort is a second block like the first, with `role: validation`."""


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
    columns = describe_columns(cells)
    id_column = guess_id(cells, source.ids)
    shared = len(match_ids(cells[id_column], source.ids)) if id_column else 0
    codes = sorted({code for column in columns for code in column.codes})
    lines = [
        _OPENING,
        f"\n# Columns of the clinical table ({len(cells)} rows):",
        *map(_column_line, columns),
        f"id: {quote(id_column or 'patient')}  # CHECK. "
        f"It joins {shared} of the {len(source.ids)} patients who have images or features",
        f"missing: [{', '.join(codes)}]  # codes for an unknown value, besides blanks and NA",
        "endpoints:  # CHECK. Add `horizon: 24` to one to predict its event by 24 months",
        *_endpoint_lines(columns),
        f"clinical_predictors: {quote_all(guess_predictors(columns))}  # CHECK. The baseline",
        "\ncohorts:\n  discovery:\n    role: discovery",
        f"    clinical: {quote(shown(clinical)) if clinical else ' # CHECK: xlsx or CSV'}",
        *([f"    sheet: {quote(table.sheet)}"] if table.sheet else []),
        *(f"    {line}" for line in source.lines),
        _CLOSING,
    ]
    return "\n".join(lines) + "\n"


def _column_line(column: Column) -> str:
    content = ", ".join(quote(value[:40]) for value in column.values) or column.kind
    return f"#   {quote(column.name)}: {content}" + (
        f" ({column.gaps} unknown)" * bool(column.gaps)
    )


def _endpoint_lines(columns: Sequence[Column]) -> list[str]:
    values = {column.name: set(column.values) for column in columns}
    lines = []
    for name, keys in guess_endpoints(columns).items():
        lines += [f"  {name}:", *(f"    {key}: {quote(value)}" for key, value in keys.items())]
        if not values.get(keys.get("event", ""), set()) <= set(YES_NO):
            lines.append("    # event_values: []  # the values that are the event, if check asks")
    return lines or ["  outcome:", "    event:  # its column", "    time:  # optional, in months"]
