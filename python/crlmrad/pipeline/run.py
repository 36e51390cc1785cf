"""Run a study, unless its results are already there."""

from pathlib import Path

from crlmrad.pipeline.repeat import remember, repeated, study_state
from crlmrad.results.folder import open_results
from crlmrad.study.settings import load_study
from crlmrad.tasks.runner import Runner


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
    study = load_study(path)
    with open_results(out) as folder, Runner(folder.cache, jobs, scheduler) as runner:
        state = study_state(study, report)
        if not repeated(folder, state):
            # Imported here: loading the models' libraries takes longer than a repeat does.
            from crlmrad.pipeline.stages import run_stages

            run_stages(study, runner, folder.staging, report)
            folder.publish()
            remember(folder, state)
    return folder.path
