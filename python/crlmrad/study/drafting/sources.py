"""What the drafts of both sources of features, images and tables, have in common."""

import re
from dataclasses import dataclass

LESION_WORDS = re.compile(r"tum[eo]u?r|lesion|l[äa]sion|gtv|metast|^mets?(?![a-z])|^mts")


@dataclass(frozen=True)
class Source:
    """Lines for the cohort's block, and the patient ids that were seen."""

    lines: list[str]
    ids: list[str]
