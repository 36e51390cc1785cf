"""Write the tables of a finished study. docs/results.md describes each."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.evaluation.key import BASELINES, KEY
from crlmrad.evaluation.transfer import feature_shift
from crlmrad.models.families import family
from crlmrad.pipeline.csv_files import write_csv
from crlmrad.pipeline.endpoint_data import feature_sets
from crlmrad.pipeline.fitting import Analysis, rows_of
from crlmrad.study import Study

_PERFORMANCE = [
    *(*KEY, "cohort", "metric", "estimate", "estimate_corrected", "lower", "upper", "n"),
    *("selected", "events", "event_rate", "corrected_lower", "corrected_upper"),
]
_CONFIGURATION = ["reduced", "model", "voting"]


def write_results(
    study: Study, cohorts: Sequence[Cohort], analyses: Sequence[Analysis], folder: Path
) -> None:
    """Write every table that has rows, and copy in what the authors brought."""
    tables = joined(analysis.tables for analysis in analyses)
    performance = tables["performance"]
    selected = rows_of(performance, *(analysis.findings.selected for analysis in analyses))
    tables["performance"] = performance.assign(selected=selected).reindex(columns=_PERFORMANCE)
    tables["search_space"] = _search_space(tables["search"]["model"].unique(), study.budget)
    tables |= joined(_feature_tables(name, cohorts) for name in feature_sets(study, cohorts))
    tables |= joined(_pruning(analysis) for analysis in analyses)
    (folder / "features").mkdir(exist_ok=True)
    for stem, table in tables.items():
        write_csv(table, folder / f"{stem}.csv")

    brought = {f"sections/{name}.md": path for name, path in study.sections.items()}
    for name, path in (brought | {"published.csv": study.published}).items():
        if path is not None:
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(path, folder / name)


def joined(parts: Iterable[Mapping[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    """The rows of all parts, by file stem."""
    rows: dict[str, list[pd.DataFrame]] = {}
    for tables in parts:
        for stem, table in tables.items():
            if not table.empty:
                rows.setdefault(stem, []).append(table)
    return {stem: pd.concat(tables, ignore_index=True) for stem, tables in rows.items()}


def _search_space(models: Iterable[str], budget: str) -> pd.DataFrame:
    spaces = {model: family(model).space(budget) for model in models if model not in BASELINES}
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


def _pruning(analysis: Analysis) -> dict[str, pd.DataFrame]:
    key = analysis.findings.selected
    return joined(
        {"pruning": key._replace(feature_set=name).label(table).drop(columns=_CONFIGURATION)}
        for name, table in analysis.findings.pruning.items()
    )
