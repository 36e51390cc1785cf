"""Every feature set, declared once. The study file, the models and the report read this list."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from crlmrad.features.ratio import ratio

# What can be measured on any patient's images. A study's own structures come on top.
REGIONS = ("lmax", "background", "rim", "lesions", "burden")
IN_THE_LIVER = ("background", "rim")
# Inputs of the models and files of `crlmrad extract`, whose names a study's own set cannot take.
RESERVED = (
    *("clinical", "size", "extent", "score", "liver", "vessels"),
    *("features", "regions", "problems", "each_lesion", "total_lesion"),
)


def _itself(table: pd.DataFrame) -> pd.DataFrame:
    return table


@dataclass(frozen=True)
class FeatureSet:
    """One value of the results' `feature_set` column.

    `build` takes the table of each of `regions`, with the same patients, and gives the set's own.
    A `default` set is used, where the inputs allow it, by a study that names none. The Methods
    print `definition`, whose fields `extraction.record` fills with the constants in force.
    """

    name: str
    label: str
    regions: tuple[str, ...]
    build: Callable[..., pd.DataFrame] = _itself
    default: bool = False
    definition: str = ""


_BACKGROUND = (
    "the liver, less {removed}, kept where a voxel's centre lies more than {margin_mm:g} mm from "
    "every voxel outside it"
)
FEATURE_SETS = {
    one.name: one
    for one in (
        FeatureSet(
            "lmax",
            "L-MAX",
            ("lmax",),
            default=True,
            definition="L-MAX is the lesion of largest volume, a lesion being a 26-connected part "
            "of an outline.",
        ),
        FeatureSet(
            "ratio",
            "RATIO",
            ("lmax", "background"),
            ratio,
            default=True,
            definition="RATIO is each feature of the largest lesion divided by the same feature "
            f"of the background liver (L-BKG): {_BACKGROUND}.",
        ),
        FeatureSet(
            "lesions",
            "LESIONS",
            ("lesions",),
            definition="LESIONS is each feature averaged over all lesions of at least "
            "{min_lesion_voxels} voxels, weighted by their volumes.",
        ),
        FeatureSet(
            "rim",
            "RIM",
            ("rim",),
            definition="RIM is the liver within {rim_mm:g} mm of the largest lesion, between voxel "
            "centres, less {removed}.",
        ),
        FeatureSet(
            "background",
            "L-BKG",
            ("background",),
            definition=f"L-BKG is the background liver: {_BACKGROUND}.",
        ),
        FeatureSet(
            "burden",
            "BURDEN",
            ("burden",),
            definition="BURDEN is the number of lesions, their total volume, {share}the largest "
            "three-dimensional diameter, the tumour burden score (the square root of the summed "
            "squares of that diameter in cm and the number), the widest distance between lesion "
            "centres, and the range of the lesions' mean attenuation.",
        ),
    )
}


def with_sets(regions: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """The regions' tables, and every feature set that they allow."""
    return dict(regions) | {
        one.name: one.build(*(regions[region] for region in one.regions))
        for one in FEATURE_SETS.values()
        if set(one.regions) <= set(regions)
    }


def chosen_sets(named: list[str] | None) -> list[str]:
    """The sets that a study names, or else the default ones: ours in order, and then its own."""
    ours = [
        one.name for one in FEATURE_SETS.values() if (one.name in named if named else one.default)
    ]
    return ours + [name for name in named or () if name not in FEATURE_SETS]


def regions_for(sets: Iterable[str], structures: Iterable[str] = ()) -> tuple[str, ...]:
    """What to measure on the images for `sets`, which may name the study's own `structures`.

    L-MAX is always among them, since it gives the lesion's size.
    """
    read = {"lmax"}
    for name in sets:
        read.update(FEATURE_SETS[name].regions if name in FEATURE_SETS else [name])
    return tuple(name for name in (*REGIONS, *structures) if name in read)


def needs_liver(name: str) -> bool:
    """Whether a set cannot be measured without a liver."""
    return any(region in IN_THE_LIVER for region in regions_for([name]))


def taken_names(own: Iterable[str]) -> list[str]:
    """Those names of a study's own structures or tables that already mean something else."""
    return [name for name in own if name.casefold() in (*FEATURE_SETS, *REGIONS, *RESERVED)]


def set_label(name: str) -> str:
    """What the report calls a feature set."""
    return FEATURE_SETS[name].label if name in FEATURE_SETS else name
