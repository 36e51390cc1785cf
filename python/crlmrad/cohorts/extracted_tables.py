"""The tables that `crlmrad extract` writes: one is given, and its folder supplies what it lacks."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.cohorts.feature_context import Context
from crlmrad.cohorts.feature_tables import read_regions, regions_of, with_built_sets
from crlmrad.problem_log import ProblemLog
from crlmrad.study.feature_table import FeatureTable
from crlmrad.tables.reading import read_header

EXTENT = ["lesion_count", "total_lesion_ml"]
_ALL_REGIONS = "features.csv"


def record_beside(table: Path) -> dict[str, Any] | None:
    """The `run.json` that lists `table`, if it lies where `crlmrad extract` wrote it."""
    try:
        record = json.loads(table.with_name("run.json").read_bytes())
        return record if table.name in record["tables"] and record["extraction"] else None
    except OSError, ValueError, KeyError, TypeError:
        return None


def files_beside(table: Path) -> list[Path]:
    """The other files of its folder that a study may read along with `table`."""
    record = record_beside(table)
    names = [*record["tables"], "regions.csv", "run.json"] if record else []
    beside = (table.with_name(name) for name in names if name not in (table.name, _ALL_REGIONS))
    return [file for file in beside if file.is_file()]


def read_extracted(
    layout: FeatureTable, sets: Collection[str], context: Context, log: ProblemLog
) -> dict[str, pd.DataFrame]:
    """The tables of the patients in `layout.file`, with `sets` as far as the folder has them.

    The given table is used for all that it holds, and a set that it bears on is built from it, so
    that an edit to it counts. The first table returned is the given one's.
    """
    needed = [region for name in sets for region in regions_of(name)]
    tables = _read(layout, _prefixes(layout, needed), context, log)
    beside = {file.stem: file for file in files_beside(layout.file)}
    for region in (one for name in sets if name not in tables for one in regions_of(name)):
        if region not in tables and region in beside:
            sibling = FeatureTable(file=beside[region], ignore=layout.ignore)
            tables |= _read(sibling, {region: ""}, context, log)
    if "regions" in beside and set(EXTENT) <= set(read_header(beside["regions"], EXTENT)):
        sibling = FeatureTable(file=beside["regions"], id="patient")
        counted = read_regions(sibling, Context("patient", (), known=tuple(EXTENT)), log)
        tables["extent"] = counted["lmax"][EXTENT]
    return with_built_sets(tables)


def _read(
    layout: FeatureTable, prefixes: dict[str, str], context: Context, log: ProblemLog
) -> dict[str, pd.DataFrame]:
    # The clinical table may count lesions too, which makes our count no less a measurement.
    burden = [f"{prefixes['burden']}*"] if "burden" in prefixes else []
    ours = {"id": layout.id or "patient", "include": [*layout.include, *burden]}
    return read_regions(layout.model_copy(update=ours), context, log, prefixes)


def _prefixes(layout: FeatureTable, needed: list[str]) -> dict[str, str]:
    """A table holds the set that it is named for, or else each region under its name as prefix."""
    header = read_header(layout.file, ["patient"])
    if not any(column.startswith("lmax_") for column in header):
        return {layout.file.stem: ""}
    extracted = [file.stem for file in files_beside(layout.file)]
    if layout.lesion_prefix and not layout.background_prefix:
        extracted = [name for name in extracted if name != "background"]
    named = dict.fromkeys(["lmax", *extracted, *needed])
    found = {name: f"{name}_" for name in named if any(c.startswith(f"{name}_") for c in header)}
    stated = {"lmax": layout.lesion_prefix, "background": layout.background_prefix}
    return found | {region: prefix for region, prefix in stated.items() if prefix}
