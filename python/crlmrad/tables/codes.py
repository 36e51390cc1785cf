"""Numbers such as -999, 9 and 88, which registries write for "unknown"."""

import numpy as np
import pandas as pd

from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog

_NINES = np.array([-999_999, -99_999, -9999, -999, 999, 9999, 99_999, 999_999], dtype=float)
_SHORT_NINES = np.array([-99, -9, 99], dtype=float)
_HIGH_CODES = {
    7,
    8,
    9,
    66,
    77,
    88,
    97,
    98,
    99,
    666,
    777,
    888,
    997,
    998,
    999,
    7777,
    8888,
    9998,
    9999,
}
_LOW_CODES = {-1, -2, -3, -7, -8, -9, -66, -77, -88, -98, -777, -888, -998}
_FEWEST_TO_JUDGE = 10


def undeclared_codes(values: np.ndarray, *, clinical: bool) -> np.ndarray:
    """Where a usual code for a gap stands apart from a column's other values.

    -999 is believed only among whole numbers that come near it, as minima in Hounsfield units do.
    999 is doubted only at over three times every other value, and in a feature not among counts.
    Shorter codes are looked for in clinical columns only.
    """
    codes = np.concatenate([_NINES, _SHORT_NINES]) if clinical else _NINES
    suspect = np.isin(values, codes)
    others = values[~suspect & np.isfinite(values)]
    if suspect.any() and len(others):
        whole = np.mean(others % 1 == 0) >= 0.2
        near_below = others.min() <= values / 2 if whole else np.zeros_like(suspect)
        low = (values < 0) & ~near_below & ((values != -9) | (others.min() >= 0))
        high = (values > 3 * others.max()) & (values > 0) & (clinical or not whole)
        suspect &= low | high
    if not clinical:
        return suspect
    rest = values[~suspect & np.isfinite(values)]
    return suspect | np.isin(values, _isolated(rest) if len(rest) >= _FEWEST_TO_JUDGE else [])


def is_code(value: float) -> bool:
    """Whether registries use this number for "unknown"."""
    return value in _HIGH_CODES or value in _LOW_CODES


def _isolated(values: np.ndarray) -> list[float]:
    """Short codes below all of a positive column's values, or well above the rest."""
    distinct, counts = np.unique(values, return_counts=True)
    negative = distinct[distinct < 0]
    # Two values alone, as -1 and 1 or 0 and 9 are, may be a yes and a no.
    coded = len(distinct) - len(negative) >= 2 and set(negative) <= _LOW_CODES
    # A scale that runs through zero, from -3 to 3, is no list of codes.
    found = list(negative) if coded and not {-1, -2} <= set(negative) else []
    top = len(distinct)
    while top > 2 and distinct[top - 1] in _HIGH_CODES:
        top -= 1
        code, below = distinct[top], distinct[top - 1]
        whole = not (distinct[:top] % 1).any()
        if code < 10:
            apart = whole and 9 in distinct[top:] and code - below >= 4
            clear = whole and 9 in distinct[top:] and code - below >= 2
        else:
            apart, clear = whole and code > 3 * below, code - below >= 0.08 * code
        # A true tail thins out; a code piles up beyond it.
        piled = clear and counts[top] >= 4 and counts[top] > 2 * counts[max(top - 3, 0) : top].min()
        if apart or piled:
            return found + list(distinct[top:])
    return found


def report_clinical_codes(
    column: str, codes: np.ndarray, patients: pd.Index, log: ProblemLog
) -> None:
    shown = [f"{code:.0f}" for code in np.unique(codes)]
    log.error(
        f"{listed(shown)} in {column!r} looks like a code for an unknown value.",
        f"If it is, {log.how('missing', {column: shown})}. If it was measured, "
        f"{log.how('confirmed', [column])}.",
        patients,
    )
