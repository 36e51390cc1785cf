"""A clinical table's cells under the study's names, with its own codes and spellings resolved."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.study.clinical_table import ClinicalTable
from crlmrad.tables.codes import undeclared_codes
from crlmrad.tables.numbers import NumberFormat, value_key

# Not a blank, since a blank date means that there was no event.
_UNKNOWN = "missing"


def resolved(
    cells: pd.DataFrame, table: ClinicalTable, log: ProblemLog
) -> tuple[pd.DataFrame, NumberFormat]:
    """`cells` with `recode` applied and each code for a gap spelled out; and how numbers read."""
    numbers = NumberFormat.of(cells, confirmed=table.confirmed)
    columns = {}
    for name, column in cells.items():
        keys = column.map(value_key).astype("str")
        spellings = {value_key(old): new for old, new in table.recode.get(str(name), {}).items()}
        column = column.mask(keys.isin(list(spellings)), keys.map(spellings)).astype("str")
        own = _holds(column, table.missing_by_column.get(str(name), []), numbers)
        column = column.mask(own, _UNKNOWN)
        columns[name] = column.mask(_shared_gaps(column, table.missing, numbers, log), _UNKNOWN)
    return pd.DataFrame(columns, index=cells.index), numbers


def scaled(
    columns: Mapping[str, pd.Series], table: ClinicalTable, log: ProblemLog
) -> dict[str, pd.Series]:
    """`columns` in the study's units."""
    converted = dict(columns)
    for name, factor in table.scale.items():
        if name in columns and pd.api.types.is_numeric_dtype(columns[name]):
            converted[name] = columns[name] * factor
        else:
            log.error(
                f"`scale` names {name!r}, which is no clinical column of numbers that is read.",
                "Take it out. The unit of times is given by `time_unit`.",
            )
    return converted


def _holds(cells: pd.Series, codes: Sequence[str], numbers: NumberFormat) -> np.ndarray:
    if not codes:
        return np.zeros(len(cells), dtype=bool)
    as_numbers = pd.to_numeric(pd.Series(codes), errors="coerce").dropna()
    spelled = cells.map(value_key).isin([value_key(code) for code in codes if code])
    return spelled.to_numpy() | np.isin(numbers.parse(cells)[0], as_numbers)


def _shared_gaps(
    cells: pd.Series, codes: Sequence[str], numbers: NumberFormat, log: ProblemLog
) -> np.ndarray:
    """A code meant for one column, as 99 for a score, may be an ordinary value in another."""
    gaps, name = _holds(cells, codes, numbers), str(cells.name)
    values = numbers.parse(cells)[0]
    others = values[~gaps & np.isfinite(values)]
    doubtful = gaps & np.isfinite(values) & ~undeclared_codes(values, clinical=True)
    if not doubtful.any() or not len(others):
        return gaps
    if name in numbers.confirmed:
        return gaps & ~doubtful
    shown = [f"{code:g}" for code in np.unique(values[doubtful])]
    problem = (
        f"`missing` blanks {listed(shown)} in every column, but in {name!r} it could be a true "
        f"value: the others run from {others.min():g} to {others.max():g}."
    )
    remedy = (
        f"If it means unknown here too, {log.how('missing', {name: shown})}. If it is a true "
        f"value, {log.how('confirmed', [name])}."
    )
    among = (values[doubtful] > others.min()) & (values[doubtful] < others.max())
    (log.error if among.any() else log.warn)(problem, remedy, cells.index[doubtful])
    return gaps
