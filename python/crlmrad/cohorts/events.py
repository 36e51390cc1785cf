"""A column of patients' states as 1 (the event) and 0 (no event), and the deaths that it shows."""

import re

import pandas as pd

from crlmrad.messages import listed, quoted
from crlmrad.problem_log import ProblemLog
from crlmrad.study.endpoint import Endpoint, EndpointKind
from crlmrad.tables.numbers import is_gap, value_key

YES_NO = {
    **dict.fromkeys(["1", "yes", "y", "true", "si", "sì", "sí", "oui", "ja"], 1.0),
    **dict.fromkeys(["0", "no", "n", "false", "non", "nein"], 0.0),
    **dict.fromkeys(["vero", "verdadero", "vrai", "wahr"], 1.0),  # Spreadsheets translate TRUE.
    **dict.fromkeys(["falso", "faux", "falsch"], 0.0),
}  # fmt: skip
PLAIN = YES_NO | {"t": 1.0, "f": 0.0, "event": 1.0, "no event": 0.0, "censored": 0.0}
NAMES_NO_EVENT = re.compile(r"^(?!.*(status|event|dead|death)).*(surv|alive|censor|free)")
"""Matches the name of a column in which 1 may well stand for the absence of the event."""

State = tuple[float | None, float | None]
"""Whether the patient died, and whether the disease came back; None where a state does not say."""
_DIED, _OF = "(dead|died|death|deceased)", "(of|from|due to)"
_DISEASE = "(the )?(disease|cancer|tumou?r)"
_WITH_DISEASE = f"{_DIED} with {_DISEASE}|dwd"
_STATES: dict[str, State] = {
    f"{_DIED}|expired": (1, None),
    "alive|living": (0, None),
    "alive with (disease|recurrence)|awd": (0, 1),
    "(alive,? )?(with )?(no evidence of|without|free of|no) disease": (0, 0),
    "(alive,? )?(ned|disease free)|alive,? (without|no) recurrence": (0, 0),
    f"{_DIED} {_OF} {_DISEASE}|dod|(cancer|disease) (related )?death|{_WITH_DISEASE}": (1, 1),
    f"{_DIED}( {_OF}|,)? ((an)?other|unrelated) causes?|doo?c|(other|non ?cancer) death": (1, 0),
    f"{_DIED},? (ned|(without|no|no evidence of|free of) (disease|recurrence|relapse))": (1, 0),
    "recurrence|recurred|relapsed?|progression|progressed": (None, 1),
    "no (recurrence|relapse|progression)|recurrence free": (None, 0),
}


def state_of(key: str) -> State | None:
    """What a cell such as "Dead of disease" says, given as its `value_key`."""
    text = _spaced(key)
    return next((state for words, state in _STATES.items() if re.fullmatch(words, text)), None)


def _spaced(key: str) -> str:
    return " ".join(re.sub(r"[_()-]", " ", key).split())


def read_events(
    cells: pd.Series, name: str, endpoint: Endpoint, log: ProblemLog
) -> tuple[pd.Series, pd.Series | None]:
    """1, 0 or NaN for each patient; and who had a competing event, if the column can show one.

    What could be read in two ways is an error, never a guess.
    """
    given = cells[~is_gap(cells)]
    keys = given.map(value_key).astype("str")
    states = {key: state for key in keys.unique() if (state := state_of(key))}
    competing = {value_key(value) for value in endpoint.competing_values or ()}
    rest = given[~keys.isin(list(competing))]
    if endpoint.event_values:
        events = {value_key(value) for value in endpoint.event_values}
        meanings = _as_declared(rest, name, events, log)
        if both := events & competing:
            log.error(
                f"{listed(map(repr, sorted(both)))} is both the event of {name} and competes.",
                "List it under `event_values` or under `competing_values`.",
            )
    else:
        meanings = _as_usual(rest, name, endpoint, states, log)
    event = keys.map(meanings | dict.fromkeys(competing, 0.0)).astype(float).reindex(cells.index)
    if endpoint.competing_values is None:
        competing = {key for key, (died, _) in states.items() if died}
        if not _tells_both(states) and not (competing and endpoint.event_values):
            return event, None
    return event, keys.isin(list(competing)).reindex(cells.index, fill_value=False) & (event == 0)


def _as_declared(
    given: pd.Series, name: str, events: set[str], log: ProblemLog
) -> dict[str, float]:
    keys = given.map(value_key).astype("str")
    others = set(keys) - events
    # Beside other values for no event, 9, 88 and -1 are as likely to mean unknown.
    codes = r"-9+|99+|9|77+|88+|-1" if len(others) > 1 else r"-9+|99+"
    coded = keys.str.fullmatch(codes) & ~keys.isin(events)
    if coded.any():
        log.error(
            f"{quoted(given[coded])} in {given.name!r} looks like a code for an unknown value.",
            f"If it is, {log.how('missing', {given.name: list(keys[coded].unique())})}. If it "
            f"means no event, {log.how('recode', {given.name: {keys[coded].iloc[0]: 'no'}})}.",
            given.index[coded],
        )
    meanings = {key: float(key in events) for key in keys[~coded].unique()}
    others = set(meanings) - events
    if len(others) > 1 and not all(map(state_of, others)):
        log.caveat(
            f"In column {given.name!r}, all of {listed(map(repr, sorted(others)))} are read as "
            f"no event of {name}.",
            "Add any that is an event to `event_values`, any that is a death before it to "
            "`competing_values`, and any that means unknown to `missing`.",
        )
    return meanings


def _as_usual(
    given: pd.Series, name: str, endpoint: Endpoint, states: dict[str, State], log: ProblemLog
) -> dict[str, float]:
    keys, kind = given.map(value_key).astype("str"), endpoint.kind_as(name)
    remedy = (
        f"To say which values are the event, {log.how('event_values', {name: ['VALUE']})}. A death "
        "before the event goes under `competing_values`, and a code for unknown under `missing`."
    )
    if _tells_both(states):
        if kind == "death" and not endpoint.counts_every_death(name) and (1, 0) in states.values():
            kind = None
        if kind is None:
            remedy = (
                "Give the endpoint its `kind`: death, death_from_disease, recurrence or "
                f"recurrence_or_death. {remedy}"
            )
    elif kind != "death_from_disease":  # The column itself says what it records.
        kind = "death" if any(died is not None for died, _ in states.values()) else "recurrence"
    meanings = _meanings(set(keys), states, kind)
    if keys.isin(list(YES_NO)).any() and NAMES_NO_EVENT.search(str(given.name).casefold()):
        log.error(
            f"In a column called {given.name!r}, 1 or yes could mean {name} or its absence.",
            f"If 1 is the event, {log.how('event_values', {name: [1]})}; if 0 is, write [0].",
        )
    if (unread := ~keys.isin(list(meanings))).any():
        log.error(
            f"Column {given.name!r} holds {quoted(given)}, and it is not clear "
            f"what {quoted(given[unread])} means for {name}.",
            remedy,
            given.index[unread],
        )
        return meanings if unread.mean() < 0.1 else {}
    if _tells_both(states) and not endpoint.kind:
        log.warn(
            f"By its name, {name} is taken to be of `kind: {kind}`, so its events in "
            f"{given.name!r} are {quoted(given[keys.map(meanings) == 1]) or 'none'}.",
            "State the endpoint's `kind` to confirm or change this.",
        )
    return meanings


def _tells_both(states: dict[str, State]) -> bool:
    return all(any(state[part] is not None for state in states.values()) for part in (0, 1))


def _meanings(
    keys: set[str], states: dict[str, State], kind: EndpointKind | None
) -> dict[str, float]:
    meanings = {key: PLAIN[key] for key in keys if key in PLAIN}
    if set(meanings) - {"censored"} and any(died is not None for died, _ in states.values()):
        return {}  # "yes" beside "alive" could answer either question.
    for key, (died, disease) in states.items():
        if died == 0 and disease is None:
            disease = 0  # Beside "alive with disease", plain "alive" is without it.
        cause = None if re.fullmatch(_WITH_DISEASE, _spaced(key)) else disease
        events = {
            "death": died,
            "death_from_disease": cause if died else died,
            "recurrence": disease,
            "recurrence_or_death": 1 if 1 in (died, disease) else disease,
        }
        if kind and (event := events[kind]) is not None:
            meanings[key] = float(event)
    return meanings
