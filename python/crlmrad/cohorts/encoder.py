"""Clinical predictors as a matrix of numbers, coded for every patient as they are in discovery."""

from collections.abc import Collection, Mapping, Sequence
from typing import Self

import pandas as pd
from pydantic import BaseModel, ConfigDict

from crlmrad.cohorts.predictors import MAX_LEVELS, levels_of
from crlmrad.messages import listed, quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.tables.numbers import value_key


class Encoder(BaseModel):
    """The predictors' `columns`, and the `levels` of those that hold categories.

    A number stays as it is. A category becomes an indicator `column=level` for each level but the
    first, which is the reference.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: list[str] = []
    levels: dict[str, list[str]] = {}

    @classmethod
    def fit(cls, table: pd.DataFrame, orders: Mapping[str, Sequence[str]], log: ProblemLog) -> Self:
        """Learn from the discovery patients. Levels come as in `orders`, then commonest first."""
        levels = {}
        for name, column in table.items():
            if column.nunique() == 1:
                log.error(
                    f"Column {name!r} is {quoted(column.dropna().astype('str'))} for every "
                    "discovery patient who has a value, so nothing can be learned from it.",
                    f"If a blank means no, {log.how('recode', {name: {'': 'no'}})}. Otherwise take "
                    "it out of `clinical_predictors`.",
                )
            if levels_of(column) is None:
                continue
            counts = column.dropna().sort_values().value_counts(sort=False)
            found = list(counts.sort_values(ascending=False, kind="stable").index)
            first = [level for level in orders.get(str(name), ()) if level in found]
            levels[str(name)] = list(dict.fromkeys(first + found))[: MAX_LEVELS + 1]
            if len(found) > MAX_LEVELS:
                log.error(
                    f"Column {name!r} has {len(found)} categories ({listed(found, 4)}); "
                    f"the limit for a predictor is {MAX_LEVELS}.",
                    "Merge them with `recode`, or take it out of `clinical_predictors`.",
                )
        return cls(columns=list(table.columns), levels=levels)

    def encode(
        self, table: pd.DataFrame, log: ProblemLog, confirmed: Collection[str] = ()
    ) -> pd.DataFrame:
        """The matrix. A category that discovery lacks is an error, or a gap where `confirmed`."""
        design = {}
        for name in self.columns:
            if name not in self.levels:
                design[name] = pd.to_numeric(table[name], errors="coerce")
                continue
            levels, given = self.levels[name], table[name].dropna().astype("str")
            keys = given.map(value_key)
            unseen = ~keys.isin([value_key(level) for level in levels])
            if unseen.any() and 0 < len(levels) <= MAX_LEVELS:
                _report_unseen(given[unseen], levels, name in confirmed, log)
            for level in levels[1:]:
                design[f"{name}={level}"] = (keys[~unseen] == value_key(level)).astype(float)
        return pd.DataFrame(design, index=table.index, dtype=float)


def _report_unseen(cells: pd.Series, levels: list[str], confirmed: bool, log: ProblemLog) -> None:
    problem = f"Column {cells.name!r} holds {quoted(cells)}, which no discovery patient has"
    if confirmed:
        log.caveat(f"{problem}; it is treated as unknown.", patients=cells.index)
        return
    column, first = cells.name, cells.iloc[0]
    log.error(
        f"{problem} ({listed(levels, MAX_LEVELS)}).",
        f"To say which of those it is, {log.how('recode', {column: {first: 'CATEGORY'}})}. "
        f"To treat it as unknown, {log.how('missing', {column: [first]})}.",
        cells.index,
    )
