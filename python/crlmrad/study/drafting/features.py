"""The part of a draft that describes a table of features."""

import glob
import re
from collections import Counter
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.study.drafting.columns import guess_id
from crlmrad.study.drafting.sources import LESION_WORDS, Source
from crlmrad.study.drafting.yaml_text import quote, quote_all
from crlmrad.tables.reading import read_table

_BACKGROUND = re.compile(r"liver|back|bkg|parench|fegato")

_IMAGE_TYPE = re.compile(
    r"original|wavelet|log[-.a]|square|exponential|gradient|lbp", re.IGNORECASE
)


def describe_features(features: Path, shown_path: str) -> Source:
    cells = read_table(features)
    radiomic = [name for name in cells.columns if RADIOMIC.search(name)]
    others = cells.drop(columns=radiomic) if radiomic else cells.iloc[:, :50]
    lines = ["features:", f"  file: {quote(shown_path)}"]
    if id_column := guess_id(others):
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
    ignored = [
        name
        for name in others.columns
        if name != id_column and not re.search("diagnostics|general_info", name)
    ]
    if radiomic and ignored:
        lines.append(f"  ignore: {quote_all(map(glob.escape, ignored))}  # not named as features")
    return Source(lines, list(dict.fromkeys(ids)))


def _regions(names: list[str]) -> tuple[list[str], list[str]]:
    """The names that seem the lesion's, and those that seem the background's."""
    lesion = [name for name in names if LESION_WORDS.search(name.casefold())]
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
