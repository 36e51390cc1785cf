"""What `run.json` says of the regions, from which the Methods are written."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.extraction.coverage import drawn_alike
from crlmrad.features.sets import FEATURE_SETS, needs_liver, set_label
from crlmrad.imaging.plausibility import MIN_LESION_VOXELS
from crlmrad.imaging.regions import MARGIN_MM, RIM_MM
from crlmrad.study.structures import Structures

_WAYS = ["hand", "automatic", "corrected", "none"]
_CONSTANTS = {"margin_mm": MARGIN_MM, "rim_mm": RIM_MM, "min_lesion_voxels": MIN_LESION_VOXELS}


def liver_counts(drawn_by: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Each cohort's patients, by who drew their livers."""
    rows = [
        ways.replace("", "none").value_counts().reindex(_WAYS, fill_value=0).tolist()
        for ways in drawn_by.values()
    ]
    return pd.DataFrame(rows, pd.Index(list(drawn_by), name="cohort"), _WAYS, dtype=int)


def recorded_livers(table: Path) -> pd.Series | None:
    """Who drew each patient's liver, if `table` lies where `crlmrad extract` wrote it."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        if table.name in json.loads(table.with_name("run.json").read_bytes())["tables"]:
            regions = pd.read_csv(table.with_name("regions.csv"), dtype=str, keep_default_na=False)
            return regions.set_index("patient")["liver_drawn_by"]
    return None


def regions_record(
    sets: Sequence[str],
    structures: Sequence[Structures],
    segment_liver: str | None,
    livers: pd.DataFrame,
) -> dict[str, Any]:
    """The `regions` entry. `structures` are those of the cohorts with images."""
    drawn = bool(livers.drop(columns="none").to_numpy().any())
    vessels = any(one.vessels for one in structures)
    words = _CONSTANTS | {
        "removed": "all lesions and the outlined vessels" if vessels else "all lesions",
        "share": "their share of the liver, " if drawn else "",
    }
    return {
        "liver": drawn or any(map(needs_liver, sets)),
        "sets": [
            {"name": name, "label": set_label(name), **_defined(name, structures, words)}
            for name in sets
        ],
        **_CONSTANTS,
        "vessels_removed": vessels,
        "segment_liver": segment_liver,
        "liver_drawn_by": livers.reset_index().to_dict("records"),
        "liver_drawn_alike": drawn_alike(livers),
    }


def _defined(name: str, structures: Sequence[Structures], words: dict[str, Any]) -> dict[str, str]:
    if name in FEATURE_SETS:
        return {"source": "region", "definition": FEATURE_SETS[name].definition.format(**words)}
    if names := dict.fromkeys(text for one in structures for text in one.others.get(name, ())):
        outlined = " or ".join(f'"{text}"' for text in names)
        definition = f"The set {name} is the structure named {outlined}, as it was drawn."
        return {"source": "structure", "definition": definition}
    return {"source": "table", "definition": f"The set {name} was supplied as a table."}
