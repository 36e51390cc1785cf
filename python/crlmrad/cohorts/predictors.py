"""Clinical columns as numbers or categories, coded in every cohort as they are in discovery."""

from collections.abc import Sequence

import pandas as pd

from crlmrad.cohorts.events import YES_NO
from crlmrad.messages import listed, quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.numbers import NumberFormat, is_gap, value_key

MAX_LEVELS = 12


def read_categories(cells: pd.Series, missing: Sequence[str]) -> pd.Series:
    """Text, NaN for gaps. Spellings that differ in case or spacing take the commonest of them."""
    given = cells[~is_gap(cells, missing)]
    keys = given.map(value_key).astype("str")
    spelled = given.groupby(keys).transform(lambda same: same.mode().iloc[0])
    return spelled.mask(keys.str.fullmatch(r"-?\d+"), keys).astype("str").reindex(cells.index)


def read_predictor(cells: pd.Series, numbers: NumberFormat, log: ProblemLog) -> pd.Series:
    """Yes and no as 1 and 0; numbers if at least half of the cells are; otherwise categories."""
    given = cells[~is_gap(cells, numbers.missing)]
    keys = given.map(value_key).astype("str")
    answers = keys.isin(list(YES_NO))
    if answers.all():
        return keys.map(YES_NO).astype(float).reindex(cells.index)
    if keys.str.match(r"[-+<>]?[.,]?\d").mean() >= 0.5:
        return numbers.read(cells, log)
    if answers.mean() >= 0.8:
        log.error(
            f"Column {cells.name!r} holds yes and no, but also {quoted(given[~answers])}.",
            "Correct it, or list it under `missing:` if it means unknown.",
            given.index[~answers],
        )
        return keys.map(YES_NO).astype(float).reindex(cells.index)
    return read_categories(cells, numbers.missing)


def design_matrix(table: pd.DataFrame, discovery: pd.DataFrame, log: ProblemLog) -> pd.DataFrame:
    """Numbers as they are; a category as indicators against its commonest level in discovery."""
    design = {}
    for name, column in table.items():
        reference = discovery[name]
        numeric = pd.api.types.is_numeric_dtype(reference)
        if column.notna().any() and numeric != pd.api.types.is_numeric_dtype(column):
            log.error(
                f"Column {name!r} holds {'text' if numeric else 'numbers'} here, but "
                f"{'numbers' if numeric else 'text'} in the discovery cohort.",
                "Code it in the same way in every cohort.",
            )
            column = reference.iloc[:0].reindex(table.index)
        if numeric:
            design[str(name)] = column.astype(float)
        else:
            design.update(_indicators(column, reference, log))
    return pd.DataFrame(design, index=table.index, dtype=float)


def _indicators(column: pd.Series, reference: pd.Series, log: ProblemLog) -> dict[str, pd.Series]:
    levels = reference.dropna().sort_values().value_counts(sort=False)
    levels = levels.sort_values(ascending=False, kind="stable")
    if len(levels) > MAX_LEVELS:
        log.error(
            f"Column {column.name!r} has {len(levels)} categories ({listed(levels.index, 4)}); "
            f"the limit for a predictor is {MAX_LEVELS}.",
            "Merge them, or take it out of `clinical_predictors`.",
        )
        return {}
    keys = column.dropna().map(value_key)
    if (unseen := ~keys.isin([value_key(level) for level in levels.index])).any():
        log.error(
            f"Column {column.name!r} holds {quoted(column.dropna()[unseen])}, which no discovery "
            f"patient has ({listed(levels.index)}).",
            "Use the discovery cohort's categories, or list it under `missing:`.",
            keys.index[unseen],
        )
    return {
        f"{column.name}={level}": (keys == value_key(level)).astype(float).reindex(column.index)
        for level in levels.index[1:]
    }


def spelled_as(column: pd.Series, reference: pd.Series) -> pd.Series:
    """Categories in the spelling that they have in `reference`, where it has them."""
    if pd.api.types.is_numeric_dtype(column) or pd.api.types.is_numeric_dtype(reference):
        return column
    spelling = {value_key(level): level for level in reference.dropna()}
    respelled = column.map(lambda level: spelling.get(value_key(level), level), na_action="ignore")
    return respelled.astype("str")
