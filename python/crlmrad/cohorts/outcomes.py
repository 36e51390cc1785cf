"""Events and times from a clinical table, and each patient's status at a horizon."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from crlmrad.cohorts.competing import can_compete, with_competing
from crlmrad.cohorts.events import read_events
from crlmrad.messages import quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.study.endpoint import DEATHS, Endpoint
from crlmrad.tables.numbers import NumberFormat

DAYS_A_MONTH = 365.25 / 12
MONTHS_A_UNIT = {"days": 1 / DAYS_A_MONTH, "months": 1.0, "years": 12.0}
HORIZONS = (6.0, 12.0, 24.0, 36.0, 60.0)
SHARE_AT_RISK = 0.25
LONGEST_MONTHS = 600
_ROUNDING_MONTHS = 0.5


def binary_outcome(
    event: pd.Series, time: pd.Series, horizon: float | None, min_follow_up: float | None
) -> pd.Series:
    """The event by `horizon` (without one, by last contact); NaN if follow-up ended too soon.

    An event on the horizon counts, and so does being free of it on that day.
    """
    outcome = event.copy()
    if horizon:
        outcome = outcome.mask((event == 1) & (time > horizon), 0.0).mask(time.isna())
    if needed := max(horizon or 0, min_follow_up or 0):
        outcome = outcome.mask((event == 0) & ~(time >= needed))
    return outcome


def status_at(table: pd.DataFrame, name: str, horizon: float | None) -> pd.Series:
    """The event of `name` by `horizon`: 0 after a competing event, NaN if censored earlier."""
    event, time = table[f"{name}_event"], table[f"{name}_time"]
    status = binary_outcome(event, time, horizon, None)
    if f"{name}_competing" in table:
        status = status.mask((table[f"{name}_competing"] == 1) & time.notna(), 0.0)
    return status


def default_horizon(time: pd.Series) -> float | None:
    """The longest usual horizon at which a quarter of the patients is still at risk.

    Where even the shortest is too long, it is the time that a quarter reach, to two digits.
    """
    known = np.sort(time.dropna().to_numpy())
    if not len(known):
        return None
    reached = known[-int(np.ceil(SHARE_AT_RISK * len(known)))]
    if usual := [months for months in HORIZONS if months <= reached]:
        return usual[-1]
    if reached <= 0:
        return None
    step = 10 ** (np.floor(np.log10(reached)) - 1)
    return float(f"{np.floor(reached / step) * step:.2g}")


def read_outcomes(
    endpoints: Mapping[str, Endpoint],
    cells: pd.DataFrame,
    dates: pd.DataFrame,
    numbers: NumberFormat,
    log: ProblemLog,
) -> pd.DataFrame:
    """Each endpoint's `_event`, `_time`, `_outcome` at its stated horizon and, where an event
    could compete with it, `_competing`. An endpoint that lacks a column is all NaN.
    """
    columns = [f"{name}_{part}" for name in endpoints for part in ("event", "time", "outcome")]
    table = pd.DataFrame(np.nan, index=cells.index, columns=columns)
    shown: dict[str, pd.Series | None] = {}
    for name, endpoint in endpoints.items():
        if not all(column in cells for column in endpoint.columns):
            continue
        if endpoint.event:
            event, shown[name] = read_events(cells[endpoint.event], name, endpoint, log)
        else:
            event = _events_from_dates(name, endpoint, cells, dates, log)
        time = table[f"{name}_time"]
        if endpoint.time:
            time = numbers.read(cells[endpoint.time], log) * MONTHS_A_UNIT[endpoint.time_unit]
        elif endpoint.start_date:
            time = _months_between_dates(name, endpoint, event, dates, log)
        if endpoint.has_times:
            _check_times(name, endpoint, event, time, numbers, log)
        table[f"{name}_event"] = event
        table[f"{name}_time"] = time.where(event.notna())
        table[f"{name}_outcome"] = binary_outcome(event, time, endpoint.horizon, None)
    _check_order(endpoints, table, log)
    for name, endpoint in endpoints.items():
        if can_compete(name, endpoint):
            table = with_competing(name, endpoints, table, shown.get(name))
    return table


def _events_from_dates(
    name: str, endpoint: Endpoint, cells: pd.DataFrame, dates: pd.DataFrame, log: ProblemLog
) -> pd.Series:
    """Without a column of events, having the event's date is having the event."""
    dated, text = dates[endpoint.event_date].notna(), cells[endpoint.event_date]
    if (
        doubtful := ~dated & text.str.contains(r"known|missing|\?|^-?9+(?:[.,]0+)?$", case=False)
    ).any():
        log.error(
            f"Column {text.name!r} holds {quoted(text[doubtful])}, which could mean no {name}, "
            "or one on an unknown day.",
            "Leave the cell blank if there was none, or name a column of events as `event`.",
            text.index[doubtful],
        )
    known = dated | dates[endpoint.last_contact_date].notna()
    if (blank := ~known & (cells[endpoint.last_contact_date] == "")).any():
        log.warn(
            f"Column {endpoint.last_contact_date!r} is blank, so {name} is unknown.",
            "Fill in the date of last contact.",
            text.index[blank],
        )
    return dated.astype(float).where(known)


def _months_between_dates(
    name: str, endpoint: Endpoint, event: pd.Series, dates: pd.DataFrame, log: ProblemLog
) -> pd.Series:
    end = dates[endpoint.last_contact_date]
    if endpoint.event_date is None and endpoint.kind_as(name) not in DEATHS:
        log.error(
            f"The endpoint {name} has no `event_date`, so events would be dated at last contact.",
            "Add `event_date: ITS COLUMN` to the endpoint. If follow-up ends at the event, write "
            f"`event_date: {endpoint.last_contact_date}`.",
        )
    elif endpoint.event_date not in (None, endpoint.last_contact_date):
        event_date = dates[endpoint.event_date]
        # The date of death stands also for those who died of another cause.
        of_death = endpoint.kind_as(name) in DEATHS and not endpoint.counts_every_death(name)
        if not of_death and (clash := (event == 0) & event_date.notna()).any():
            log.error(
                f"{endpoint.event!r} says no {name}, but {endpoint.event_date!r} has a date.",
                "Correct one of the two.",
                event.index[clash],
            )
        end = end.mask((event == 1) | event_date.notna(), event_date)
    return (end - dates[endpoint.start_date]).dt.days / DAYS_A_MONTH


def _check_times(
    name: str,
    endpoint: Endpoint,
    event: pd.Series,
    time: pd.Series,
    numbers: NumberFormat,
    log: ProblemLog,
) -> None:
    if (time < 0).any():
        log.error(
            f"The time to {name} is negative.",
            "Correct the time or its dates; if it is a code for unknown, list it under `missing:`.",
            time.index[time < 0],
        )
    column = endpoint.time or endpoint.last_contact_date
    if (long := time > LONGEST_MONTHS).any() and column not in numbers.confirmed:
        unit = "months" if endpoint.time_unit == "years" else "days"
        fix = f"If they are {unit}, {log.how('time_unit', unit)}." if endpoint.time else ""
        log.error(
            f"Times to {name}, from column {column!r}, reach {time.max():,.0f} months.",
            f"{fix or 'Correct the dates.'} If they are right, {log.how('confirmed', [column])}.",
            time.index[long],
        )
    if (untimed := event.notna() & time.isna()).any():
        log.warn(
            f"The time to {name} is unknown, so analyses that need it leave the patient out.",
            patients=time.index[untimed],
        )


def _check_order(endpoints: Mapping[str, Endpoint], table: pd.DataFrame, log: ProblemLog) -> None:
    kinds = {name: endpoint.kind_as(name) for name, endpoint in endpoints.items()}
    for death in (name for name, kind in kinds.items() if kind in DEATHS):
        for other in (name for name, kind in kinds.items() if kind not in (*DEATHS, None)):
            late = table[f"{other}_time"] > table[f"{death}_time"] + _ROUNDING_MONTHS
            late &= (table[f"{death}_event"] == 1) & (table[f"{other}_event"] == 1)
            if late.any():
                log.error(
                    f"The event of {other} comes after death ({death}).",
                    "Correct the times, or exclude the patient.",
                    table.index[late],
                )
