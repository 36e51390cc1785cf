import json
import os

import pytest

import crlmrad
from crlmrad import load_study, read_results
from crlmrad.pipeline import repeat
from crlmrad.results.folder import open_results
from pipeline.tiny_study import PARAMETERS, STUDY, tasks, write_scan, write_study


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr(repeat, "CLOCK_TICK_NS", 20_000_000)
    path = write_study(tmp_path / "data", ["001", "002"])
    (path.parent / "002-ct.nii.gz").unlink()
    (path.parent / "export/a").mkdir(parents=True)
    (path.parent / "introduction.md").write_text("First.")
    path.write_text(
        STUDY + "  later: {role: validation, clinical: clinical.csv, images: export}\n"
        "sections: {introduction: introduction.md}\n"
    )
    return path


def test_every_change_that_could_reach_the_results_changes_the_state(study, monkeypatch):
    def same_size_and_date(file):
        stat = file.stat()
        file.write_bytes(file.read_bytes().swapcase())
        os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))

    data = study.parent
    changes = [
        lambda: write_scan(data, "001", seed=1),
        lambda: write_scan(data, "002"),
        lambda: (data / "export/a/slice.dcm").write_text("new"),
        lambda: same_size_and_date(data / "export/a/slice.dcm"),
        lambda: same_size_and_date(data / "clinical.csv"),
        lambda: (data / "parameters.yaml").write_text(PARAMETERS.replace("10", "20")),
        lambda: (data / "introduction.md").write_text("Other."),
        lambda: study.write_text(study.read_text() + "seed: 2"),
        lambda: monkeypatch.setattr(crlmrad, "__version__", "99"),
        lambda: (data / "numpy-99.dist-info").mkdir() or monkeypatch.syspath_prepend(data),
    ]
    states = [repeat.study_state(load_study(study), report) for report in (True, False)]
    assert states[-1] == repeat.study_state(load_study(study), False)
    for change in changes:
        change()
        states.append(repeat.study_state(load_study(study), False))
    assert len(set(states)) == len(changes) + 2


def test_only_the_untouched_results_of_the_same_state_are_repeated(tmp_path):
    def publish(state):
        record = {
            "format_version": 1,
            "seconds": {"search": 9.0},
            "tasks": {"computed": 5, "reused": 2},
        }
        with open_results(tmp_path) as folder:
            (folder.staging / "run.json").write_text(json.dumps(record))
            (folder.staging / "performance.csv").write_text(state)
            folder.publish()
            repeat.remember(folder, state)

    def repeated(state):
        with open_results(tmp_path) as folder:
            return repeat.repeated(folder, state)

    assert not repeated("first")
    publish("first")
    publish("second")
    assert [repeated(state) for state in ("first", "second", "second")] == [False, True, True]
    assert tasks(tmp_path) == {"computed": 0, "reused": 7}
    assert read_results(tmp_path).run["seconds"] == {"search": 9.0}
    assert (tmp_path / "performance.csv").read_text() == "second"
    (tmp_path / "performance.csv").write_text("edited")
    assert not repeated("second")
    (tmp_path / "performance.csv").unlink()
    assert not repeated("second")
