"""What the names of structures say."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

_MARGIN = re.compile(
    r"\+\s*\d|(?<![a-z])(?:[pci]tv|peri.?tum|(?:margin|ring|rim|shell|dilated|expanded)(?![a-z]))"
)
_LESION = re.compile(r"tum[eo]u?r|lesion|l[äa]sion|gtv|metast|nodul|^mets?(?![a-z])|^mts")
_ANATOMY = re.compile(
    r"(?:[\W\d_]|liver|remnant|future|flr|hepatic|portal|splenic|veins?|vessels?|arter(?:y|ies)"
    r"|ivc|inferior|vena|cava|aorta|gall|bladder|spleen|kidneys?|lungs?|heart|stomach|spinal|cord"
    r"|left|right|and|body|external|skin|couch)++"
)


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether the whole of `name` is one of `patterns`, or fits one as a glob, in any case."""
    name = name.strip().casefold()
    wanted = (pattern.strip().casefold() for pattern in patterns)
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in wanted)


def is_margin(name: str) -> bool:
    """Whether `name`, as `GTV1+5mm` or `PTV`, is that of a margin drawn around a lesion."""
    return bool(_MARGIN.search(name.casefold()))


def matches_lesion(name: str, patterns: Iterable[str]) -> bool:
    """As `matches`, but a margin fits only a pattern that asks for one."""
    return matches(name, filter(is_margin, patterns) if is_margin(name) else patterns)


def is_lesion(name: str) -> bool:
    return bool(_LESION.search(name.casefold())) and not is_margin(name)


def is_anatomy(name: str) -> bool:
    """Whether `name` is plainly that of normal anatomy, and so cannot be a lesion's."""
    name = name.casefold()
    # `Liver 2` may be the second lesion in the liver.
    return bool(_ANATOMY.fullmatch(name) and re.search("[a-z]", name.replace("liver", "")))


def listing(items: Iterable[str], most: int = 40) -> str:
    """The distinct `items` joined by commas, cut short after `most`."""
    distinct = list(dict.fromkeys(items))
    rest = f" and {len(distinct) - most} more" if len(distinct) > most else ""
    return ", ".join(distinct[:most]) + rest
