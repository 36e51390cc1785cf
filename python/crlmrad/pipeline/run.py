"""Run a study, unless its results are already there."""

from pathlib import Path

from crlmrad.pipeline.repeat import keep_timings, remember, repeated, study_state
from crlmrad.results.earlier import origin_of
from crlmrad.results.folder import open_results
from crlmrad.study.settings import load_study
from crlmrad.tasks.runner import Runner

_LAST_REPORT = "last-report"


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
    in their place. Earlier results in `out` stay whole until the new ones are complete. If only
    the report fails, the results are published before the error is raised.
    """
    study = load_study(path)
    origin = origin_of(Path(path).expanduser(), study.title, Path(out).expanduser())
    with (
        open_results(out, origin=origin) as folder,
        Runner(folder.cache, jobs, scheduler) as runner,
    ):
        state = study_state(study, report)
        if not repeated(folder, state):
            # Imported here: loading the models' libraries takes longer than a repeat does.
            from crlmrad.pipeline.stages import run_stages

            with folder.publishing():
                run_stages(study, runner, folder.staging, report)
                if not runner.computed:
                    keep_timings(folder)
            remember(folder, state)
            folder.drop_unreached(runner, also=_report_tasks(runner, report))
    return folder.path


def _report_tasks(runner: Runner, rendered: bool) -> list[str]:
    """The keys of the last report's tasks, which a run without one leaves for the next with one."""
    if rendered:
        keys = [key for key, home in runner.reached.items() if home.startswith("crlmrad.report.")]
        runner.cache.put(_LAST_REPORT, " ".join(keys).encode())
    return (runner.cache.get(_LAST_REPORT) or b"").decode().split()
