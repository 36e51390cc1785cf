"""The part of a draft that describes a table of features."""

import glob
import re
from collections import Counter
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.extracted_tables import record_beside
from crlmrad.cohorts.feature_cells import is_transposed, read_cells
from crlmrad.cohorts.feature_columns import MOST_NAMED
from crlmrad.cohorts.feature_names import DIAGNOSTICS, RADIOMIC, TOOL_SETTINGS
from crlmrad.study.drafting.columns import guess_id
from crlmrad.study.drafting.sources import LESION_WORDS, Source
from crlmrad.study.drafting.yaml_text import quote, quote_all
from crlmrad.study.feature_table import FeatureTable
from crlmrad.tables.reading import read_table

_BACKGROUND = re.compile(r"liver|back|bkg|parench|fegato")

_IMAGE_TYPE = re.compile(
    r"(original|wavelet|log[-.a]|square|exponential|gradient|lbp)[^_]*_(shape|firstorder|n?g[lt])",
    re.IGNORECASE,
)


def describe_features(features: Path, shown_path: str) -> Source:
    layout, lines = FeatureTable(file=features), ["features:", f"  file: {quote(shown_path)}"]
    turned = is_transposed(layout)
    cells = read_cells(layout, "patient") if turned else read_table(features)
    if record_beside(features):
        return Source(lines, list(cells["patient"]))
    radiomic = [name for name in cells.columns if RADIOMIC.search(name)]
    others = cells.drop(columns=radiomic)
    if turned:
        id_column, ids = "patient", cells["patient"]
        lines.append("  transposed: true  # a column for each patient, headed by the id")
    elif id_column := _id_column(others):
        lines.append(f"  id: {quote(id_column)}")
        ids = cells[id_column]
    else:
        ids = read_table(features, id_column="patient")["patient"]
    prefixes = Counter(
        name[: found.start()] for name in radiomic if (found := _IMAGE_TYPE.search(name))
    )
    if any(prefixes):
        lesion, background = _regions(list(prefixes))
        counts = ", ".join(f"{quote(prefix)} ({count})" for prefix, count in prefixes.items())
        lines += [f"  # Prefixes found: {counts}", f"  lesion_prefix: {quote(lesion[0])}  # CHECK"]
        lines += [f"  background_prefix: {quote(prefix)}  # CHECK" for prefix in background[:1]]
    elif ids.duplicated().any():
        lines += _region_rows(others)
    unlike = [
        name
        for name in others.columns
        if name != id_column and not (DIAGNOSTICS.search(name) or TOOL_SETTINGS.search(name))
    ]
    if unlike and radiomic and len(unlike) <= max(MOST_NAMED, len(radiomic) / 4):
        lines.append(
            f"  ignore: {quote_all(map(glob.escape, unlike))}"
            "  # CHECK: not named as features. Move any that is one to `include:`"
        )
    elif unlike:
        lines += [
            f"  # Not named as a known tool's features: {quote_all(unlike[:MOST_NAMED])}",
            "  include: []  # CHECK. If the clinical table has them too, list the features here",
        ]
    return Source(lines, list(dict.fromkeys(ids)))


def _id_column(cells: pd.DataFrame) -> str:
    """A wide table has its ids at either end. LIFEx's column of names is the last resort."""
    ends = cells.iloc[:, [at for at in range(cells.shape[1]) if not 50 <= at < cells.shape[1] - 10]]
    named = ends.columns.str.contains("patient.?name", case=False)
    return guess_id(ends.loc[:, ~named]) or guess_id(ends) or ""


def _regions(names: list[str]) -> tuple[list[str], list[str]]:
    """The names that seem the lesion's, and those that seem the background's."""
    lesion = [name for name in names if name == "lmax_"]
    lesion = lesion or [name for name in names if LESION_WORDS.search(name.casefold())]
    background = [
        name for name in names if _BACKGROUND.search(name.casefold()) and name not in lesion
    ]
    lesion = lesion or [name for name in names if name not in background][:1]
    return (lesion, background) if lesion else (names[:1], [])


def _region_rows(cells: pd.DataFrame) -> list[str]:
    """The first column whose values, or the file names in it, name a lesion and a background."""
    for name, column in cells.items():
        endings = column.map(lambda cell: re.split(r"[/\\]", cell)[-1]).unique()
        lesion, background = _regions(list(endings))
        if len(endings) <= 10 and background:
            star = "" if set(endings) == set(column) else "*"
            return [
                f"  region_column: {quote(name)}  # CHECK",
                f"  lesion_region: {quote_all(star + glob.escape(one) for one in lesion)}",
                f"  background_region: {quote_all(star + glob.escape(one) for one in background)}",
            ]
    return ["  # Ids repeat. CHECK: set region_column, lesion_region and background_region."]
