"""A column of patients' states as 1 (the event) and 0 (no event)."""

import re
from collections.abc import Sequence

import pandas as pd

from crlmrad.messages import listed, quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.study.endpoint import EndpointKind
from crlmrad.tables.numbers import is_gap, value_key

YES_NO = {
    **dict.fromkeys(["1", "yes", "y", "true", "si", "sì", "sí", "oui", "ja"], 1.0),
    **dict.fromkeys(["0", "no", "n", "false", "non", "nein"], 0.0),
    **dict.fromkeys(["vero", "verdadero", "vrai", "wahr"], 1.0),  # Spreadsheets translate TRUE.
    **dict.fromkeys(["falso", "faux", "falsch"], 0.0),
}  # fmt: skip
_PLAIN = YES_NO | {"t": 1.0, "f": 0.0, "event": 1.0, "no event": 0.0, "censored": 0.0}
NAMES_NO_EVENT = re.compile(r"^(?!.*(status|event|dead|death)).*(surv|alive|censor|free)")
"""Matches the name of a column in which 1 may well stand for the absence of the event."""

# Whether a state means (the patient died, the disease came back); None where it does not say.
_STATES: dict[str, tuple[float | None, float | None]] = {
    r"dead|died|death|deceased|expired": (1, None),
    r"alive|living": (0, None),
    r"alive with (disease|recurrence)|awd": (0, 1),
    r"(alive,? )?(with )?(no evidence of|without|free of|no) disease": (0, 0),
    r"(alive,? )?(ned|disease free)": (0, 0),
    r"(dead|died|death) (of|from|with|due to) (the )?disease|dod": (1, 1),
    r"(dead|died|death) (of|from|due to) (an)?other causes?|doo?c": (1, 0),
    r"recurrence|recurred|relapsed?|progression|progressed": (None, 1),
    r"no (recurrence|relapse|progression)|recurrence free": (None, 0),
}


def read_events(
    cells: pd.Series,
    endpoint: str,
    kind: EndpointKind | None,
    event_values: Sequence[str] | None,
    missing: Sequence[str],
    log: ProblemLog,
) -> pd.Series:
    """1, 0 or NaN for each patient. What could be read in two ways is an error, never a guess."""
    given = cells[~is_gap(cells, missing)]
    keys = given.map(value_key)
    if event_values:
        meanings = _as_declared(given, {value_key(value) for value in event_values}, log)
    else:
        meanings = _as_usual(set(keys), kind)
        if keys.isin(list(YES_NO)).any() and NAMES_NO_EVENT.search(str(cells.name).casefold()):
            log.warn(
                f"1 or yes in column {cells.name!r} is read as the event of {endpoint}.",
                "Say which value is the event, as `event_values: [1]` or `event_values: [0]`.",
            )
        if (unread := ~keys.isin(list(meanings))).any():
            log.error(
                f"Column {cells.name!r} holds {quoted(given)}, and it is not clear "
                f"what {quoted(given[unread])} means for {endpoint}.",
                "List the values that are the event as the endpoint's `event_values: [...]`, "
                "and those that mean unknown under `missing:`.",
                given.index[unread],
            )
            meanings = meanings if unread.mean() < 0.1 else {}
    return keys.map(meanings).astype(float).reindex(cells.index)


def _as_declared(given: pd.Series, events: set[str], log: ProblemLog) -> dict[str, float]:
    keys = given.map(value_key)
    coded = keys.str.fullmatch(r"-9+|99+") & ~keys.isin(events)
    if coded.any():
        log.error(
            f"{quoted(given[coded])} in {given.name!r} looks like a code for an unknown value.",
            "List it under `missing:` in the study.",
            given.index[coded],
        )
    meanings = {key: float(key in events) for key in keys[~coded].unique()}
    if len(others := sorted(set(meanings) - events)) > 1:
        log.warn(
            f"In column {given.name!r}, all of {listed(map(repr, others))} are read as no event.",
            "Add any that is an event to `event_values`, and any that means unknown to `missing`.",
        )
    return meanings


def _as_usual(keys: set[str], kind: EndpointKind | None) -> dict[str, float]:
    states = {
        key: state
        for key in keys
        for pattern, state in _STATES.items()
        if re.fullmatch(pattern, re.sub(r"[_-]", " ", key))
    }
    tells_death = any(died is not None for died, _ in states.values())
    tells_disease = any(disease is not None for _, disease in states.values())
    if not (tells_death and tells_disease):
        kind = "death" if tells_death else "recurrence"  # The column itself says what it records.
    meanings = {key: _PLAIN[key] for key in keys if key in _PLAIN}
    if tells_death and meanings:
        return {}  # "yes" beside "alive" could answer either question.
    for key, (died, disease) in states.items():
        if died == 0 and disease is None:
            disease = 0  # Beside "alive with disease", plain "alive" is without it.
        either = 1 if 1 in (died, disease) else disease
        events = {"death": died, "recurrence": disease, "recurrence_or_death": either}
        if kind and (event := events[kind]) is not None:
            meanings[key] = float(event)
    return meanings
