"""Features' names: those of known tools, what R makes of them, and how two tables are matched."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

import pandas as pd

from crlmrad.tables.text import folded

RADIOMIC = re.compile(
    r"""
    # PyRadiomics, Slicer and CERR; and the texture matrices, which most tools name alike.
    (?i: [_.]shape(2d)?[_.] | (^|[_.])firstorder[_.] ) | ^shape_[A-Z]
    | (?i: (?<![a-z]) (gl(c|rl|sz|zl|dz)m | n?g[lt]dm | ibsi[\W_]) )
    # LIFEx.
    | (^|_) (CONVENTIONAL|DISCRETIZED|HISTO|SHAPE|MORPHOLOGICAL|INTENSITY.?(BASED|HISTOGRAM)) [\W_]
    # The IBSI's tags, as MIRP writes them. `ih_recurrence` and `loc_relapse` are not among them.
    | (^|_) (
        morph_(vol|area|av|com|sph|asph|diam|pca|integ|moran|geary) | loc_peak
        | (stat|ih)_(mean|var|skew|kurt|med|min|max|p\d0|mode|iqr|range|r?mad|q?co[vd]|rms)
        | (stat|ih)_(energy|entropy|uniformity) | ivh_([vi]\d|diff|auc)
        | cm_(joint|diff|sum|energy|contrast|dissim|inv|corr|auto|clust|info)
        | (rlm|szm|dzm|ngt|ngl)_
    )""",
    re.VERBOSE,
)
"""Finds the mark of a known tool's feature in a column's name."""

DIAGNOSTICS = re.compile(
    r"diagnostics|general.?info|^(image|mask|label.?(channel)?|reader|index)$", re.IGNORECASE
)
"""What PyRadiomics writes beside its features."""

TOOL_SETTINGS = re.compile(
    r"""
    _(INFO|PARAMS|CHECK)_ | (?i: ^(info|params|check)[\W_] | time.?position | z.?location )  # LIFEx
    | (?i: ^(image|img.data)[\W_] )  # MIRP
    | (?i: InterpReseg$ | numVox(els)?Orig$ ) | (^|_)diag_(n_voxel|m(ean|ax|in)_int)  # CERR
    """,
    re.VERBOSE,
)
"""What other tools write beside their features: dates, settings and checks."""

_VOLUMES = [
    re.compile(rf"(?P<prefix>.*?){name}([\W_]*(IBSI[\W_]*\w{{4}}|ml|[mc]m3))*[\W_]*", re.IGNORECASE)
    for name in (
        *(rf"original[\W_]shape[\W_]{kind}[\W_]?Volume" for kind in ("Mesh", "Voxel", "")),
        r"(?<![a-z])(MORPHOLOGICAL|morph|SHAPE)[\W_]Volume",
        r"(?<![a-z])(MORPHOLOGICAL[\W_]ApproximateVolume|morph_vol_approx)",
    )
]


def unmangled(name: str) -> str:
    """`wavelet.HHH_glcm_Idm`, as R's `read.csv` spells it, back to `wavelet-HHH_glcm_Idm`."""
    return re.sub(r"^(wavelet|log|lbp)[^_]*(?=_)", lambda image: image[0].replace(".", "-"), name)


def matches(name: str, patterns: Sequence[str]) -> bool:
    """Whether a pattern is `name` itself, brackets and all, or fits it by its wildcards."""
    name = name.casefold()
    return any(name == one.casefold() or fnmatchcase(name, one.casefold()) for one in patterns)


def _as_r_reads(name: str) -> str:
    return re.sub(
        r"^(?=[\d_]|\.\d)", "X", re.sub(r"[^\w.]", ".", re.sub(r"^(?=[^\w.])", "X", name))
    )


def _loosely(name: str) -> str:
    """Without case or separators, but for those that are a minus sign or stand between digits."""

    def kept(run: re.Match[str]) -> str:
        before, after = run.string[: run.start()][-1:], run.string[run.end() :][:1]
        if not after:
            return "-" * ("-" in run[0])
        if after.isdigit() and run[0][-1] in "-." and (len(run[0]) > 1 or not before):
            return "-"
        return "_" * (before.isdigit() and after.isdigit())

    return re.sub(r"[\s_.\-]+", kept, folded(name))


def match_names(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """For each of `ours` that has one, its counterpart among `theirs`.

    A name that R or a typist has changed is matched only if no other could be meant.
    """
    left, right = list(dict.fromkeys(ours)), dict.fromkeys(theirs)
    pairs = {name: name for name in left if name in right}
    keys: tuple[tuple[Callable[[str], str], Callable[[str], str]], ...] = (
        (_as_r_reads, str),
        (str, _as_r_reads),
        (_loosely, _loosely),
    )
    for our_key, their_key in keys:
        if len(pairs) == len(left):
            break
        own, other = {name: our_key(name) for name in left}, list(map(their_key, right))
        counts = Counter(own.values()) | Counter(other)
        taken = set(pairs.values())
        free = {key: name for key, name in zip(other, right, strict=True) if name not in taken}
        for name, key in own.items():
            if name not in pairs and counts[key] == 1 and key in free:
                pairs[name] = free[key]
    return pairs


def find_name(name: str, among: Iterable[str]) -> str | None:
    return match_names([name], among).get(name)


def volume_feature(names: pd.Index) -> str | None:
    """The feature that is the lesion's volume. Of several regions' volumes, none is chosen."""
    volumes = [name for name in names if "vol" in name.casefold()]
    for pattern in _VOLUMES:
        found = {one["prefix"]: one[0] for one in map(pattern.fullmatch, volumes[::-1]) if one}
        if "" in found or len(found) == 1:
            return found.get("") or found.popitem()[1]
    return None


def select_features(features: pd.DataFrame, names: Iterable[str]) -> tuple[pd.DataFrame, list[str]]:
    """The columns `names`, in that order and spelling; and those of `names` that are absent."""
    names = list(names)
    pairs = match_names(names, features.columns)
    found = [name for name in names if name in pairs]
    selected = features[[pairs[name] for name in found]].set_axis(found, axis=1)
    return selected, [name for name in names if name not in pairs]
