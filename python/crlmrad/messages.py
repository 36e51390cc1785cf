"""Users' names and values, put into a message."""

import json
import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def listed(items: Iterable[object], most: int = 8) -> str:
    names = [str(item)[:80] for item in items]
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def quoted(cells: pd.Series) -> str:
    """The distinct values among `cells`, for a message."""
    return listed(repr(cell[:60]) for cell in cells.unique())


def suggestion(name: str, known: list[str]) -> str:
    """A sentence offering the name in `known` nearest to `name`, or else the first few."""
    by_folded = {other.casefold(): other for other in known}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Known here: {', '.join(known[:30])}{', ...' if len(known) > 30 else ''}."


def flow_yaml(value: object) -> str:
    """Lists, mappings and text as one line of a study file, quoted only where YAML needs it."""
    if isinstance(value, dict):
        pairs = (f"{flow_yaml(key)}: {flow_yaml(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow_yaml, value))}]"
    text = str(value)
    plain = re.fullmatch(r"-?\w([\w .-]*\w)?", text) and text.casefold() != "null"
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())
