"""Write the tables of a finished study. docs/results.md describes each."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.evaluation.transfer import feature_shift
from crlmrad.models.registry import MODELS, family
from crlmrad.protocols.inclusion import feature_sets
from crlmrad.protocols.plan import Findings
from crlmrad.results.csv_files import write_csv, write_features
from crlmrad.results.key import KEY
from crlmrad.results.schema import PERFORMANCE_COLUMNS
from crlmrad.results.tables import joined, rows_of
from crlmrad.study.settings import Study

_CONFIGURATION = ["reduced", "model", "voting"]


def write_results(
    study: Study, cohorts: Sequence[Cohort], analyses: Sequence[Findings], folder: Path
) -> None:
    """Write every table that has rows."""
    tables = joined(analysis.tables for analysis in analyses)
    performance = tables["performance"]
    selected = rows_of(performance, *(analysis.selected for analysis in analyses))
    tables["performance"] = performance.assign(selected=selected).reindex(
        columns=[*KEY, *PERFORMANCE_COLUMNS]
    )
    if "search" in tables:
        tables["search_space"] = _search_space(tables["search"]["model"].unique(), study.budget)
    sets = feature_sets(study, cohorts)
    tables |= joined(_shift(name, cohort, cohorts[0]) for name in sets for cohort in cohorts[1:])
    tables |= joined(_pruning(analysis) for analysis in analyses)
    for name in sets:
        values = {cohort.name: cohort.features[name] for cohort in cohorts}
        write_features(values, folder / "features" / f"{name}.csv")
    for stem, table in tables.items():
        if not table.empty:
            write_csv(table, folder / f"{stem}.csv")


def _search_space(models: Iterable[str], budget: str) -> pd.DataFrame:
    spaces = {model: family(model).space(budget) for model in models if MODELS[model].radiomic}
    rows = [
        (model, space.library, space.strategy, space.candidates, parameter, span)
        for model, space in spaces.items()
        for parameter, span in space.ranges.items()
    ]
    columns = ["model", "library", "strategy", "candidates", "parameter", "range"]
    return pd.DataFrame(rows, columns=columns)


def _shift(name: str, cohort: Cohort, discovery: Cohort) -> dict[str, pd.DataFrame]:
    shift = feature_shift(discovery.features[name], cohort.features[name])
    shift.insert(0, "cohort", cohort.name)
    shift.insert(0, "feature_set", name)
    return {"shift": shift}


def _pruning(analysis: Findings) -> dict[str, pd.DataFrame]:
    key = analysis.selected
    return joined(
        {"pruning": key._replace(feature_set=name).label(table).drop(columns=_CONFIGURATION)}
        for name, table in analysis.pruning.items()
    )
