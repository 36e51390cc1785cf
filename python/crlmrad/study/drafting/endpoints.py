"""Every endpoint that a clinical table seems to hold, by its columns' names and values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from crlmrad.cohorts.cells import resolved
from crlmrad.cohorts.cohort import MIN_PER_CLASS
from crlmrad.cohorts.events import NAMES_NO_EVENT, PLAIN, state_of
from crlmrad.cohorts.hindsight import KNOWN_BEFORE
from crlmrad.cohorts.outcomes import LONGEST_MONTHS, default_horizon, read_outcomes
from crlmrad.problem_log import ProblemLog
from crlmrad.study.clinical_table import ClinicalTable
from crlmrad.study.drafting.columns import Column
from crlmrad.study.drafting.yaml_text import quote, quote_all
from crlmrad.study.endpoint import Endpoint, EndpointKind
from crlmrad.tables.dates import evident_order, read_dates
from crlmrad.tables.numbers import is_gap, value_key

# The first that a name matches decides: `vital_status_DFS` is no plain death.
_FAMILIES = {
    "dfs": r"\b(dfs|rfs|pfs|efs)\b|\bfree\b",
    "recurrence": r"recur|recid|relaps|progress|\bttr\b|\bttp\b",
    "dss": r"\b(dss|css)\b|(cancer|disease) (specific|death)|death (of|from) (cancer|disease)",
    "os": r"death|dead|died|deceas|vital|surv|alive|mortality|\bos\b|^status$",
}
_KINDS: dict[str, EndpointKind] = {
    "recurrence": "recurrence",
    "os": "death",
    "dfs": "recurrence_or_death",
    "dss": "death_from_disease",
}
_SHARES_TIME_WITH = {"recurrence": "dfs", "dfs": "recurrence", "dss": "os"}
_SITES = {
    "extrahepatic": r"extra ?hep",
    "liver": r"liver|hepatic",
    "lung": r"lung|pulmon",
    "local": r"\blocal|locoreg",
    "distant": r"distant",
    "peritoneal": r"periton",
}
_TIME_WORDS = r"month|day|year|time|surv|\b(os|dfs|rfs|pfs|efs|dss|css|ttr|ttp)\b"
_FOLLOW_UP = r"last|follow|contact|\bfu\b"


@dataclass(frozen=True)
class _Guess:
    """`keys` are lines of the endpoint's block; one without a value is for the user to fill in."""

    name: str
    kind: EndpointKind
    keys: dict[str, str | None]


def endpoint_lines(
    cells: pd.DataFrame, columns: Sequence[Column], codes: ClinicalTable
) -> tuple[list[str], list[str]]:
    """The lines under `endpoints:`, and the columns that they use."""
    lines: list[str] = []
    used: list[str | None] = []
    for guess in _guesses(cells, columns):
        block, events = _block(guess, cells, codes)
        if lines and events is not None and events < MIN_PER_CLASS:
            lines += [f"  # With {events} events, too few to model:"]
            lines += [f"  # {line[2:]}" for line in block]
        else:
            lines += block
            used += [value for value in guess.keys.values() if value in cells]
    blank = ["  outcome:", "    event:  # its column", "    time:  # optional, in months"]
    return lines or blank, list(filter(None, used))


def _family(column: Column) -> str | None:
    return next((family for family, words in _FAMILIES.items() if column.named(words)), None)


def _site(column: Column) -> str:
    return next((site for site, words in _SITES.items() if column.named(words)), "")


def _events(columns: Sequence[Column]) -> Iterator[tuple[str, Column]]:
    """Each column of events or of their dates, with its family. One of states may serve two."""
    later = [one for one in columns if not one.named(KNOWN_BEFORE.pattern)]
    for column in (one for one in later if one.kind == "categories"):
        states = [state_of(value) for value in column.values]
        if all(states):
            tells = [any(one and one[part] is not None for one in states) for part in (1, 0)]
            families = [
                name for name, told in zip(("recurrence", "os"), tells, strict=True) if told
            ]
            named = _family(column)
            for family in families if all(tells) or not named else [named]:
                yield family, column
        elif (named := _family(column)) and (
            len(column.values) == 2 or set(column.values) <= {"0", "1", "2"}
        ):
            yield named, column
    for column in (one for one in later if one.kind == "dates" and not one.named(_FOLLOW_UP)):
        if named := _family(column):
            yield named, column


def _guesses(cells: pd.DataFrame, columns: Sequence[Column]) -> list[_Guess]:
    guesses: dict[str, _Guess] = {}
    # A name with a number, as `death_90d` has, is a landmark and not the endpoint itself.
    for family, column in sorted(_events(columns), key=lambda found: found[1].named(r"\d")):
        name = "_".join(filter(None, [_site(column), family]))
        keys: dict[str, str | None] = {"event": column.name} if column.kind != "dates" else {}
        if name not in guesses:
            keys |= _times(family, column, cells, columns)
            if keys:
                guesses[name] = _Guess(name, _KINDS[family], keys)
        elif keys and column.name != guesses[name].keys.get("event"):
            name = re.sub(r"[\W_]+", "_", column.name.casefold()).strip("_")[:50]
            guesses.setdefault(name, _Guess(name, _KINDS[family], keys))
    leading = ["recurrence", "os"]
    return sorted(guesses.values(), key=lambda one: [*leading, one.name].index(one.name))


def _times(
    family: str, event: Column, cells: pd.DataFrame, columns: Sequence[Column]
) -> dict[str, str | None]:
    def first(kind: str, pattern: str = "", family: str | None = None) -> Column | None:
        fitting = (one for one in columns if one.kind == kind and one.named(pattern))
        if family:
            fitting = (c for c in fitting if _family(c) == family and _site(c) == _site(event))
        return next((one for one in fitting if not one.named(r"interval|\bage\b")), None)

    time = first("numbers", _TIME_WORDS, family)
    time = time or first("numbers", _TIME_WORDS, _SHARES_TIME_WITH.get(family, family))
    if family in {"os", "dss"}:
        time = time or first("numbers", r"follow ?up|\bfu\b")
    if (
        len({column.name for _, column in _events(columns)}) == 1
        and len(list(_events([event]))) == 1
    ):
        time = time or first("numbers", r"^(time|months|days|years)\b|follow ?up")
    if time and event.kind != "dates":
        longest = pd.to_numeric(cells[time.name], errors="coerce").quantile(0.9)
        unit = next((f"{unit}s" for unit in ("day", "year") if time.named(unit)), None)
        unit = unit or ("days" if longest > LONGEST_MONTHS else None)
        return {"time": time.name, "time_unit": unit} if unit else {"time": time.name}
    start, last = first("dates", r"surg|resect|operat|hepatect"), first("dates", _FOLLOW_UP)
    if not (start and last):
        return {}
    dates = [one for one in columns if one.kind == "dates" and one not in (start, last)]
    dated = next((c for c in dates if _family(c) == family and _site(c) == _site(event)), None)
    dated = dated or next((one for one in dates if _filled_with(cells, one, event)), None)
    needed = dated or family not in {"os", "dss"}
    own = {"event_date": dated.name if dated else None} if needed else {}
    return {"start_date": start.name, **own, "last_contact_date": last.name}


def _filled_with(cells: pd.DataFrame, date: Column, event: Column) -> bool:
    """Whether the patients who have the date are those who have the event."""
    happened = cells[event.name].map(value_key).map(PLAIN) == 1
    return bool(happened.any() and (happened != is_gap(cells[date.name])).mean() > 0.95)


def _block(
    guess: _Guess, cells: pd.DataFrame, codes: ClinicalTable
) -> tuple[list[str], int | None]:
    """The endpoint's lines, and how many events it has if its columns can be read."""
    lines = [f"  {guess.name}:"]
    for key, value in guess.keys.items():
        lines.append(f"    {key}: {quote(value)}" if value else f"    {key}:  # CHECK: its column")
    keys: dict[str, object] = {**guess.keys, "kind": guess.kind}
    if event := guess.keys.get("event"):
        values = set(cells[event][~is_gap(cells[event], codes.missing)].map(value_key))
        values -= set(codes.missing_by_column.get(event, ()))
        if values <= set(PLAIN) and NAMES_NO_EVENT.search(event.casefold()):
            noes = sorted(value for value in values if not PLAIN[value])
            sure = re.search("alive|free", event.casefold())
            keys |= {"event_values": noes} if sure and noes else {}
            lines.append(f"    {'# ' * (not sure)}event_values: {quote_all(noes)}  # CHECK")
        elif not all(value in PLAIN or state_of(value) for value in values):
            lines.append(f"    # event_values: []  # CHECK: which of {quote_all(sorted(values))}")
            lines += ["    # competing_values: []  # a death before it"] * (len(values) > 2)
    lines.append(f"    kind: {guess.kind}")
    endpoint, log = Endpoint.model_validate(keys), ProblemLog()
    used, numbers = resolved(cells[list(dict.fromkeys(endpoint.columns))], codes, log)
    dated = used[endpoint.date_columns]
    dates = read_dates(dated, evident_order(dated, log) or "day_first", log)
    table = read_outcomes({guess.name: endpoint}, used, dates, numbers, log)
    event_column = table[f"{guess.name}_event"]
    if horizon := default_horizon(table[f"{guess.name}_time"]):
        lines.append(f"    horizon: {horizon:g}  # months: the time that risks are for")
    return lines, int(event_column.sum()) if event_column.notna().any() else None
