"""What `run.json` says of the regions, from which the Methods are written."""

import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.extracted_tables import record_beside
from crlmrad.errors import Problem
from crlmrad.extraction.coverage import check_drawn_alike, drawn_alike, lmax_alone
from crlmrad.extraction.patients import Extracted
from crlmrad.features.sets import FEATURE_SETS, chosen_sets, needs_liver, set_label
from crlmrad.imaging.plausibility import MIN_LESION_VOXELS
from crlmrad.imaging.regions import MARGIN_MM, RIM_MM
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study
from crlmrad.study.structures import Structures

_WAYS = ["hand", "automatic", "corrected", "none"]
_CONSTANTS = {"margin_mm": MARGIN_MM, "rim_mm": RIM_MM, "min_lesion_voxels": MIN_LESION_VOXELS}


def study_regions(
    study: Study, cohorts: Sequence[Cohort], extracted: Mapping[str, Extracted]
) -> tuple[dict[str, Any], list[Problem]]:
    """A study's `regions` entry, for the `cohorts` as they are analysed, and its caveats."""
    drawn_by = _drawn_by(study, cohorts, extracted)
    chosen, livers = chosen_sets(study.feature_sets), liver_counts(drawn_by)
    sets = [name for name in chosen if all(name in cohort.features for cohort in cohorts)]
    structures = [study.cohorts[name].structures for name in extracted]
    record = regions_record(sets, structures, study.segment_liver, livers)
    has_liver = {name: ways != "" for name, ways in drawn_by.items()}
    record |= {"lmax_alone": lmax_alone(has_liver, study.feature_sets), "gaps": []}
    problems = check_drawn_alike(livers) if any(map(needs_liver, sets)) else []
    for cohort, name in itertools.product(cohorts, sets):
        if count := int(cohort.features[name].isna().all(axis=1).sum()):
            record["gaps"].append({"cohort": cohort.name, "feature_set": name, "patients": count})
            # The reader of a table reports that table's gaps.
            if any(name in extracted[one].tables() for one in extracted.keys() & cohort.sources):
                ProblemLog(cohort.name, problems=problems).caveat(
                    f"The {set_label(name)} features are missing for {count} of "
                    f"{len(cohort.table)} patients, and are imputed."
                )
    return record, problems


def _drawn_by(
    study: Study, cohorts: Sequence[Cohort], extracted: Mapping[str, Extracted]
) -> dict[str, pd.Series]:
    """Who drew each liver, in the cohorts where that is known."""
    known = {
        name: _recorded_livers(settings.features.file)
        for name, settings in study.cohorts.items()
        if settings.features
    } | {name: one.regions["liver_drawn_by"].to_dict() for name, one in extracted.items()}
    found = {}
    for cohort in cohorts:
        origins = map(cohort.origin, cohort.table.index)
        ways = [known[name][one] for name, one in origins if one in known.get(name, ())]
        if ways:
            found[cohort.name] = pd.Series(ways)
    return found


def liver_counts(drawn_by: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Each cohort's patients, by who drew their livers."""
    rows = [
        ways.replace("", "none").value_counts().reindex(_WAYS, fill_value=0).tolist()
        for ways in drawn_by.values()
    ]
    return pd.DataFrame(rows, pd.Index(list(drawn_by), name="cohort"), _WAYS, dtype=int)


def _recorded_livers(table: Path) -> dict[str, str]:
    """Who drew each patient's liver, if `table` lies where `crlmrad extract` wrote it."""
    if record_beside(table):
        with suppress(OSError, ValueError, KeyError):
            regions = pd.read_csv(table.with_name("regions.csv"), dtype=str, keep_default_na=False)
            return dict(zip(regions["patient"], regions["liver_drawn_by"], strict=True))
    return {}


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
