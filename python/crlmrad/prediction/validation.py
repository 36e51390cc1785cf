"""How a frozen model does on new patients with known outcomes, without the discovery data."""

import logging
import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from crlmrad.evaluation.appraisal import appraise
from crlmrad.evaluation.intervals import performance
from crlmrad.evaluation.prediction_rows import scored_rows
from crlmrad.evaluation.transfer import MIN_PER_CLASS
from crlmrad.prediction.frozen import FrozenModel
from crlmrad.prediction.new_clinical import NEW
from crlmrad.report.render import render_report
from crlmrad.results.csv_files import write_csv
from crlmrad.results.key import KEY, Key
from crlmrad.results.record import versions, write_record
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.stopwatch import Stopwatch

log = logging.getLogger(__name__)
_SEED = 1


def validate(
    frozen: FrozenModel,
    risks: pd.DataFrame,
    outcomes: pd.DataFrame,
    record: dict[str, Any],
    out: Path,
    runner: Runner,
    report: bool,
) -> None:
    """Write `out/validation/`, laid out as a study's results are, and the report beside it."""
    about, known = frozen.description, outcomes["event"].notna()
    risks, outcomes = risks[known], outcomes[known]
    events, others = (int((outcomes["outcome"] == value).sum()) for value in (1, 0))
    if min(events, others) < MIN_PER_CLASS:
        log.info(
            "No validation: it takes %d patients with the event and as many without, and there "
            "are %d and %d.",
            *(MIN_PER_CLASS, events, others),
        )
        return
    key = Key(**about.model_dump(include=set(KEY)))
    scored = scored_rows(outcomes["outcome"], risks["risk"].to_numpy(), about.threshold)
    predictions = key.label(scored, cohort=NEW)
    timed = predictions.join(outcomes[["time", "event"]], on="patient").assign(
        shown=True, group=risks["risk_group"].to_numpy(), cut=about.risk_cut
    )
    tables = appraise(timed, about.horizon) | {
        "predictions": predictions,
        "performance": performance(predictions, _SEED).assign(selected=True),
        "selection": key.label(
            pd.DataFrame({"selected": [True], "explained": False, "threshold": about.threshold})
        ),
        "risk_group_members": timed.dropna(subset="time")[
            [*KEY, "cohort", "patient", "group", "cut", "time", "event"]
        ],
    }
    folder = out / "validation"
    folder.mkdir()
    for stem, table in tables.items():
        if not table.empty:
            write_csv(table, folder / f"{stem}.csv")
    endpoint = record["endpoints"][0] | {"has_times": bool(outcomes["time"].notna().any())}
    own = {
        "versions": versions(),
        "endpoints": [endpoint],
        "cohorts": [record["cohorts"][0] | {"n": len(outcomes)}],
        "unusual": int(risks["unusual"].sum()),
    }
    write_record(record | own, folder, Stopwatch(), runner)
    if report:
        runner.release_workers()
        render_report(folder, runner, document="validation.qmd")
        for document in folder.glob("report.*"):
            shutil.move(document, out)
