"""Install PyRadiomics, whose releases pip alone cannot build on today's Python."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from crlmrad.errors import InputError

# The source of 3.1.0 was published without its C headers.
REQUIREMENT = "pyradiomics==3.0.1"
# Its setup.py reads its own version through two names that Python 3.12 removed.
_OLD_NAMES = """\
import configparser

configparser.SafeConfigParser = configparser.ConfigParser
configparser.ConfigParser.readfp = configparser.ConfigParser.read_file
"""


def install_pyradiomics() -> None:
    """Build the published source as it is, against this NumPy, through pip and its settings."""
    with TemporaryDirectory() as folder:
        Path(folder, "sitecustomize.py").write_text(_OLD_NAMES)
        for arguments in (["setuptools"], ["--no-build-isolation", REQUIREMENT]):
            pip = subprocess.run(
                [sys.executable, "-m", "pip", "install", *arguments],
                env=os.environ | {"PYTHONPATH": folder},
                capture_output=True,
                text=True,
                check=False,
            )
            if pip.returncode:
                said = "\n".join(pip.stderr.strip().splitlines()[-15:])
                raise InputError(
                    f"pip could not install {arguments[-1]}. PyRadiomics needs a network and a C "
                    f"compiler. pip said:\n{said}"
                )
