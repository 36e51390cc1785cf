"""The part of a draft that names the images and their structures."""

import glob
import re
from pathlib import Path

from crlmrad.imaging.cases import find_cases, list_structures
from crlmrad.study.drafting.sources import LESION_WORDS, Source
from crlmrad.study.drafting.yaml_text import quote, quote_all
from crlmrad.study.structures import Structures

_LIVER = re.compile(r"(whole[ _]?)?(liver|fegato|foie|leber|lever|h[ií]gado|f[ií]gado|hepar)")


def describe_images(images: Path, shown_path: str) -> Source:
    found = list_structures(images)
    cases, problems = find_cases(images, Structures())
    ids = [case.patient for case in cases] + [p.patient for p in problems if p.patient]
    lines = [f"images: {quote(shown_path)}"]
    if found:
        liver = _patterns([name for name in found if _LIVER.fullmatch(name.casefold())])
        lesions = _patterns([name for name in found if LESION_WORDS.search(name.casefold())])
        lines += [
            "# Structures found, and in how many patients:",
            *(f"#   {quote(name)}: {count}" for name, count in found.most_common(100)),
            "structures:  # CHECK. Whole names, in any letter case; * stands for any text",
            f"  liver: {quote_all(liver)}",
            f"  lesions: {quote_all(lesions)}",
            "  # vessels: []  # taken out of the background",
        ]
    return Source(lines, list(dict.fromkeys(ids)))


def _patterns(names: list[str]) -> list[str]:
    """`GTV1` and `GTV2` as `GTV[0-9]*`. A bare `met*` would also take a metal clip."""
    patterns = (re.sub(r"(?<=\D)\d+$", "[0-9]*", glob.escape(name)) for name in sorted(names))
    return list({pattern.casefold(): pattern for pattern in patterns}.values())
