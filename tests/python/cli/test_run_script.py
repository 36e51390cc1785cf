"""`./run` on machines that we do not have, with stand-ins for the programs that it calls."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from pipeline.waiting import wait_until

ROOT = Path(__file__).resolve().parents[3]
# Not flock: macOS has none, and on some clusters it fails.
TOOLS = "bash cat cksum cp dirname find ln mkdir mv readlink rm sed sleep sort touch"
STAND_INS = {
    "uname": 'case $1 in -s) echo "$SYSTEM" ;; -m) echo "$MACHINE" ;; *) echo node1 ;; esac',
    "micromamba": """
        echo "conda $1" >> calls
        while [ "$1" != --prefix ]; do shift; done
        mkdir -p "$2/bin" && touch "$2/half-built"
        while [ -f hold ]; do sleep 0.02; done
        [ ! -f conda-fails ] && rm "$2/half-built" && cp stand-ins/{python,R} "$2/bin"
    """,
    "python": 'echo "$2 $3" >> calls; [ ! -f "$2-fails" ] && [ ! -f "$4-fails" ]',
    "R": "echo R >> calls; [ ! -f R-fails ]",
}
LOCKED = ["conda create", *["pip install"] * 2, *["crlmrad fetch"] * 2, "R"]
UNLOCKED = ["conda env", "pip install", *["crlmrad fetch"] * 2, "R"]


class Clone:
    def __init__(self, folder):
        self.folder, programs = folder, folder / "stand-ins"
        for name in ("stand-ins", "R", "man", "inst"):
            (folder / name).mkdir(parents=True)
        for name in ("run", "environment.yml", "pyproject.toml", "DESCRIPTION", "NAMESPACE"):
            shutil.copy(ROOT / name, folder)
        shutil.copytree(ROOT / "locks", folder / "locks")
        for name in TOOLS.split():
            (programs / name).symlink_to(shutil.which(name))
        for name, body in STAND_INS.items():
            (programs / name).write_text(f"#!{shutil.which('bash')}\n{body}\n")
            (programs / name).chmod(0o755)
        self.environment = {"PATH": str(programs), "SYSTEM": "Linux", "MACHINE": "x86_64"}

    def start(self, **variables):
        return subprocess.Popen(
            ["./run", "touch", "ran"],
            cwd=self.folder,
            env=self.environment | variables,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(self, status=0, **variables):
        """The programs that one call of ./run started. `said` is what it printed."""
        for name in ("calls", "ran"):
            (self.folder / name).unlink(missing_ok=True)
        process = self.start(**variables)
        self.said = process.communicate(timeout=120)[1]
        assert process.returncode == status, self.said
        assert (self.folder / "ran").exists() == (status == 0)
        return self.calls()

    def calls(self):
        file = self.folder / "calls"
        return file.read_text().splitlines() if file.exists() else []


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path / "a clone")


def test_it_builds_once_and_then_only_what_has_changed(clone):
    assert clone.run() == LOCKED
    assert clone.run() == []
    (clone.folder / "R/new.R").write_text("1")
    assert clone.run() == ["R"]


def test_an_intel_mac_is_told_before_anything_is_built(clone):
    assert clone.run(2, SYSTEM="Darwin") == []
    assert "Intel Mac" in clone.said
    assert not (clone.folder / ".env").exists()


@pytest.mark.parametrize(("system", "machine"), [("Darwin", "arm64"), ("Linux", "aarch64")])
def test_a_platform_without_locks_is_built_from_the_environment_file(clone, system, machine):
    assert clone.run(SYSTEM=system, MACHINE=machine) == UNLOCKED
    assert "- cxx-compiler" in (clone.folder / "environment.yml").read_text()


@pytest.mark.parametrize(("program", "reached"), [("conda", 1), ("pip", 2), ("R", 6)])
def test_a_failed_step_stops_the_script_without_set_e_and_is_tried_again(clone, program, reached):
    assert "\nset -e" not in (clone.folder / "run").read_text()
    (clone.folder / f"{program}-fails").touch()
    assert clone.run(1) == LOCKED[:reached]
    (clone.folder / f"{program}-fails").unlink()
    assert clone.run() == LOCKED[reached - 1 :]


def test_a_failed_download_of_the_liver_network_stops_nothing(clone):
    (clone.folder / "liver-fails").touch()
    assert clone.run() == LOCKED
    assert "./run crlmrad fetch liver" in clone.said
    assert clone.run() == []


def test_an_unlocked_environment_stays_until_locks_are_asked_for(clone):
    assert clone.run(CRLMRAD_UNLOCKED="1") == UNLOCKED
    assert clone.run() == []
    assert clone.run(CRLMRAD_UNLOCKED="0") == LOCKED
    assert clone.run() == []


def test_a_second_call_waits_for_the_build_of_the_first(clone):
    (clone.folder / "hold").touch()
    with clone.start() as first:
        try:
            wait_until((clone.folder / ".env/conda/half-built").exists, first)
            second = clone.start()
            assert "waiting for the build" in second.stderr.readline()
        finally:
            (clone.folder / "hold").unlink()
        second.communicate(timeout=120)
    assert (first.returncode, second.returncode) == (0, 0)
    assert clone.calls() == LOCKED


def test_a_build_that_was_killed_is_started_again(clone):
    (clone.folder / "hold").touch()
    with clone.start() as first:
        try:
            wait_until((clone.folder / ".env/conda/half-built").exists, first)
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    (clone.folder / "hold").unlink()
    assert clone.run() == LOCKED
