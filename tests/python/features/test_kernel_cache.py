"""Kernels are compiled once, and found again by other processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import crlmrad
from crlmrad import extract_features
from features.scenes import lesion

WHOLE_ENGINE = """
import gc
from numba.core.dispatcher import Dispatcher
from crlmrad import extract_features
from features.scenes import lesion

extract_features(*lesion(seed=1), "paper")
kernels = [k.stats for k in gc.get_objects() if isinstance(k, Dispatcher)]
print(sum(len(k.cache_hits) for k in kernels), sum(len(k.cache_misses) for k in kernels))
"""
ONE_KERNEL = """
from crlmrad.features.fast.cells import n_log_n

n_log_n(3)
print(len(n_log_n.stats.cache_hits))
"""


def run(code, path, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    variables = inherited | {"PYTHONPATH": str(path)} | environment
    return subprocess.run(
        [sys.executable, "-c", code], env=variables, capture_output=True, text=True
    )


def unwritable_install(folder):
    """A copy of the package with a file where the cache would go, which stops even root."""
    package = folder / "site/crlmrad"
    source = Path(crlmrad.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__", "_compendium"))
    (package / "features/fast/__pycache__").touch()
    return package.parent


def test_a_second_process_compiles_nothing():
    extract_features(*lesion())
    cache = os.environ.get("NUMBA_CACHE_DIR", "")
    path = os.pathsep.join(str(Path(file).parents[1]) for file in (__file__, crlmrad.__file__))
    done = run(WHOLE_ENGINE, path, NUMBA_CACHE_DIR=cache)
    loaded, compiled = map(int, done.stdout.split())
    assert loaded > 0 and compiled == 0


def test_a_read_only_install_keeps_its_kernels_in_the_users_cache(tmp_path):
    site, home = unwritable_install(tmp_path), str(tmp_path / "home")
    hits = [run(ONE_KERNEL, site, HOME=home, XDG_CACHE_HOME=home).stdout.strip() for _ in range(2)]
    assert hits == ["0", "1"]


def test_with_nowhere_to_write_the_remedy_is_named(tmp_path):
    home = tmp_path / "a file"
    home.touch()
    code = "import crlmrad; crlmrad.extract_features(None, None)"
    done = run(code, unwritable_install(tmp_path), HOME=str(home), XDG_CACHE_HOME=str(home))
    assert "ImportError" in done.stderr and "Set NUMBA_CACHE_DIR" in done.stderr
