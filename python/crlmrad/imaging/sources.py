"""Which segments of which files are the liver, the lesions, the vessels and the study's own."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from crlmrad.errors import InputError
from crlmrad.imaging.names import is_anatomy, is_margin, listing, matches, matches_lesion
from crlmrad.imaging.remedies import setting
from crlmrad.imaging.segments import Outlines, Segment
from crlmrad.study.structures import Structures

# A structure has at most one of these roles. The study's own may repeat any of them.
EXCLUSIVE = ("liver", "lesions", "vessels")
NEEDED = ("lesions", "vessels")
EVERY_LABEL = ("*",)


@dataclass(frozen=True)
class Source:
    """A file with, for each role that it fills, patterns over its segment or label numbers.

    `assumed` are the roles whose labels the study did not give. `unused` are the segments that
    fill no role and might be lesions.
    """

    file: Outlines
    roles: dict[str, tuple[str, ...]]
    assumed: tuple[str, ...] = ()
    unused: tuple[int, ...] = ()

    @property
    def numbers(self) -> set[int] | None:
        """The segments in use, where the header tells."""
        if not self.file.segments:
            return None
        return {int(number) for numbers in self.roles.values() for number in numbers}

    @property
    def recipe(self) -> list[Any]:
        roles = {role: list(numbers) for role, numbers in self.roles.items()}
        return [self.file.recipe, roles, list(self.assumed), list(self.unused)]

    def roles_of(self, number: int) -> list[str]:
        """`*` stands for the labels that no other role asks for by number."""
        roles = [role for role, patterns in self.roles.items() if matches(str(number), patterns)]
        if any(role in EXCLUSIVE and self.roles[role] != EVERY_LABEL for role in roles):
            return [r for r in roles if r not in EXCLUSIVE or self.roles[r] != EVERY_LABEL]
        return roles


def named_source(file: Outlines, roles: Collection[str], structures: Structures) -> Source:
    """Which of `roles` the segments of `file` fill, going by their names."""
    segments = [s for s in file.segments if not matches(s.name, structures.ignore)]
    filled: dict[str, list[Segment]] = {}
    for role in roles:
        patterns, fits = structures.patterns[role], matches_lesion if role == "lesions" else matches
        filled[role] = [s for s in segments if fits(s.name, patterns)] or [
            s
            for s in segments
            if not any(matches(s.name, other) for other in structures.patterns.values())
            and any(fits(alias, patterns) for alias in s.aliases)
        ]
    for segment in segments:
        if len(both := [role for role in EXCLUSIVE if segment in filled.get(role, ())]) > 1:
            raise InputError(
                f"The structure '{segment.shown}' fits the patterns for {' and '.join(both)}. "
                f"Narrow them, as with {setting('lesions', 'NAME')}."
            )
    used = {segment.number for found in filled.values() for segment in found}
    return Source(
        file,
        {role: tuple(str(s.number) for s in found) for role, found in filled.items() if found},
        unused=tuple(s.number for s in segments if s.number not in used and not is_anatomy(s.name)),
    )


def label_map_source(
    file: Outlines, listed: Collection[str], sought: Collection[str], structures: Structures
) -> Source:
    """The roles of a file without names, which a table has `listed` for some of them.

    Roles that are only `sought` in it need a number. A file listed for both liver and lesions is
    taken to be numbered as LiTS's are, which is checked once the voxels are read.
    """
    usual = {"liver": ("1",), "lesions": ("2",)} if {"liver", "lesions"} <= set(listed) else {}
    given = {
        role: tuple(p for p in structures.patterns[role] if not re.search(r"[^\W\d]", p))
        for role in (*listed, *sought)
    }
    assumed = tuple(role for role in listed if not given[role])
    roles = given | {role: usual.get(role, () if usual else EVERY_LABEL) for role in assumed}
    return Source(file, {role: numbers for role, numbers in roles.items() if numbers}, assumed)


def refuse_unfilled(sources: Sequence[Source], structures: Structures) -> None:
    """Raise `InputError`, with the names that there are, if no structure fills a needed role."""
    patterns = structures.patterns
    needed = [role for role in NEEDED if role in patterns]
    unfilled = [role for role in needed if not any(role in source.roles for source in sources)]
    if not unfilled:
        return
    wanted = " or the ".join(f"{role} ({', '.join(patterns[role])})" for role in unfilled)
    margins = any(is_margin(s.name) for source in sources for s in source.file.segments)
    aside = ", and a margin counts only if named in full" * (margins and "lesions" in unfilled)
    lines = " and ".join(setting(role, "NAME") for role in unfilled)
    raise InputError(
        f"No structure is named as the {wanted}; the names are: {names_in(sources)}{aside}. "
        f"Give the name or label number with {lines}, or exclude the patient."
    )


def names_in(sources: Sequence[Source]) -> str:
    return listing(f"'{s.shown}'" for source in sources for s in source.file.segments) or "none"
