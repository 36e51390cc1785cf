"""The one door to R: calls the functions of `R/` in this process, through rpy2."""

import os
from importlib.util import find_spec
from typing import Any

import pandas as pd

# Without R's development libraries pip builds rpy2's other mode alone. That works as well, but
# rpy2 would print an error in every process before turning to it.
if find_spec("_rinterface_cffi_api") is None:
    os.environ.setdefault("RPY2_CFFI_MODE", "ABI")


def call(function: str, **arguments: Any) -> pd.DataFrame:
    """Call a function of `R/` that returns a data frame.

    Arguments may be frames, Series, arrays, lists, scalars or None. Column names arrive unchanged,
    indexes are dropped, and gaps are NA in R and NaN in Python. R starts at the first call, and
    calls from several threads take turns. What R refuses as bad input raises `InputError`.
    """
    from crlmrad.rbridge.session import evaluate

    return evaluate(function, arguments)


def r_versions() -> dict[str, str]:
    """Versions of R and of the R packages that crlmrad uses, without loading them."""
    from crlmrad.compendium import root

    versions = call("package_versions", description=str(root() / "DESCRIPTION"))
    return dict(zip(versions["package"], versions["version"], strict=True))
