import os
import socket
import subprocess
import sys

import pytest

import crlmrad as package
from crlmrad import InputError
from crlmrad.cli import main
from crlmrad.results.folder import open_results
from crlmrad.tasks import pools
from crlmrad.tasks.cache import Cache
from pipeline.tiny_study import PATIENTS, STUDY, crlmrad, table, write_study


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "data")


def status(*arguments):
    return main([str(argument) for argument in arguments])


def test_help_imports_no_library():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "crlmrad", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "extract" in imports.stdout
    assert "argparse" in imports.stderr
    assert not [name for name in ("numpy", "pydantic", "rpy2") if name in imports.stderr]


def test_the_python_interface_is_complete():
    assert all(callable(getattr(package, name)) for name in package.__all__)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run absent.yml --out out", "absent.yml"),
        ("check data --out out", "data"),
        ("check data/study.yml --out data", "did not write"),
        ("extract absent --out out", "does not exist"),
        ("extract data/clinical.csv --out out", "lesions"),
        ("extract data/images.csv --out out --extraction papr", "papr"),
        ("predict data data/images.csv --out out", "model"),
        ("init --clinical data/clinical.csv --out data/study.yml", "exists already"),
    ],
)
def test_bad_input_gets_a_message_and_exit_code_2(study, arguments, cause, monkeypatch, capsys):
    monkeypatch.chdir(study.parent.parent)
    assert status(*arguments.split()) == 2
    assert cause in capsys.readouterr().err
    assert study.read_text() == STUDY


def test_check_lists_every_problem_at_once(study, tmp_path):
    with (study.parent / "clinical.csv").open("a") as clinical:
        clinical.write("\n001,0")
    (study.parent / "007-ct.nii.gz").unlink()

    done = crlmrad("check", study, "--out", tmp_path / "out", status=2)
    problems = table(tmp_path / "out/problems.csv").dropna(subset="patient")
    assert dict(zip(problems.patient, problems.severity, strict=True)) == {
        "001": "error",
        "007": "excluded",
    }
    assert "repeated" in done.stderr
    assert "007" in done.stdout


def test_check_leaves_the_results_of_a_run_alone(study, tmp_path):
    out = tmp_path / "out"
    with open_results(out) as folder:
        (folder.staging / "cohort.csv").write_text("of the run")
        folder.publish()
    assert status("check", study, "--out", out) == 0
    assert (out / "cohort.csv").read_text() == "of the run"
    assert table(out / "check/cohort.csv").patient.tolist() == PATIENTS


def test_init_writes_paths_that_lead_from_the_draft_to_the_data(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = "init --clinical data/clinical.csv --images data/images.csv --out new/study.yml"
    assert status(*given.split()) == 0
    assert "../data/clinical.csv" in (tmp_path / "new/study.yml").read_text()


def test_a_scheduler_that_does_not_answer_is_bad_input(monkeypatch, tmp_path):
    monkeypatch.setattr(pools, "_CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            pools.DaskPool(f"tcp://127.0.0.1:{ours.getsockname()[1]}", Cache(tmp_path))


def test_doctor_names_what_is_missing_and_how_to_install_it(tmp_path):
    assert "MISSING" not in crlmrad("doctor").stdout
    said = crlmrad("doctor", status=1, env=os.environ | {"PATH": str(tmp_path)}).stdout
    assert said.count("MISSING") == 2
    assert "conda-forge r-base" in said
    assert "conda-forge quarto" in said
