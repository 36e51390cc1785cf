"""The stage that maps each endpoint's leading feature in a low-risk and a high-risk patient."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.extraction.leading_maps import case_slices, leading_mappable, mapped_region
from crlmrad.features.maps.picture import SCALE_PERCENTILES, colour_limits, map_png
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import Case
from crlmrad.protocols.plan import Findings
from crlmrad.results.tables import rows_of
from crlmrad.study.settings import Study
from crlmrad.tasks.runner import Runner

# Chosen by this rule and not by eye, and short of the extremes, which are often artefacts.
RISK_PERCENTILES = {"low": 10, "high": 90}
_TITLES = ("Low risk", "High risk")


def write_maps(
    study: Study,
    cohorts: Sequence[Cohort],
    cases: Mapping[str, Sequence[Case]],
    extraction: Extraction | None,
    analyses: Sequence[Findings],
    runner: Runner,
    folder: Path,
) -> list[dict[str, Any]]:
    """Write `maps/<endpoint>.png` for each analysis, and return the `maps` entry of `run.json`.

    `cases` are by the study file's cohorts. Without images, or a feature to map, there is none.
    """
    if not cases or extraction is None:
        return []
    imaged = {(name, case.patient): case for name, own in cases.items() for case in own}
    tables = {name for settings in study.cohorts.values() for name in settings.tables}
    entries = []
    for analysis in analyses:
        ranks = _ranks(analysis, tables)
        if not (leading := leading_mappable(ranks, extraction)):
            continue
        source, feature = leading
        cohort, risks = _candidates(analysis, cohorts, imaged, source, feature)
        if len(risks) < 2:
            continue
        places = [round((len(risks) - 1) * share / 100) for share in RISK_PERCENTILES.values()]
        patients = list(risks.sort_values(kind="stable").index[places])
        # One at a time, since patients of two hospitals may share an id.
        slices = [
            one
            for case in (imaged[cohort.origin(patient)] for patient in patients)
            for one in case_slices([case], source, feature, extraction, runner).values()
        ]
        if len(slices) < len(patients):
            continue
        file = f"maps/{analysis.explained.endpoint}.png"
        (folder / "maps").mkdir(exist_ok=True)
        (folder / file).write_bytes(map_png(slices, _TITLES))
        values = cohort.features[source][feature]
        shown = {
            side: {"percentile": share, "patient": one, "risk": risks[one], "value": values[one]}
            for (side, share), one in zip(RISK_PERCENTILES.items(), patients, strict=True)
        }
        entries.append(
            {
                **analysis.explained._asdict(),
                "file": file,
                "source": source,
                "feature": feature,
                "rank": ranks[leading],
                "region": mapped_region(source),
                "cohort": cohort.name,
                "kernel_mm": slices[0].kernel_mm,
                "scale": colour_limits(slices),
                "scale_percentiles": SCALE_PERCENTILES,
                **shown,
            }
        )
    return entries


def _ranks(analysis: Findings, tables: set[str]) -> dict[tuple[str, str], int]:
    """The features that the explained model uses, in order, less those of the user's own tables."""
    importance = analysis.tables.get("importance")
    if importance is None:
        return {}
    used = importance[rows_of(importance, analysis.explained) & (importance["mean_abs_shap"] > 0)]
    rows = used.sort_values("rank")[["source", "feature", "rank"]].itertuples(index=False)
    return {(source, feature): int(rank) for source, feature, rank in rows if source not in tables}


def _candidates(
    analysis: Findings,
    cohorts: Sequence[Cohort],
    imaged: Mapping[tuple[str, str], Case],
    source: str,
    feature: str,
) -> tuple[Cohort, pd.Series]:
    """The first cohort that has patients with images and the feature, and their risks."""
    predictions = analysis.tables["predictions"]
    predictions = predictions[rows_of(predictions, analysis.explained)]
    for cohort in cohorts:
        measured = cohort.features[source][feature].dropna().index
        patients = [one for one in measured if cohort.origin(one) in imaged]
        rows = predictions[
            predictions["cohort"].eq(cohort.name) & predictions["patient"].isin(patients)
        ]
        if len(rows) >= 2:
            break
    return cohort, rows.set_index("patient")["risk"]
