"""One self-contained page on which to review every patient's regions."""

import base64
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import resources
from typing import Any

import jinja2
import pandas as pd

from crlmrad.errors import Problem


@dataclass(frozen=True)
class _Card:
    cohort: str
    patient: str
    facts: dict[str, Any]
    notes: list[str]
    left_out: bool
    picture: str


def gallery_html(
    regions: pd.DataFrame,
    overlays: Mapping[tuple[str, str], bytes],
    problems: Iterable[Problem],
    synthetic: bool,
) -> str:
    """The page for the rows of `regions.csv`, doubtful patients first, the most doubtful on top.

    Patients who have a problem but no regions are listed without a picture.
    """
    problems_of: dict[tuple[str, str], list[Problem]] = {}
    for problem in problems:
        if problem.patient:
            problems_of.setdefault((problem.cohort, problem.patient), []).append(problem)
    cards = []
    for row in regions.to_dict("records"):
        key = (str(row.get("cohort", "")), str(row["patient"]))
        cards.append(_card(key, row, problems_of.pop(key, []), overlays.get(key)))
    cards.sort(key=lambda card: (-len(card.notes), not card.left_out))
    unread = [p for found in problems_of.values() for p in found if p.severity != "warning"]
    template = resources.files(__package__).joinpath("gallery.html.jinja").read_text("utf-8")
    return jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        doubtful=[card for card in cards if card.notes],
        ordinary=[card for card in cards if not card.notes],
        unread=unread,
        unread_patients=len({(problem.cohort, problem.patient) for problem in unread}),
        synthetic=synthetic,
        with_liver=any("liver_drawn_by" in card.facts for card in cards),
    )


def _card(
    key: tuple[str, str], row: dict[Any, Any], problems: list[Problem], overlay: bytes | None
) -> _Card:
    facts = {name: value for name, value in row.items() if not pd.isna(value) and value != ""}
    notes = list(dict.fromkeys(problem.problem for problem in problems))
    # The row's own warnings are usually among the problems too.
    rest = str(facts.get("warnings", ""))
    for note in notes:
        rest = rest.replace(note, "")
    if rest := rest.strip("; |"):
        notes.append(rest)
    left_out = any(problem.severity != "warning" for problem in problems)
    return _Card(*key, facts, notes, left_out, base64.b64encode(overlay or b"").decode("ascii"))
