"""A table's features as numbers, with what is wrong in their cells."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from crlmrad.cohorts.feature_columns import Candidates
from crlmrad.cohorts.feature_context import Context
from crlmrad.cohorts.feature_names import matches
from crlmrad.errors import InputError
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.study.feature_table import FeatureTable
from crlmrad.tables.codes import undeclared_codes
from crlmrad.tables.numbers import NumberFormat, report_unread, value_key

_COLUMNS_REPORTED = 10


def as_features(
    text: pd.DataFrame,
    names: Mapping[str, str],
    layout: FeatureTable,
    context: Context,
    log: ProblemLog,
) -> pd.DataFrame:
    """Those columns of `text` that are features, as numbers and under their `names`."""
    values, unread, codes = _parsed(text, layout, context)
    infinite = np.isinf(values)
    worded = set(text.columns[unread.sum(axis=0) > (~np.isnan(values)).sum(axis=0)])
    values[infinite] = np.nan
    found = Candidates(pd.DataFrame(values, text.index, text.columns, copy=False), names, worded)
    chosen = found.as_in_discovery(context.known) if context.known else []
    kept = text.columns.isin(chosen or found.features(layout.include, context.clinical, log))
    if not kept.any():
        raise InputError(f"{log.file} has no column of measurements among {listed(text.columns)}.")
    columns, values, unread = text.columns[kept], values[:, kept], unread[:, kept]
    spoiled = np.flatnonzero(unread.any(axis=0))
    for at in spoiled[:_COLUMNS_REPORTED]:
        report_unread(columns[at], text[columns[at]][unread[:, at]], log)
    if more := len(spoiled[_COLUMNS_REPORTED:]):
        log.error(f"{more} more columns hold text among numbers.", "Correct them too.")
    if (endless := infinite[:, kept].any(axis=0)).any():
        log.warn(f"Infinite values of {listed(columns[endless])} are gaps.")
    _blank_declared(values, codes, columns, log)
    judged = np.array([not matches(column, layout.confirmed) for column in columns])
    _blank_undeclared(values, judged, columns, text.index, log)
    return pd.DataFrame(values, text.index, columns.map(names))


def _parsed(
    text: pd.DataFrame, layout: FeatureTable, context: Context
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The numbers, the cells that are none, and the study's numeric codes, which are still in."""
    declared = pd.Series(context.missing, dtype="str")
    codes = pd.to_numeric(declared.map(value_key), errors="coerce").astype(float)
    written = NumberFormat.of(text, [*layout.missing, *declared[codes.isna()]])
    values, unread = np.empty(text.shape, order="F"), np.empty(text.shape, dtype=bool, order="F")
    for at, (_, cells) in enumerate(text.items()):
        values[:, at], unread[:, at] = written.parse(cells)
    return values, unread, codes.dropna().to_numpy()


def _blank_declared(
    values: np.ndarray, codes: np.ndarray, columns: pd.Index, log: ProblemLog
) -> None:
    """A study-wide code is a gap, but for where it is ordinary, as a median of 99 HU is."""
    coded = np.isin(values, codes)
    throughout = coded.mean(axis=1) > 0.5 if len(columns) > 2 else np.zeros(len(values), dtype=bool)
    ordinary = []
    for at in np.flatnonzero(coded.any(axis=0)).tolist():
        column = values[:, at]
        stays = coded[:, at] & ~throughout & _among(column, column[~coded[:, at]])
        column[coded[:, at] & ~stays] = np.nan
        ordinary += [columns[at]] * bool(stays.any())
    if ordinary:
        log.warn(
            f"A code under `missing` is an ordinary value of {listed(ordinary)}, and is kept.",
            "If it means unknown there too, repeat it under `missing:` beside `file:`.",
        )


def _among(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which `values` could be one of the `others`, by their range and their few decimals."""
    others = others[~np.isnan(others)]
    if not len(others) or np.mean(others.round(2) == others) < 0.2:
        return np.zeros(len(values), dtype=bool)
    low, high, reach = others.min(), others.max(), np.ptp(others) / 4
    return (values >= (low - reach if low < 0 else max(low - reach, 0))) & (values <= high + reach)


def _blank_undeclared(
    values: np.ndarray, judged: np.ndarray, columns: pd.Index, patients: pd.Index, log: ProblemLog
) -> None:
    coded = np.column_stack([undeclared_codes(one, clinical=False) for one in values.T]) & judged
    if coded.any():
        shown, holding = (
            [f"{code:.0f}" for code in np.unique(values[coded])],
            columns[coded.any(axis=0)],
        )
        log.error(
            f"{listed(shown)} in {listed(map(repr, holding))} looks like a code for an "
            "unknown value.",
            f"If it is, {log.how('missing', shown)}. If it was measured, list the column under "
            f"`confirmed:` beside `file:`, or write the value as {shown[0]}.001.",
            patients[coded.any(axis=1)],
        )
        values[coded] = np.nan
