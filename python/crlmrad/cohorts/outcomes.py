"""Events and times from a clinical table, and the label that the binary task takes from them."""

import numpy as np
import pandas as pd

from crlmrad.cohorts.events import read_events
from crlmrad.messages import quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.study.cohort import CohortSettings
from crlmrad.study.endpoint import Endpoint
from crlmrad.study.settings import Study
from crlmrad.tables.dates import read_dates
from crlmrad.tables.numbers import NumberFormat

DAYS_A_MONTH = 365.25 / 12
_MONTHS_A_UNIT = {"days": 1 / DAYS_A_MONTH, "months": 1.0, "years": 12.0}
_LONGEST_MONTHS = 600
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


def read_outcomes(
    study: Study,
    settings: CohortSettings,
    cells: pd.DataFrame,
    numbers: NumberFormat,
    log: ProblemLog,
) -> pd.DataFrame:
    """`<endpoint>_event`, `_time` and `_outcome`. An endpoint that lacks a column is all NaN."""
    endpoints = {
        name: endpoint
        for name, endpoint in study.endpoints.items()
        if all(column in cells for column in endpoint.columns)
    }
    dated = dict.fromkeys(c for endpoint in endpoints.values() for c in endpoint.date_columns)
    dates = read_dates(cells[list(dated)], settings.date_order, study.missing, log)
    parts = ("event", "time", "outcome")
    columns = [f"{name}_{part}" for name in study.endpoints for part in parts]
    table = pd.DataFrame(np.nan, index=cells.index, columns=columns)
    for name, endpoint in endpoints.items():
        if endpoint.event:
            values = settings.event_values.get(name, endpoint.event_values)
            kind = study.endpoint_kind(name)
            event = read_events(cells[endpoint.event], name, kind, values, study.missing, log)
        else:
            event = _events_from_dates(name, endpoint, cells, dates, log)
        time = table[f"{name}_time"]
        if endpoint.time:
            time = numbers.read(cells[endpoint.time], log) * _MONTHS_A_UNIT[endpoint.time_unit]
        elif endpoint.start_date:
            time = _months_between_dates(name, endpoint, event, dates, log)
        if endpoint.has_times:
            _check_times(name, event, time, log)
        table[f"{name}_event"] = event
        table[f"{name}_time"] = time.where(event.notna())
        follow_up = settings.min_follow_up if endpoint.has_times else None
        table[f"{name}_outcome"] = binary_outcome(event, time, endpoint.horizon, follow_up)
    _check_order(study, table, log)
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
    if endpoint.event_date:
        event_date = dates[endpoint.event_date]
        if (clash := (event == 0) & event_date.notna()).any():
            log.error(
                f"{endpoint.event!r} says no {name}, but {endpoint.event_date!r} has a date.",
                "Correct one of the two.",
                event.index[clash],
            )
        end = end.mask(event == 1, event_date)
    return (end - dates[endpoint.start_date]).dt.days / DAYS_A_MONTH


def _check_times(name: str, event: pd.Series, time: pd.Series, log: ProblemLog) -> None:
    if (time < 0).any():
        log.error(
            f"The time to {name} is negative.",
            "Correct the time or its dates; if it is a code for unknown, list it under `missing:`.",
            time.index[time < 0],
        )
    if time.max() > _LONGEST_MONTHS:
        log.warn(
            f"Times to {name} reach {time.max():,.0f} months.",
            "If they are days, add `time_unit: days` to the endpoint.",
        )
    if (untimed := event.notna() & time.isna()).any():
        log.warn(
            f"The time to {name} is unknown, so analyses that need it leave the patient out.",
            patients=time.index[untimed],
        )


def _check_order(study: Study, table: pd.DataFrame, log: ProblemLog) -> None:
    kinds = {name: study.endpoint_kind(name) for name in study.endpoints}
    for death in (name for name, kind in kinds.items() if kind == "death"):
        for other in (name for name, kind in kinds.items() if kind not in ("death", None)):
            late = table[f"{other}_time"] > table[f"{death}_time"] + _ROUNDING_MONTHS
            late &= (table[f"{death}_event"] == 1) & (table[f"{other}_event"] == 1)
            if late.any():
                log.error(
                    f"The event of {other} comes after death ({death}).",
                    "Correct the times, or exclude the patient.",
                    table.index[late],
                )
