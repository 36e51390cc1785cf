import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import crlmrad
from crlmrad import InputError, compendium
from crlmrad.tasks import fingerprint, progress
from crlmrad.tasks.failures import WorkerLostError
from crlmrad.tasks.runner import Runner
from pipeline.waiting import gone, wait_until
from tasks import small_tasks as tasks

NUMBERS = [(1,), (2,), (3,)]


@pytest.fixture
def runner(tmp_path):
    with Runner(tmp_path / "cache", jobs=1) as runner:
        yield runner


def test_a_repeat_computes_nothing_and_starts_no_worker(runner, monkeypatch):
    assert runner.map("", tasks.square, NUMBERS, code=()) == [1, 4, 9]
    monkeypatch.setattr("crlmrad.tasks.runner.LocalPool", None)
    with Runner(runner.cache.folder) as again:
        assert again.map("", tasks.square, NUMBERS[::-1], code=()) == [9, 4, 1]
    assert (again.computed, again.reused) == (0, 3)


def test_costly_tasks_start_first(runner):
    first, second, third = runner.map("", tasks.started_at, NUMBERS, code=(), cost=[2, 1, 3])
    assert third < first < second


def test_only_what_depends_on_a_change_is_computed_again(runner, tmp_path, monkeypatch):
    def computed(code):
        before = runner.computed
        runner.map("", tasks.square, NUMBERS, code=(code,))
        return runner.computed - before

    monkeypatch.setattr(compendium, "PACKAGE", tmp_path)
    for area in ("imaging", "models"):
        (tmp_path / area).mkdir()
        (tmp_path / area / "code.py").write_text(area)
    assert (computed("imaging"), computed("models")) == (3, 3)

    (tmp_path / "models" / "code.py").write_text("mended")
    assert (computed("imaging"), computed("models")) == (0, 3)

    real = fingerprint.installed_version
    monkeypatch.setattr(
        fingerprint, "installed_version", lambda name: "99" if name == "pydicom" else real(name)
    )
    assert (computed("imaging"), computed("models")) == (3, 0)

    monkeypatch.setattr(crlmrad, "__version__", "99")
    assert (computed("imaging"), computed("models")) == (3, 3)


def test_a_damaged_entry_is_computed_again(runner):
    runner.map("", tasks.square, NUMBERS, code=())
    entry = next(runner.cache.folder.iterdir())
    entry.write_bytes(entry.read_bytes()[:-2] + b"\x07.")
    assert runner.map("", tasks.square, NUMBERS, code=()) == [1, 4, 9]
    assert runner.computed == 4


def test_bad_input_arrives_as_it_is_and_finished_work_is_kept(runner):
    with pytest.raises(InputError) as caught:
        runner.map("", tasks.refuse, NUMBERS, code=())
    assert str(caught.value) == "P2: no liver. Draw one."
    runner.map("", tasks.refuse, NUMBERS[:1], code=())
    assert runner.reused == 1


def test_the_tasks_of_a_crashed_worker_run_again(tmp_path):
    arguments = [(x, str(tmp_path / "died")) for x in range(6)]
    with Runner(tmp_path / "cache", jobs=2) as runner:
        assert runner.map("", tasks.die_once, arguments, code=()) == list(range(6))
    assert (tmp_path / "died").exists()


def test_no_result_is_sent_where_half_of_it_would_hang_the_pool(runner):
    assert runner.map("", tasks.die_in_a_long_message, [(10**6,)], code=()) == [bytes(10**6)]


def test_a_task_that_always_crashes_is_named(runner):
    with pytest.raises(WorkerLostError, match="patient B died twice"):
        runner.map("", tasks.die, NUMBERS, code=(), names=["patient A", "patient B", "patient C"])


def test_a_task_has_one_thread_whatever_the_caller_has(runner, monkeypatch):
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"):
        monkeypatch.setenv(name, "2")
    assert runner.map("", tasks.threads, [()], code=()) == [({1}, "1")]


def test_a_task_reports_its_progress(runner):
    progress.advance(0.1)
    cache = str(runner.cache.folder)
    assert runner.map("", tasks.report_progress, [(cache,)], code=()) == [[0.75]]


def test_workers_of_an_unguarded_script_die_with_it(tmp_path):
    mark = tmp_path / "worker"
    (tmp_path / "script.py").write_text(
        "from tasks.small_tasks import hang\n"
        "from crlmrad.tasks.runner import Runner\n"
        "Runner('cache', 1).map('', hang, [('worker',)], code=())\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, env=environment) as script:
        try:
            wait_until(lambda: mark.exists() and mark.read_text(), script)
            family = psutil.Process(script.pid).children(recursive=True)
        finally:
            script.kill()
    assert int(mark.read_text()) in [process.pid for process in family]
    wait_until(lambda: all(map(gone, family)))
