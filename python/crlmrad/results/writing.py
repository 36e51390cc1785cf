"""Write the tables of a finished study. docs/results.md describes each."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.evaluation.transfer import feature_shift
from crlmrad.models.registry import MODELS, family
from crlmrad.protocols.inclusion import feature_sets
from crlmrad.protocols.plan import Findings
from crlmrad.results.csv_files import write_csv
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
    tables |= joined(_feature_tables(name, cohorts) for name in feature_sets(study, cohorts))
    tables |= joined(_pruning(analysis) for analysis in analyses)
    (folder / "features").mkdir(exist_ok=True)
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


def _feature_tables(name: str, cohorts: Sequence[Cohort]) -> dict[str, pd.DataFrame]:
    values = {cohort.name: cohort.features[name] for cohort in cohorts}
    tables = {
        f"features/{name}": pd.concat(values, names=["cohort", "patient"]).copy().reset_index()
    }
    shifts = {
        (name, cohort.name): feature_shift(cohorts[0].features[name], cohort.features[name])
        for cohort in cohorts[1:]
    }
    if shifts:
        shift = pd.concat(shifts, names=["feature_set", "cohort"])
        tables["shift"] = shift.reset_index(["feature_set", "cohort"])
    return tables


def _pruning(analysis: Findings) -> dict[str, pd.DataFrame]:
    key = analysis.selected
    return joined(
        {"pruning": key._replace(feature_set=name).label(table).drop(columns=_CONFIGURATION)}
        for name, table in analysis.pruning.items()
    )
