"""Features that were extracted elsewhere, as a numeric frame for each region."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from crlmrad.cohorts.feature_cells import read_cells
from crlmrad.cohorts.feature_columns import DECLARE, MOST_NAMED
from crlmrad.cohorts.feature_context import Context
from crlmrad.cohorts.feature_names import (
    DIAGNOSTICS,
    TOOL_SETTINGS,
    match_names,
    matches,
    unmangled,
)
from crlmrad.cohorts.feature_numbers import as_features
from crlmrad.cohorts.ids import by_patient
from crlmrad.errors import InputError
from crlmrad.features.sets import FEATURE_SETS, with_sets
from crlmrad.messages import listed, quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.study.feature_table import FeatureTable
from crlmrad.tables.reading import name_key, read_header

_SETTINGS = re.compile(r"diagnosticsconfigurationsettings$")


def read_regions(
    layout: FeatureTable,
    context: Context,
    log: ProblemLog,
    prefixes: Mapping[str, str] | None = None,
) -> dict[str, pd.DataFrame]:
    """Each region's features, indexed by patient. `prefixes` name regions in place of the layout's.

    Raises `InputError` if the file cannot be read as features at all; the rest goes to `log`.
    """
    return read_with_settings(layout, context, log, prefixes)[0]


def read_with_settings(
    layout: FeatureTable,
    context: Context,
    log: ProblemLog,
    prefixes: Mapping[str, str] | None = None,
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """`read_regions` and `recorded_settings`, from one reading of the file."""
    cells = read_cells(layout, layout.id or context.id)
    found = _regions_in(cells, layout, context, log, prefixes), _settings_in(cells)
    # The text of a large table outweighs its numbers, and Arrow would keep its memory.
    del cells
    pa.default_memory_pool().release_unused()
    return found


def _regions_in(
    cells: pd.DataFrame,
    layout: FeatureTable,
    context: Context,
    log: ProblemLog,
    prefixes: Mapping[str, str] | None,
) -> dict[str, pd.DataFrame]:
    log, id = log.about(layout.file.name), layout.id or context.id
    if prefixes is None:
        prefixes = {"lmax": layout.lesion_prefix}
        if layout.background_prefix or layout.background_region:
            prefixes |= {"background": layout.background_prefix or layout.lesion_prefix}
    columns = candidate_columns(cells, layout, context)
    regions = {}
    for region, names in _names(columns, prefixes, layout, context, log).items():
        rows = _rows_of(region, cells, layout)
        if (
            not layout.region_column
            and (rows[id] != "").sum() >= 4
            and rows[id].duplicated(keep=False).all()
        ):
            raise InputError(
                f"{layout.file.name} repeats every id. If it has a row for each region, set "
                "`region_column`, `lesion_region` and `background_region` under `features:`."
            )
        text = by_patient(rows[[id, *names]], id, log)[list(names)]
        regions[region] = as_features(text, names, layout, context, log)
    return regions


def with_built_sets(regions: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The regions on the rows of the first, spelled as it is; and every set that they allow."""
    first = next(iter(regions.values()))
    alike = {}
    for name, table in regions.items():
        spelling = {
            theirs: ours for ours, theirs in match_names(first.columns, table.columns).items()
        }
        alike[name] = table.rename(columns=spelling).reindex(first.index)
    sets = with_sets(alike) | alike
    return {name: table for name, table in sets.items() if len(table.columns)}


def regions_of(name: str) -> tuple[str, ...]:
    """The tables that the set `name` is built from. One of the study's own is its own table."""
    return FEATURE_SETS[name].regions if name in FEATURE_SETS else (name,)


def recorded_settings(layout: FeatureTable, id: str) -> list[str]:
    """The distinct extraction settings that PyRadiomics recorded in the table, as it wrote them."""
    id = layout.id or id
    header = read_header(layout.file, [id, layout.region_column or id], sheet=layout.sheet)
    keys = list(map(name_key, header))
    if not (any(map(_SETTINGS.search, keys)) or "featurename" in keys or layout.transposed):
        return []
    return _settings_in(read_cells(layout, id))


def _settings_in(cells: pd.DataFrame) -> list[str]:
    columns = [column for column in cells.columns if _SETTINGS.search(name_key(column))]
    return sorted({cell for column in columns for cell in cells[column] if cell})


def candidate_columns(cells: pd.DataFrame, layout: FeatureTable, context: Context) -> list[str]:
    """The columns that neither the study nor PyRadiomics has another use for."""
    id = layout.id or context.id
    reserved = {name_key(name) for name in (id, layout.region_column or id, *context.reserved)}
    return [
        column
        for column in cells.columns
        if name_key(column) not in reserved
        and not DIAGNOSTICS.search(column)
        and not matches(column, layout.ignore)
    ]


def _names(
    columns: list[str],
    prefixes: Mapping[str, str],
    layout: FeatureTable,
    context: Context,
    log: ProblemLog,
) -> dict[str, dict[str, str]]:
    """For each region, its columns with the names of their features."""
    regions: dict[str, dict[str, str]] = {region: {} for region in prefixes}
    outside, first = [], next(iter(prefixes.values()))
    # Discovery may have declared a column that lacks the prefix.
    declared = set(context.known) - {one[len(first) :] for one in columns if one.startswith(first)}
    for column in columns:
        fitting = [one for one in prefixes.values() if column.lower().startswith(one.lower())]
        prefix = max(fitting, key=len, default="")
        name = unmangled(column[len(prefix) :])
        if matches(name, layout.ignore):
            continue
        owners = [region for region in prefixes if prefixes[region] == prefix]
        if not fitting and (matches(column, layout.include) or name in declared):
            owners = list(prefixes)[:1]
        elif not fitting and not TOOL_SETTINGS.search(column):
            outside.append(column)
        for region in owners:
            regions[region][column] = name
    repeats = {column for column, count in Counter(columns).items() if count > 1}
    for region, names in regions.items():
        if not any(column.lower().startswith(prefixes[region].lower()) for column in names):
            raise InputError(
                f"{log.file} has no feature column"
                + (f" that starts with {prefixes[region]!r}" if prefixes[region] else "")
                + f". Check `sheet`, the prefixes and `ignore` against it: {listed(columns, 5)}."
            )
        counts = Counter(names.values())
        if repeated := [one for one, name in names.items() if counts[name] > 1 or one in repeats]:
            raise InputError(
                f"{log.file} has more than one column for {listed(repeated)}. Keep one of each, "
                "or list them under `ignore:`."
            )
    if outside and not context.known:
        log.warn(
            f"These do not start with {' or '.join(map(repr, dict.fromkeys(prefixes.values())))}, "
            f"so they are not features: {listed(outside, MOST_NAMED)}.",
            DECLARE,
        )
    return regions


def _rows_of(region: str, cells: pd.DataFrame, layout: FeatureTable) -> pd.DataFrame:
    if not layout.region_column:
        return cells
    labels = cells[layout.region_column]
    patterns = {"lmax": layout.lesion_region, "background": layout.background_region}
    rows = {
        name: np.array([matches(label, patterns[name]) for label in labels]) for name in patterns
    }
    if not rows[region].any():
        raise InputError(
            f"{layout.file.name}: no row has {listed(patterns[region])} in column "
            f"{layout.region_column!r}, which holds {quoted(labels)}."
        )
    if (both := rows["lmax"] & rows["background"]).any():
        raise InputError(
            f"{layout.file.name}: {quoted(labels[both])} matches both `lesion_region` and "
            "`background_region`. Narrow the patterns."
        )
    return cells[rows[region]]
