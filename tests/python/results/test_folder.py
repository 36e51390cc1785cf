import errno
import fcntl
import json
from itertools import count
from pathlib import Path

import pytest

from crlmrad import InputError
from crlmrad.results.folder import open_results

OLD = {"run.json": "old", "a.csv": "old", "tables/os/m": "old"}
NEW = {"run.json": "new", "a.csv": "new", "tables/recurrence/m": "new"}
MODEL = {"models/os/arrays.npz": "old"}


def publish(out, files, command="run", origin=""):
    with open_results(out, command, origin) as folder:
        stage(folder, files)
        folder.publish()


def stage(folder, files):
    for name, text in files.items():
        (folder.staging / name).parent.mkdir(parents=True, exist_ok=True)
        (folder.staging / name).write_text(text)


def contents(out):
    files = [file for file in out.rglob("*") if file.is_file() and ".crlmrad" not in file.parts]
    return {file.relative_to(out).as_posix(): file.read_text() for file in files}


def test_stale_files_go_and_the_users_stay(tmp_path):
    publish(tmp_path, OLD)
    (tmp_path / "notes.txt").write_text("mine")
    publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW | {"notes.txt": "mine"}
    assert not (tmp_path / "tables/os").exists()


def test_an_edited_file_is_kept(tmp_path, caplog):
    publish(tmp_path, OLD)
    for edit in ("first", "second"):
        (tmp_path / "a.csv").write_text(edit)
        publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW | {"edited/1/a.csv": "first", "edited/2/a.csv": "second"}
    assert "Your edited a.csv is kept as edited/2/a.csv." in caplog.text


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def test_another_study_loses_nothing(tmp_path, caplog):
    publish(tmp_path, OLD | MODEL, origin="first")
    publish(tmp_path, NEW, origin="second")
    assert contents(tmp_path) == NEW | under("earlier/1", OLD | MODEL)
    assert "another study" in caplog.text
    assert "earlier/1/" in caplog.text


def test_the_same_study_keeps_only_a_model_that_changes(tmp_path):
    publish(tmp_path, OLD | MODEL)
    publish(tmp_path, NEW | MODEL)
    assert contents(tmp_path) == NEW | MODEL
    refitted = dict.fromkeys(MODEL, "new")
    publish(tmp_path, OLD | refitted)
    assert contents(tmp_path) == OLD | refitted | under("earlier/1", MODEL | {"run.json": "new"})


@pytest.mark.parametrize(("written", "expected"), [(NEW, NEW), ({"a.csv": "half"}, OLD)])
def test_a_failure_publishes_the_results_only_if_they_are_whole(tmp_path, written, expected):
    publish(tmp_path, OLD)
    with pytest.raises(KeyError), open_results(tmp_path) as folder, folder.publishing():
        stage(folder, written)
        raise KeyError
    assert contents(tmp_path) == expected


def test_a_folder_that_was_sent_moves_nothing_out_of_itself(tmp_path):
    out = tmp_path / "mail/results"
    publish(out, OLD)
    (out / "letter").write_text("theirs")
    (out / ".crlmrad/staging").mkdir()
    (out / ".crlmrad/pending.json").write_text(json.dumps({"files": {"../../letter": ""}}))
    with open_results(out):
        assert not (tmp_path / "letter").exists()
        assert contents(out) == OLD | {"letter": "theirs"}


@pytest.mark.parametrize("refusal", [errno.ENOLCK, errno.ENOSYS])
def test_a_file_system_without_locks_still_admits_one_command(tmp_path, monkeypatch, refusal):
    def flock(*_):
        raise OSError(refusal, "No locks available")

    monkeypatch.setattr(fcntl, "flock", flock)
    with open_results(tmp_path), pytest.raises(InputError, match="Another crlmrad command"):
        publish(tmp_path, OLD)
    publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW


def test_an_error_leaves_earlier_results_whole(tmp_path):
    publish(tmp_path, OLD)
    with pytest.raises(InputError), open_results(tmp_path) as folder:
        (folder.staging / "a.csv").write_text("half")
        raise InputError("bad")
    assert contents(tmp_path) == OLD


@pytest.mark.parametrize("origin", ["", "another"])
def test_a_swap_broken_at_any_step_never_mixes_and_is_finished_next_time(
    tmp_path, monkeypatch, origin
):
    def failing(real, calls, step):
        def operation(*arguments, **keywords):
            if next(calls) == step:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments, **keywords)

        return operation

    outcomes = set()
    for step in count():
        out, calls = tmp_path / str(step), count()
        publish(out, OLD)
        with monkeypatch.context() as patch:
            for name in ("replace", "unlink", "write_bytes"):
                patch.setattr(Path, name, failing(getattr(Path, name), calls, step))
            try:
                publish(out, NEW, origin=origin)
            except OSError:
                pass
            else:
                break
        seen = {name: text for name, text in contents(out).items() if "earlier" not in name}
        assert len(set(seen.values())) <= 1
        assert "run.json" not in seen or seen in (OLD, NEW)
        with open_results(out):
            after = NEW | (under("earlier/1", OLD) if origin else {})
            assert contents(out) in (OLD, after)
            outcomes.add(contents(out) == after)
    assert step > 8
    assert outcomes == {False, True}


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
