"""The part of a draft that says where the features come from: images, or a table."""

import glob
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.feature_names import RADIOMIC
from crlmrad.drafting.columns import guess_id
from crlmrad.drafting.yaml_text import quote, quote_all
from crlmrad.imaging.cases import find_cases, list_structures
from crlmrad.study import Structures
from crlmrad.tables import read_table

_LIVER = re.compile(r"(whole[ _]?)?(liver|fegato|foie|leber|lever|h[ií]gado|f[ií]gado|hepar)")
_LESION = re.compile(r"tum[eo]u?r|lesion|l[äa]sion|gtv|metast|^mets?(?![a-z])|^mts")
_BACKGROUND = re.compile(r"liver|back|bkg|parench|fegato")
_IMAGE_TYPE = re.compile(
    r"original|wavelet|log[-.a]|square|exponential|gradient|lbp", re.IGNORECASE
)


@dataclass(frozen=True)
class Source:
    """Lines for the cohort's block, and the patient ids that were seen."""

    lines: list[str]
    ids: list[str]


def describe_images(images: Path, shown_path: str) -> Source:
    found = list_structures(images)
    cases, problems = find_cases(images, Structures())
    ids = [case.patient for case in cases] + [p.patient for p in problems if p.patient]
    lines = [f"images: {quote(shown_path)}"]
    if found:
        liver = _patterns([name for name in found if _LIVER.fullmatch(name.casefold())])
        lesions = _patterns([name for name in found if _LESION.search(name.casefold())])
        lines += [
            "# Structures found, and in how many patients:",
            *(f"#   {quote(name)}: {count}" for name, count in found.most_common(100)),
            "structures:  # CHECK. Whole names, in any letter case; * stands for any text",
            f"  liver: {quote_all(liver)}",
            f"  lesions: {quote_all(lesions)}",
            "  # vessels: []  # taken out of the background",
        ]
    return Source(lines, list(dict.fromkeys(ids)))


def _patterns(names: list[str]) -> list[str]:
    """`GTV1` and `GTV2` as `GTV[0-9]*`. A bare `met*` would also take a metal clip."""
    patterns = (re.sub(r"(?<=\D)\d+$", "[0-9]*", glob.escape(name)) for name in sorted(names))
    return list({pattern.casefold(): pattern for pattern in patterns}.values())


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
    lesion = [name for name in names if _LESION.search(name.casefold())]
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
