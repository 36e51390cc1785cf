import os
import pickle
import subprocess
import sys
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import crlmrad
from crlmrad import InputError, compendium
from crlmrad.tasks import fingerprint, progress
from crlmrad.tasks.cache import Cache
from crlmrad.tasks.failures import WorkerLostError
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.sharing import SharedArrays
from crlmrad.tasks.signing import user_secret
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


def test_only_this_users_entries_are_loaded_and_only_under_their_own_key(runner, tmp_path):
    runner.map("", tasks.square, NUMBERS, code=())
    first, second, third = runner.reached
    folder = runner.cache.folder
    Cache(folder, b"someone else's secret").put(first, pickle.dumps("theirs"))
    (folder / second).write_bytes((folder / third).read_bytes())
    assert runner.map("", tasks.square, NUMBERS, code=()) == [1, 4, 9]
    assert runner.computed == 5


def test_the_secret_is_private_and_lasts_or_else_serves_one_run(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    secret, file = user_secret(), tmp_path / "crlmrad/cache-secret"
    assert (file.read_bytes(), file.stat().st_mode & 0o077) == (secret, 0)
    monkeypatch.setenv("XDG_STATE_HOME", str(file))
    assert user_secret() == user_secret() != secret
    assert "XDG_STATE_HOME" in caplog.text


def test_a_shared_array_is_sent_once_and_no_task_sees_anothers_changes(runner, tmp_path):
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(500, 400)))
    shared = SharedArrays(tmp_path)
    parcels = [shared.pack((table, fold)) for fold in range(4)]
    assert sum(len(parcel.content) for parcel in parcels) < 1.1 * table.to_numpy().nbytes
    assert len({file for parcel in parcels for file in parcel.arrays}) == 1
    pd.testing.assert_frame_equal(parcels[-1].open()[0], table, check_exact=True)

    values = np.ones(200_000)
    totals = runner.map("", tasks.add_in_place, [(values, x) for x in range(4)], code=())
    assert totals == [200_000 * (1 + x) for x in range(4)]
    assert {file.name for file in runner.cache.folder.iterdir()} == set(runner.reached)


def test_a_file_in_several_results_is_stored_once_and_kept_while_one_needs_it(runner):
    results = runner.map("", tasks.figure, NUMBERS, code=())
    assert results == [tasks.figure(x) for (x,) in NUMBERS]
    folder = runner.cache.folder
    assert sum(file.stat().st_size for file in folder.iterdir()) < 1.1 * len(results[0]["1.png"])

    with Runner(folder, jobs=1) as later:
        later.map("", tasks.figure, NUMBERS[:1], code=())
        later.cache.keep_only(later.reached)
        assert len(list(folder.iterdir())) == 2
        assert later.map("", tasks.figure, NUMBERS[:1], code=()) == results[:1]
        assert later.computed == 0

        next(folder.glob("piece-*")).unlink()
        assert later.map("", tasks.figure, NUMBERS[:1], code=()) == results[:1]
        assert later.computed == 1


def test_tasks_that_would_not_fit_in_memory_together_run_one_by_one(tmp_path):
    with Runner(tmp_path, jobs=2) as runner:
        spans = runner.map("", tasks.span, [(x,) for x in range(4)], code=(), memory_gb=1e6)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))


def test_code_counts_through_any_chain_of_imports(tmp_path, monkeypatch):
    package = tmp_path / "crlmrad"
    (package / "deep").mkdir(parents=True)
    sources = {
        "task.py": "def work():\n    from crlmrad.deep import (\n    other,\n    middle,\n)",
        "deep/middle.py": "from crlmrad.deep.last import x\nfrom crlmrad.task import work",
        "deep/last.py": "x = 1",
        "deep/unused.py": "x = 1",
    }
    for name, text in sources.items():
        (package / name).write_text(text)
    monkeypatch.setattr(compendium, "PACKAGE", package)
    monkeypatch.setattr(tasks.square, "__module__", "crlmrad.task")
    wrapped = partial(tasks.refuse, tasks.square)
    states = [fingerprint.fingerprint(wrapped, ())]
    for name in ("deep/unused.py", "deep/last.py"):
        (package / name).write_text("x = 2")
        states.append(fingerprint.fingerprint(wrapped, ()))
    assert states[0] == states[1] != states[2]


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
    places = [str(Path(__file__).parents[1]), str(compendium.PACKAGE.parent)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(places)}
    with subprocess.Popen([sys.executable, "script.py"], cwd=tmp_path, env=environment) as script:
        try:
            wait_until(lambda: mark.exists() and mark.read_text(), script)
            family = psutil.Process(script.pid).children(recursive=True)
        finally:
            script.kill()
    assert int(mark.read_text()) in [process.pid for process in family]
    wait_until(lambda: all(map(gone, family)))


def test_after_leaving_a_scheduler_tasks_run_on_this_machine(tmp_path):
    with Runner(tmp_path, scheduler="no scheduler's address") as runner:
        runner.work_locally(1)
        assert runner.map("", tasks.add_in_place, [(np.ones(3), 1)], code=()) == [6]


def test_a_huge_array_does_not_pass_through_the_pipe_even_once(tmp_path):
    values = np.arange(5_000_000.0)
    parcel = SharedArrays(tmp_path).pack(values)
    assert len(parcel.content) < 1000
    assert np.array_equal(parcel.open(), values)
