"""New patients' outcomes, on which a frozen model is validated."""

from collections.abc import Iterable

import pandas as pd

from crlmrad.cohorts.competing import Deaths, followed_after_death
from crlmrad.cohorts.events import NAMES_NO_EVENT, PLAIN
from crlmrad.cohorts.hindsight import names_an_outcome
from crlmrad.cohorts.outcomes import read_outcomes, status_at
from crlmrad.messages import listed, quoted
from crlmrad.prediction.reading import Reading
from crlmrad.problem_log import ProblemLog
from crlmrad.study.endpoint import Endpoint
from crlmrad.tables.dates import read_dates
from crlmrad.tables.numbers import NumberFormat, is_gap, value_key


def recorded_endpoints(
    reading: Reading, cells: pd.DataFrame, log: ProblemLog
) -> dict[str, Endpoint]:
    """The model's endpoints that `cells` hold, with the columns and codes that fit them."""
    stated = reading.table.recorded(reading.endpoints)
    in_discovery = reading.discovery.recorded(reading.endpoints)
    recorded = {}
    for name in reading.endpoints:
        said = name in reading.table.endpoints
        forms = [stated[name]] if said else [stated[name], in_discovery[name]]
        if not (forms := [one for one in forms if set(one.columns) <= set(cells)]):
            continue
        recorded[name] = forms[0]
        if forms[0].event and not said and name not in reading.table.event_values:
            forms = [one for one in forms if one.event == forms[0].event]
            recorded[name] = _with_coding(name, forms, cells[forms[0].event], log)
    return recorded


def _with_coding(name: str, forms: list[Endpoint], cells: pd.Series, log: ProblemLog) -> Endpoint:
    """The study's coding, discovery's own or the usual one, if no two that fit disagree."""
    given = cells[~is_gap(cells)]
    keys = set(given.map(value_key))
    if not NAMES_NO_EVENT.search(str(cells.name).casefold()):
        forms = [*forms, forms[0].model_copy(update={"event_values": None})]
    fitting = []
    for form in forms:
        if form.event_values:
            events = keys & {value_key(value) for value in form.event_values}
        else:
            plain = keys - {value_key(value) for value in form.competing_values or ()}
            events = {key for key in plain if PLAIN[key]} if plain <= set(PLAIN) else set()
        if events:
            fitting.append((form, sorted(events)))
    if not fitting:
        return forms[0]
    (form, first), *others = fitting
    if rival := next((other for _, other in others if other != first), None):
        log.error(
            f"Column {cells.name!r} holds {quoted(given)}. The model's study did not code {name} "
            f"in the usual way, so the event could be {listed(first)} or {listed(rival)}.",
            f"To say which, {log.how('event_values', {name: first})}, or the other likewise.",
        )
    return form.model_copy(update=forms[0].model_dump(include={"time_unit"}))


def new_outcomes(
    reading: Reading,
    endpoints: dict[str, Endpoint],
    cells: pd.DataFrame,
    numbers: NumberFormat,
    log: ProblemLog,
) -> pd.DataFrame:
    """The model's endpoint as a cohort holds it: `_event`, `_time`, `_outcome`, `_competing`."""
    name = reading.endpoint
    dated = dict.fromkeys(column for one in endpoints.values() for column in one.date_columns)
    dates = read_dates(cells[list(dated)], reading.table.date_order, log)
    table = read_outcomes(endpoints, cells, dates, numbers, log)
    if reading.deaths is None:  # The model's risk takes no account of competing events.
        table = table.drop(columns=f"{name}_competing", errors="ignore")
    elif table[f"{name}_event"].notna().any():
        Deaths.of(name, endpoints, table).check_alike(reading.deaths, "discovery", name, log)
        table.update(followed_after_death(name, endpoints, table).rename(f"{name}_time"))
        table[f"{name}_competing"] = table[f"{name}_competing"].fillna(0)
    table[f"{name}_outcome"] = status_at(table, name, reading.horizon)
    return table.filter([f"{name}_{part}" for part in ("event", "time", "outcome", "competing")])


def report_no_outcomes(
    reading: Reading, cells: pd.DataFrame, unread: Iterable[str], log: ProblemLog
) -> None:
    """A table without outcomes is ordinary. One that holds them under other names is not."""
    needed = reading.table.recorded(reading.endpoints)[reading.endpoint].columns
    absent = [column for column in needed if column not in cells]
    alike = list(filter(names_an_outcome, unread))
    problem = f"The model was not validated: the table has no column {listed(absent)}."
    rename = log.how("columns", dict.fromkeys(absent, "ITS NAME"))
    if (alike or len(absent) < len(needed)) and not set(absent) & set(reading.table.confirmed):
        log.error(
            problem + f" It has {listed(alike)}." * bool(alike),
            f"To validate it, {rename}. For risks alone, {log.how('confirmed', absent)}.",
        )
    else:
        log.warn(problem, f"If it holds them under other names, {rename}.")
