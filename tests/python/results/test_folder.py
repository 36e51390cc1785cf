import errno
from itertools import count
from pathlib import Path

import pytest

from crlmrad import InputError
from crlmrad.results.folder import open_results

OLD = {"run.json": "old", "a.csv": "old", "models/os/m": "old"}
NEW = {"run.json": "new", "a.csv": "new", "models/recurrence/m": "new"}


def publish(out, files, command="run"):
    with open_results(out, command) as folder:
        for name, text in files.items():
            (folder.staging / name).parent.mkdir(parents=True, exist_ok=True)
            (folder.staging / name).write_text(text)
        folder.publish()


def contents(out):
    files = [file for file in out.rglob("*") if file.is_file() and ".crlmrad" not in file.parts]
    return {file.relative_to(out).as_posix(): file.read_text() for file in files}


def test_stale_files_go_and_the_users_stay(tmp_path):
    publish(tmp_path, OLD)
    (tmp_path / "notes.txt").write_text("mine")
    publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW | {"notes.txt": "mine"}
    assert not (tmp_path / "models/os").exists()


def test_an_edited_file_is_kept(tmp_path):
    publish(tmp_path, OLD)
    for edit in ("first", "second"):
        (tmp_path / "a.csv").write_text(edit)
        publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW | {"edited/1/a.csv": "first", "edited/2/a.csv": "second"}


def test_an_error_leaves_earlier_results_whole(tmp_path):
    publish(tmp_path, OLD)
    with pytest.raises(InputError), open_results(tmp_path) as folder:
        (folder.staging / "a.csv").write_text("half")
        raise InputError("bad")
    assert contents(tmp_path) == OLD


def test_a_swap_broken_at_any_step_never_mixes_and_is_finished_next_time(tmp_path, monkeypatch):
    def failing(real, calls, step):
        def operation(*arguments, **keywords):
            if next(calls) == step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **keywords)

        return operation

    for step in count():
        out, calls = tmp_path / str(step), count()
        publish(out, OLD)
        with monkeypatch.context() as patch:
            for name in ("replace", "unlink", "write_bytes"):
                patch.setattr(Path, name, failing(getattr(Path, name), calls, step))
            try:
                publish(out, NEW)
            except OSError:
                pass
            else:
                break
        seen = contents(out)
        assert len(set(seen.values())) <= 1
        assert "run.json" not in seen or seen in (OLD, NEW)
        with open_results(out):
            assert contents(out) == (OLD if step < 2 else NEW)
    assert step > 8


def test_a_foreign_folder_is_left_untouched(tmp_path):
    (tmp_path / "run.json").write_text("theirs")
    with pytest.raises(InputError, match="did not write"):
        publish(tmp_path, NEW)
    with pytest.raises(InputError, match="cannot be the results folder"):
        publish(tmp_path / "run.json", NEW)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("run.json", "theirs")
    ]


def test_a_folder_in_use_is_refused(tmp_path):
    with open_results(tmp_path) as folder:
        (folder.staging / "a.csv").write_text("first")
        with pytest.raises(InputError, match="Another crlmrad command"):
            publish(tmp_path, NEW)
        folder.publish()
    assert contents(tmp_path) == {"a.csv": "first"}


def test_only_a_check_gives_way_to_another_command(tmp_path):
    publish(tmp_path, OLD, "check")
    publish(tmp_path, NEW, "run")
    with pytest.raises(InputError, match="holds the results of `crlmrad run`"):
        publish(tmp_path, OLD, "extract")
    assert contents(tmp_path) == NEW
