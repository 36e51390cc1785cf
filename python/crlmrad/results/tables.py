"""Rows for the results files, gathered from the parts of a study."""

from collections.abc import Iterable, Mapping

import pandas as pd

from crlmrad.results.key import KEY, Key

Tables = dict[str, pd.DataFrame]
"""Rows by file stem."""


def joined(parts: Iterable[Mapping[str, pd.DataFrame]]) -> Tables:
    """The rows of all parts, by file stem."""
    rows: dict[str, list[pd.DataFrame]] = {}
    for tables in parts:
        for stem, table in tables.items():
            if not table.empty:
                rows.setdefault(stem, []).append(table)
    return {stem: pd.concat(tables, ignore_index=True) for stem, tables in rows.items()}


def rows_of(table: pd.DataFrame, *keys: Key) -> pd.Series:
    """Which rows of a results table belong to one of `keys`."""
    return pd.Series(pd.MultiIndex.from_frame(table[KEY]).isin(keys), index=table.index)
