"""How a frozen model does on new patients with known outcomes, without the discovery data."""

import logging
import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.evaluation.adjusted import adjusted_rows
from crlmrad.evaluation.appraisal import appraise
from crlmrad.evaluation.scored_cohort import ScoredCohort, Verdicts
from crlmrad.evaluation.subgroups import MIN_PER_CLASS, informative
from crlmrad.prediction.description import NEW
from crlmrad.prediction.frozen import FrozenModel
from crlmrad.prediction.new_patients import NewPatients
from crlmrad.protocols.patients import Patients
from crlmrad.report.render import render_report
from crlmrad.results.csv_files import write_csv, write_problems
from crlmrad.results.key import KEY, Key
from crlmrad.results.record import versions, write_record
from crlmrad.results.tables import rows_of
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.stopwatch import Stopwatch

log = logging.getLogger(__name__)


def validate(
    frozen: FrozenModel,
    risks: pd.DataFrame,
    patients: NewPatients,
    record: dict[str, Any],
    folder: Path,
    runner: Runner,
) -> bool:
    """Write `folder`, laid out as a study's results are, if there are events enough."""
    assert patients.outcomes is not None
    about = frozen.description
    outcomes = patients.outcomes.reindex(columns=["outcome", "time", "event", "competing"]).astype(
        float
    )
    timed = bool(outcomes["time"].notna().any())
    outcomes = outcomes.fillna({"competing": 0}).dropna(subset=["event", *["time"] * timed])
    risks = risks.loc[outcomes.index]
    if not informative(outcomes):
        log.info(
            "No validation: it takes %d patients with the event and as many more, and %d of %d "
            "have it.",
            *(MIN_PER_CLASS, outcomes["event"].sum(), len(outcomes)),
        )
        return False
    inputs = {name: table.loc[outcomes.index] for name, table in patients.inputs.items()}
    models = {
        Key(**one.description.model_dump(include=set(KEY))): one
        for one in filter(None, [frozen.base, frozen.radiomic, frozen])
    }
    verdicts = {
        key: Verdicts.frozen(
            one.risk(patients.inputs).loc[outcomes.index].to_numpy(),
            one.description.threshold,
            one.description.risk_cut,
        )
        for key, one in models.items()
    }
    cohort = ScoredCohort(NEW, outcomes, about.horizon, verdicts, outcomes[[]])
    *parts, key = models
    pairs = [(other, parts[0]) for other in [*parts[1:], key]] if frozen.base else []
    tables = appraise(cohort, shown=list(models), leading=[key], pairs=pairs)
    tables["performance"]["selected"] = rows_of(tables["performance"], key)
    tables["selection"] = pd.DataFrame(list(models)).assign(
        selected=[one is frozen for one in models.values()],
        explained=False,
        threshold=[one.description.threshold for one in models.values()],
    )
    if (score := (frozen.radiomic or frozen).score(patients.inputs)) is not None:
        tables["adjusted"] = adjusted_rows(
            Patients(NEW, inputs, outcomes, about.horizon),
            score.loc[outcomes.index].to_numpy(),
            frozen.base.model if frozen.base else None,
            cross_validated=False,
        )
        tables["adjusted"].insert(0, "endpoint", about.endpoint)
    write_problems(patients.problems, folder / "problems.csv")
    for stem, table in tables.items():
        write_csv(table, folder / f"{stem}.csv")
    endpoint = record["endpoints"][0] | {
        "has_times": timed,
        "competing": bool(outcomes["competing"].any()),
        "metric": cohort.metric,
    }
    own = {
        "versions": versions(),
        "endpoints": [endpoint],
        "cohorts": [record["cohorts"][0] | {"n": len(outcomes)}],
        "unusual": int(risks["unusual"].sum()),
    }
    write_record(record | own, folder, Stopwatch(), runner)
    return True


def render_validation(folder: Path, runner: Runner) -> None:
    """Write the report of `folder` beside it."""
    render_report(folder, runner, document="validation.qmd")
    for document in folder.glob("report.*"):
        shutil.move(document, folder.parent)
