"""The whole study, in order."""

from pathlib import Path

from crlmrad.pipeline.analysis import analyse
from crlmrad.pipeline.inputs import load_inputs
from crlmrad.pipeline.map_figures import write_maps
from crlmrad.prediction.freezing import freeze
from crlmrad.report.authors import copy_authors_files
from crlmrad.report.render import render_report
from crlmrad.results.record import write_record
from crlmrad.results.study_record import study_record
from crlmrad.results.writing import write_results
from crlmrad.study.settings import Study
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.stopwatch import Stopwatch


def run_stages(study: Study, runner: Runner, folder: Path, report: bool) -> None:
    """Write all of the study's results into the empty `folder`."""
    clock = Stopwatch()
    with clock.stage("inputs"):
        inputs = load_inputs(study, runner, folder)
    analyses = {
        (protocol, endpoint): analyse(study, inputs, endpoint, protocol, runner, clock)
        for protocol in study.protocols
        for endpoint in study.endpoints
    }
    with clock.stage("results"):
        write_results(study, inputs.cohorts, list(analyses.values()), folder)
        copy_authors_files(study, folder)
        trusted = "sound" if "sound" in study.protocols else "paper"
        for endpoint in study.endpoints:
            freeze(study, inputs, analyses[trusted, endpoint], folder / "models", runner)
        sound = {name: one.discovery for (kind, name), one in analyses.items() if kind == "sound"}
        record = study_record(study, inputs, sound)
        frozen = [analyses[trusted, endpoint] for endpoint in study.endpoints]
        record["maps"] = write_maps(
            study, inputs.cohorts, inputs.cases, inputs.extraction, frozen, runner, folder
        )
    if report:
        write_record(record, folder, clock, runner)
        with clock.stage("report"):
            render_report(folder, runner)
    write_record(record, folder, clock, runner)
