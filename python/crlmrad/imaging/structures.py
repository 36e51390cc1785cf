"""Which segments of which files are the liver, the lesions and the vessels."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Protocol

from crlmrad.errors import InputError
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.refusals import reading

Patterns = Mapping[str, Sequence[str]]
"""Patterns by role: `liver`, `lesions` and, if the study removes them, `vessels`."""


@dataclass(frozen=True)
class Segment:
    """A named structure. Patterns are matched against `name`; messages print `shown`."""

    number: int
    name: str
    shown: str


class Outlines(Protocol):
    """A file of masks: NIfTI, NRRD, DICOM SEG or RTSTRUCT."""

    @property
    def path(self) -> Path: ...

    @property
    def label(self) -> str:
        """What messages call the file."""

    @property
    def frame_of_reference(self) -> str: ...

    @property
    def segments(self) -> tuple[Segment, ...]:
        """The structures that the header names; none for a plain label map."""

    def check(self, grid: Grid, numbers: Collection[int] | None) -> None:
        """Refuse, at little cost, a file whose header shows that it does not fit `grid`."""

    def read(self, grid: Grid, numbers: Collection[int] | None) -> dict[int, Mask]:
        """The masks of the segments `numbers` (by default all) on `grid`."""


@dataclass(frozen=True)
class Source:
    """A file with, for each role it fills, patterns over its segment or label numbers.

    `assumed` marks patterns that the study did not give, which suit at most two labels.
    """

    file: Outlines
    roles: dict[str, tuple[str, ...]]
    assumed: bool = False

    @property
    def numbers(self) -> set[int] | None:
        """The segments in use, where the header tells."""
        if not self.file.segments:
            return None
        return {int(number) for numbers in self.roles.values() for number in numbers}

    def read(self, grid: Grid) -> list[tuple[str, str, Mask]]:
        """The role, printable name and mask of each structure in use."""
        with reading(self.file.label):
            masks = self.file.read(grid, self.numbers)
            if self.assumed and len(masks) > 2:
                raise InputError(
                    f"It holds the labels {listing(map(str, masks))}. "
                    "Give the numbers of the liver and the lesions under `structures`."
                )
        names = {segment.number: f"'{segment.shown}'" for segment in self.file.segments}
        if not names and len(masks) == 1:
            names = dict.fromkeys(masks, "the mask")
        return [
            (role, names.get(number, f"label {number}"), mask)
            for role, patterns in self.roles.items()
            for number, mask in masks.items()
            if matches(str(number), patterns)
        ]


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether the whole of `name` is one of `patterns`, or fits one as a glob, in any case."""
    name = name.strip().casefold()
    wanted = (pattern.strip().casefold() for pattern in patterns)
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in wanted)


def named_source(file: Outlines, patterns: Patterns) -> Source:
    """The roles that the segments of `file` fill, going by their names."""
    roles: dict[str, tuple[str, ...]] = {}
    for segment in file.segments:
        filled = [role for role in patterns if matches(segment.name, patterns[role])]
        if len({"liver", "lesions", "vessels"}.intersection(filled)) > 1:
            raise InputError(
                f"The structure '{segment.shown}' fits the patterns for {' and '.join(filled)}. "
                "Narrow the patterns under `structures`."
            )
        for role in filled:
            roles[role] = (*roles.get(role, ()), str(segment.number))
    return Source(file, roles)


def label_map_source(file: Outlines, patterns: Patterns) -> Source:
    """The roles of a file without names. Shared by liver and lesions, it is read as LiTS's are."""
    usual = {"liver": ("1",), "lesions": ("2",)} if len(patterns) > 1 else {}
    given = {
        role: tuple(pattern for pattern in wanted if not re.search(r"[^\W\d]", pattern))
        for role, wanted in patterns.items()
    }
    roles = {role: given[role] or usual.get(role, () if usual else ("*",)) for role in patterns}
    return Source(file, roles, assumed="liver" in patterns and not all(given.values()))


def refuse_unfilled(sources: Sequence[Source], patterns: Patterns) -> None:
    """Raise `InputError`, with the names that there are, if no structure fills some role."""
    unfilled = [role for role in patterns if not any(s.roles.get(role) for s in sources)]
    if unfilled:
        wanted = " or the ".join(f"{role} ({', '.join(patterns[role])})" for role in unfilled)
        found = listing(f"'{s.shown}'" for source in sources for s in source.file.segments)
        raise InputError(
            f"No structure is named as the {wanted}; the names are: {found or 'none'}. "
            "Add the right name or label number under `structures`, or exclude the patient."
        )


def listing(items: Iterable[str], most: int = 40) -> str:
    """The distinct `items` joined by commas, cut short after `most`."""
    distinct = list(dict.fromkeys(items))
    rest = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + rest
