"""The whole study, in order."""

from pathlib import Path

from crlmrad.pipeline.fitting import analyse
from crlmrad.pipeline.folder import open_results
from crlmrad.pipeline.freezing import freeze
from crlmrad.pipeline.inputs import load_inputs
from crlmrad.pipeline.record import study_record, write_record
from crlmrad.pipeline.report import render_report
from crlmrad.pipeline.results import write_results
from crlmrad.pipeline.stopwatch import Stopwatch
from crlmrad.pipeline.tasks import Runner
from crlmrad.study import load_study


def run_study(
    path: str | Path,
    out: str | Path,
    *,
    report: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Path:
    """Run the study file at `path`, reusing finished work, and return the results folder.

    `jobs` is the number of local workers, and `scheduler` the address of a Dask scheduler to use
    in their place. Earlier results in `out` stay whole until the new ones are complete.
    """
    study, clock = load_study(path), Stopwatch()
    with open_results(out) as folder, Runner(folder.cache, jobs, scheduler) as runner:
        with clock.stage("inputs"):
            inputs = load_inputs(study, runner, folder.staging)
        analyses = {
            (protocol, endpoint): analyse(study, inputs, endpoint, protocol, runner, clock)
            for protocol in study.protocols
            for endpoint in study.endpoints
        }
        with clock.stage("results"):
            write_results(study, inputs.cohorts, list(analyses.values()), folder.staging)
            trusted = "sound" if "sound" in study.protocols else "paper"
            for endpoint in study.endpoints:
                freeze(study, inputs, analyses[trusted, endpoint], folder.staging / "models")
            record = study_record(study, inputs)
        if report:
            write_record(record, folder.staging, clock, runner)
            runner.release_workers()
            with clock.stage("report"):
                render_report(folder.staging, runner)
        write_record(record, folder.staging, clock, runner)
        folder.publish()
    return folder.path
