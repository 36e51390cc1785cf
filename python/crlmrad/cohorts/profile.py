"""A cohort in aggregate: enough to compare another with it, and no patient's row."""

from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict


class _Summary(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Spread(_Summary):
    """A column of numbers: its 1st, 25th, 50th, 75th and 99th percentiles.

    `levels` are its values, if it holds no more than two.
    """

    n: int
    low: float
    q1: float
    median: float
    q3: float
    high: float
    whole: bool
    levels: list[float] = []

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        values = column.dropna()
        low, q1, median, q3, high = values.quantile([0.01, 0.25, 0.5, 0.75, 0.99])
        levels = sorted(values.unique()) if values.nunique() <= 2 else []
        whole = not (values % 1).any()
        return cls(
            n=len(values),
            low=low,
            q1=q1,
            median=median,
            q3=q3,
            high=high,
            whole=whole,
            levels=levels,
        )


class Course(_Summary):
    """An endpoint's events, and the median and sum of its times in months.

    `later` is the chance that a patient with the event has a longer time than one without.
    """

    n: int
    events: int
    median: float | None = None
    months: float | None = None
    later: float | None = None

    @property
    def rate(self) -> float:
        return self.events / self.n

    @classmethod
    def of(cls, event: pd.Series, time: pd.Series) -> Self:
        timed = time.notna() & event.notna()
        if not timed.any():
            return cls(n=event.count(), events=int(event.sum()))
        event, time = event[timed], time[timed]
        events, others = int(event.sum()), int((event == 0).sum())
        wins = time.rank()[event == 1].sum() - events * (events + 1) / 2
        later = wins / (events * others) if events and others else None
        return cls(
            n=len(event), events=events, median=time.median(), months=time.sum(), later=later
        )


class Profile(_Summary):
    """Clinical columns and endpoints by name, and each feature's 5th and 95th percentiles.

    `blank` lists, for each feature set, the features that none of `n` patients has.
    """

    n: int = 0
    blank: dict[str, list[str]] = {}
    columns: dict[str, Spread] = {}
    endpoints: dict[str, Course] = {}
    features: dict[str, dict[str, tuple[float, float]]] = {}

    @classmethod
    def of(
        cls,
        measured: pd.DataFrame,
        outcomes: pd.DataFrame | None,
        endpoints: Iterable[str],
        features: Mapping[str, pd.DataFrame],
    ) -> Self:
        """`outcomes` has each endpoint's `_event` and `_time`. What has no value is left out."""
        numbers = measured.select_dtypes("number").dropna(axis=1, how="all")
        return cls(
            n=max(map(len, [measured, *features.values()])),
            blank={name: list(one.columns[one.isna().all()]) for name, one in features.items()},
            columns={str(name): Spread.of(column) for name, column in numbers.items()},
            endpoints={
                name: Course.of(outcomes[f"{name}_event"], outcomes[f"{name}_time"])
                for name in endpoints
                if outcomes is not None and outcomes[f"{name}_event"].notna().any()
            },
            features={name: _ranges(table) for name, table in features.items()},
        )


FEWEST_FOR_A_RANGE = 10


def _ranges(table: pd.DataFrame) -> dict[str, tuple[float, float]]:
    if len(table) < FEWEST_FOR_A_RANGE:
        return {}
    ordered = np.sort(table.to_numpy(dtype=float), axis=0)  # Gaps come last.
    counts = (~np.isnan(ordered)).sum(axis=0)
    trimmed = np.ceil(0.05 * counts).astype(int).clip(max=len(table) - 1)
    at = np.arange(table.shape[1])
    lows, highs = ordered[trimmed, at], ordered[counts - 1 - trimmed, at]
    return {
        str(name): (float(f"{low:.6g}"), float(f"{high:.6g}"))
        for name, low, high, count in zip(table.columns, lows, highs, counts, strict=True)
        if count >= FEWEST_FOR_A_RANGE and np.isfinite([low, high]).all()
    }
