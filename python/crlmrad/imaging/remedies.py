"""The line of the study file, the flag and the argument that settle a doubt about images."""

import re
from collections.abc import Collection

from crlmrad.errors import InputError

LOOK = "Check the masks against the CT in a viewer"
SETTING = re.compile(r"`structures: \{(\w+): ([^`]*)\}`")
"""Finds the key and the value in what `setting` wrote."""

_IN_PYTHON = ("series", "trust")


def setting(key: str, value: str) -> str:
    """One key of `structures`, in each of the ways that a user can give it."""
    plain = re.fullmatch(r"\w+", value)
    flag = f"`--{key} {value}`" if plain else f"`--{key} '{value}'`"
    argument = f'; in Python `{key}="{value}"`' if key in _IN_PYTHON else ""
    written = value if plain else f'"{value}"'
    return f"`structures: {{{key}: {written}}}` ({flag}{argument})"


def doubt(cause: str, remedy: str, what: str, trust: Collection[str]) -> list[str]:
    """Refuse for `cause`, which is only a warning if the user vouches for `what`."""
    if what in trust:
        return [cause]
    raise InputError(f"{cause} {remedy}, or if you are sure, set {setting('trust', what)}.")
