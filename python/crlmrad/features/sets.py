"""Every feature set, declared once. The study file, the models and the report read this list."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from crlmrad.features.ratio import ratio


def _itself(table: pd.DataFrame) -> pd.DataFrame:
    return table


@dataclass(frozen=True)
class FeatureSet:
    """One value of the results' `feature_set` column.

    `build` takes the table of each of `regions`, with the same patients, and gives the set's own.
    A `default` set is used, where the inputs allow it, by a study that names none.
    """

    name: str
    label: str
    regions: tuple[str, ...]
    build: Callable[..., pd.DataFrame] = _itself
    default: bool = False


FEATURE_SETS = {
    one.name: one
    for one in (
        FeatureSet("lmax", "L-MAX", ("lmax",), default=True),
        FeatureSet("ratio", "RATIO", ("lmax", "background"), ratio, default=True),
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
    """The sets that a study names, or else the default ones, in the registry's order."""
    return [
        one.name for one in FEATURE_SETS.values() if (one.name in named if named else one.default)
    ]


def set_label(name: str) -> str:
    """What the report calls a feature set."""
    return FEATURE_SETS[name].label if name in FEATURE_SETS else name
