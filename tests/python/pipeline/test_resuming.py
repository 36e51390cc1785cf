"""Whatever happens to a run, the same command then gives the numbers of an unbroken one."""

import os
import resource
import shutil
import signal
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from crlmrad import read_results, run_study
from crlmrad.tasks.failures import RenderError
from pipeline.tiny_study import (
    PATIENTS,
    STUDY,
    command,
    crlmrad,
    numbers,
    tasks,
    write_scan,
    write_study,
)
from pipeline.waiting import gone, wait_until
from tasks.small_tasks import square


def run(study, out, *more):
    return ("run", study, "--out", out, "--no-report", *(more or ("--jobs", 1)))


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    crlmrad(*run(write_study(folder / "data"), folder / "out"))
    assert {"performance.csv", "predictions.csv", "search.csv"} <= set(numbers(folder / "out"))
    return folder / "out"


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "data")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def finished(out):
    return len(list(out.glob(".crlmrad/cache/" + "?" * 64)))


@contextmanager
def started(arguments, out, until):
    """The command, once `until` tasks are finished."""
    with subprocess.Popen(
        command(*arguments),
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A suite that runs in the background would hand down its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_until(lambda: finished(out) >= until, process)
            yield process
        finally:
            process.kill()


def test_after_kill_in_extraction_and_ctrl_c_in_the_search(study, out, unbroken):
    with started(run(study, out), out, until=3) as process:
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        wait_until(lambda: all(map(gone, family)))
    with started(run(study, out), out, until=len(PATIENTS) + 2) as process:
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate()[1]
    assert process.returncode == 130
    assert "Interrupted" in said
    assert "Traceback" not in said
    assert numbers(out) == {}

    kept = finished(out)
    crlmrad(*run(study, out))
    assert tasks(out)["reused"] >= kept
    assert numbers(out) == numbers(unbroken)


def test_two_workers_of_which_one_crashes_and_a_second_run_meanwhile(study, out, unbroken):
    with started(run(study, out, "--jobs", 2), out, until=2) as process:
        process.send_signal(signal.SIGSTOP)
        assert "Another crlmrad command" in crlmrad(*run(study, out), status=2).stderr
        children = psutil.Process(process.pid).children()
        next(child for child in children if "LokyProcess" in " ".join(child.cmdline())).kill()
        process.send_signal(signal.SIGCONT)
        said = process.communicate()[1]
    assert process.returncode == 0, said
    assert "Traceback" not in said
    assert numbers(out) == numbers(unbroken)


def test_a_full_disk_leaves_earlier_results_whole(study, out, unbroken):
    def no_room():
        """Enough for R to start, and too little for a patient's features and picture."""
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    shutil.copytree(unbroken, out)
    write_scan(study.parent, "005", seed=1)
    assert "disk is full" in crlmrad(*run(study, out), status=1, preexec_fn=no_room).stderr
    assert numbers(out) == numbers(unbroken)

    write_scan(study.parent, "005")
    crlmrad(*run(study, out))
    assert numbers(out) == numbers(unbroken)
    assert tasks(out)["computed"] == 0


def test_after_a_change_nothing_is_stale_and_the_rest_is_reused(study, out, unbroken, tmp_path):
    shutil.copytree(unbroken, out)
    study.write_text(STUDY.replace("Synthetic phantoms", "Another title"))
    crlmrad(*run(study, out))
    assert tasks(out)["computed"] == 0
    assert "Another title" in (out / "run.json").read_text()
    assert read_results(out).run["seconds"] == read_results(unbroken).run["seconds"]
    assert numbers(out / "earlier/1") == numbers(unbroken)

    study.write_text(STUDY + "seed: 2")
    write_scan(study.parent, "005", seed=1)
    crlmrad(*run(study, out))
    crlmrad(*run(study, tmp_path / "fresh"))
    assert numbers(out) == numbers(tmp_path / "fresh") != numbers(unbroken)
    # The other patients, and at most the comparison with PyRadiomics and the picture of one.
    assert len(PATIENTS) - 1 <= tasks(out)["reused"] <= len(PATIENTS) + 1
    assert finished(out) == finished(tmp_path / "fresh")


def test_results_outlive_a_failed_report_and_a_report_outlives_no_report(
    study, out, unbroken, monkeypatch
):
    def broken(folder, runner):
        raise RenderError("Quarto stopped.")

    def drawn(folder, runner):
        runner.map("", square, [(7,)], code=())
        runner.reached[[*runner.reached][-1]] = "crlmrad.report.render"

    shutil.copytree(unbroken / ".crlmrad/cache", out / ".crlmrad/cache")
    monkeypatch.setattr("crlmrad.pipeline.stages.render_report", broken)
    with pytest.raises(RenderError):
        run_study(study, out, jobs=1)
    assert numbers(out) == numbers(unbroken)
    assert str(study.parent) not in (out / "run.json").read_text()

    monkeypatch.setattr("crlmrad.pipeline.stages.render_report", drawn)
    for report, computed in [(True, 1), (False, 0), (True, 0)]:
        run_study(study, out, report=report, jobs=1)
        assert tasks(out)["computed"] == computed


def test_dask_gives_the_local_numbers_though_a_worker_is_killed(study, out, unbroken, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", scheduler_port=0, processes=True, dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:  # fmt: skip
        address = cluster.scheduler_address
        start = [command()[0], "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
        start += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        start += ["--nthreads", "2", "--local-directory", str(tmp_path)]
        many_threads = os.environ | {"OMP_NUM_THREADS": "2"}
        workers = [subprocess.Popen(start, env=many_threads) for _ in range(2)]
        try:
            wait_until(lambda: len(cluster.scheduler.workers) == 2, workers[0])
            with started(run(study, out, "--scheduler", address), out, until=3) as process:
                workers[0].kill()
                assert finished(out) < tasks(unbroken)["computed"]
                said = process.communicate()[1]
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert process.returncode == 0, said
    assert numbers(out) == numbers(unbroken)
