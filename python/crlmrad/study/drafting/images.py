"""The part of a draft that names the images and their structures."""

import glob
import re
from collections import Counter
from pathlib import Path

from crlmrad.errors import InputError, Problem
from crlmrad.imaging.cases import Case, find_cases, list_structures
from crlmrad.imaging.names import is_lesion, is_margin
from crlmrad.imaging.refusals import reading
from crlmrad.imaging.remedies import SETTING
from crlmrad.study.drafting.sources import Source
from crlmrad.study.drafting.yaml_text import quote, quote_all
from crlmrad.study.structures import Structures

_LIVER = re.compile(r"(whole[ _]?)?(liver|fegato|foie|leber|lever|h[ií]gado|f[ií]gado|hepar)")
_PATIENTS_OPENED = 3


def describe_images(images: Path, shown_path: str) -> Source:
    found = list_structures(images)
    guessed = {
        "liver": _patterns([name for name in found if _LIVER.fullmatch(name.casefold())]),
        "lesions": _patterns([name for name in found if is_lesion(name)]),
    }
    known = Structures.model_validate({role: names for role, names in guessed.items() if names})
    cases, problems = find_cases(images, known)
    ids = [case.patient for case in cases] + [p.patient for p in problems if p.patient]
    lines, keys = [f"images: {quote(shown_path)}"], []
    if found:
        lines += [
            "# Structures found, and in how many patients:",
            *(f"#   {quote(name)}: {count}" for name, count in found.most_common(100)),
        ]
        keys += [f"{role}: {quote_all(x)}" for role, x in guessed.items() if x or role != "liver"]
        keys.append("# vessels: []  # taken out of the background")
        if margins := _patterns([name for name in found if is_margin(name)]):
            keys.append(f"ignore: {quote_all(margins)}  # margins, by their names")
    if cases and not any(case.has_liver for case in cases):
        keys.append(
            "# liver: []  # none found: name it, use `segment_liver`, or study lesions alone"
        )
    keys += _labels(cases) + _settling(problems)
    if keys:
        lines.append("structures:  # CHECK. Whole names, in any letter case; * stands for any text")
    return Source(lines + [f"  {key}" for key in keys], list(dict.fromkeys(ids)))


def _patterns(names: list[str]) -> list[str]:
    """`GTV1` and `GTV2` as `GTV[0-9]*`. A bare `met*` would also take a metal clip."""
    patterns = (re.sub(r"(?<=\D)\d+$", "[0-9]*", glob.escape(name)) for name in sorted(names))
    return list({pattern.casefold(): pattern for pattern in patterns}.values())


def _labels(cases: list[Case]) -> list[str]:
    """The labels of the first patients' label maps, which no header names."""
    lines, roles = [], set()
    for case in cases[:_PATIENTS_OPENED]:
        grid = case.scan.grid
        for source in (source for source in case.sources if not source.file.segments):
            try:
                with reading(source.file.label):
                    masks = source.file.read(grid, None).masks
            except InputError:
                continue  # Extraction reports it.
            if len(masks) > 1:
                roles |= set(source.assumed)
                held = (f"{n} ({m.mask.count * grid.voxel_ml:,.1f} ml)" for n, m in masks.items())
                lines.append(f"# Labels in {quote(source.file.label)}: {', '.join(held)}")
    hints = {
        "liver": "# liver: [1]  # its label",
        "lesions": '# lesions: [2]  # their labels; "*" if each lesion has its own',
    }
    return lines + [hint for role, hint in hints.items() if role in roles]


def _settling(problems: list[Problem]) -> list[str]:
    """The lines that would keep patients in. Only the user can vouch, so they are comments."""
    counts: Counter[str] = Counter()
    causes: dict[str, str] = {}
    for problem in problems:
        if problem.severity == "excluded" and (asked := SETTING.search(problem.remedy)):
            line = f"{asked[1]}: {asked[2]}"
            counts[line] += 1
            causes.setdefault(line, " ".join(problem.problem.split())[:300])
    return [
        f"# {line}  # patients left out: {n}. {quote(causes[line])}" for line, n in counts.items()
    ]
