import pytest

from crlmrad import InputError
from crlmrad.cli import pyradiomics


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A stand-in whose setup.py reads its settings as PyRadiomics' does. pip installs nothing."""
    (tmp_path / "setup.py").write_text(
        "import configparser, setuptools\n"
        "configparser.SafeConfigParser().readfp(open('setup.cfg'))\n"
        "open('ran', 'w').close()\n"
        "setuptools.setup(name='stand-in', py_modules=[])\n"
    )
    monkeypatch.setattr(pyradiomics, "REQUIREMENT", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_DRY_RUN", "1")
    return tmp_path


def test_a_setup_script_with_the_old_names_runs(source):
    (source / "setup.cfg").touch()
    pyradiomics.install_pyradiomics()
    assert (source / "ran").exists()


def test_a_failed_build_is_reported_in_pips_words(source):
    with pytest.raises(InputError, match=r"(?s)C compiler. pip said:.*setup.cfg"):
        pyradiomics.install_pyradiomics()
