"""Deaths that end follow-up before the event, and so compete with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from crlmrad.problem_log import ProblemLog
from crlmrad.study.endpoint import DEATHS, Endpoint

# Two columns may round one day differently: to whole months in one, to days in the other.
_SAME_DAY_MONTHS = 1.0


def death_endpoints(name: str, endpoints: Mapping[str, Endpoint]) -> list[str]:
    """The other endpoints whose deaths can compete with the event of `name`."""
    if not can_compete(name, endpoints[name]):
        return []
    return [
        other
        for other, endpoint in endpoints.items()
        if other != name and endpoint.has_times and endpoint.kind_as(other) in DEATHS
    ]


def can_compete(name: str, endpoint: Endpoint) -> bool:
    """Nothing but what the study declares competes with death from any cause."""
    fatal = endpoint.counts_every_death(name) and not endpoint.competing_values
    return endpoint.has_times and endpoint.competing and not fatal


def death_times(name: str, endpoints: Mapping[str, Endpoint], table: pd.DataFrame) -> pd.Series:
    """When each patient died, by the study's other endpoints; NaN if not known to have."""
    times = {
        other: table[f"{other}_time"].where(table[f"{other}_event"] == 1)
        for other in death_endpoints(name, endpoints)
    }
    return pd.DataFrame(times, index=table.index, dtype=float).min(axis=1)


def with_competing(
    name: str, endpoints: Mapping[str, Endpoint], table: pd.DataFrame, shown: pd.Series | None
) -> pd.DataFrame:
    """`table` with `<name>_competing`, all NaN if nothing in it could show such an event.

    `shown` marks those whose own state is a competing event. A death competes only if follow-up
    for the event reaches it: in an unobserved gap, the event could have come first.
    """
    event, time = table[f"{name}_event"], table[f"{name}_time"]
    competing = pd.Series(np.nan, index=table.index)
    deaths = [table[f"{other}_event"].notna().any() for other in death_endpoints(name, endpoints)]
    if shown is not None or any(deaths):
        died = death_times(name, endpoints, table)
        competes = time >= died - _SAME_DAY_MONTHS
        if shown is not None:
            competes |= shown & (died.isna() | (endpoints[name].competing_values is not None))
        competing = (competes & (event == 0)).astype(float).where(event.notna())
    table = table.copy()
    table.insert(list(table).index(f"{name}_outcome") + 1, f"{name}_competing", competing)
    return table


def followed_after_death(
    name: str, endpoints: Mapping[str, Endpoint], table: pd.DataFrame
) -> pd.Series:
    """The time of death of those whose follow-up for `name` runs on past it."""
    died = death_times(name, endpoints, table)
    return died[
        (table[f"{name}_competing"] == 1) & (table[f"{name}_time"] > died + _SAME_DAY_MONTHS)
    ]


@dataclass(frozen=True)
class Deaths:
    """Of a cohort's deaths without the event: how many compete, and how many are censored."""

    recorded: bool
    competing: int
    unreached: int

    @classmethod
    def of(cls, name: str, endpoints: Mapping[str, Endpoint], table: pd.DataFrame) -> Self:
        competing = table[f"{name}_competing"]
        dead = death_times(name, endpoints, table).notna() & (table[f"{name}_event"] == 0)
        unreached = dead & (competing == 0) & table[f"{name}_time"].notna()
        return cls(bool(competing.notna().any()), int(competing.sum()), int(unreached.sum()))

    def check_alike(self, other: Deaths, whose: str, name: str, log: ProblemLog) -> None:
        """Stop if deaths compete in `other` and would be censored here, which inflates the risk."""
        way_out = (
            ""
            if log.flag
            else (
                f" To censor them in every cohort, add `competing: false` to the endpoint {name}."
            )
        )
        counts = [[one.competing, one.unreached] for one in (self, other)]
        if other.competing and not self.recorded:
            log.error(
                f"In {whose}, {other.competing} deaths before {name} compete with it, and this "
                "table does not show who died first.",
                f"Give the columns of death, or {log.how('competing_values', {name: ['VALUE']})} "
                f"(with [] if nobody did).{way_out}",
            )
        elif other._reach() - self._reach() > 0.5 and fisher_exact(counts).pvalue < 0.01:
            log.error(
                f"In {whose}, follow-up for {name} runs until death, which competes with it. Here "
                f"it ends earlier for {self.unreached} of {sum(counts[0])} who died without it.",
                f"Give those patients their time of death as the time to {name}.{way_out}",
            )

    def _reach(self) -> float:
        deaths = self.competing + self.unreached
        return self.competing / deaths if deaths else np.nan
