"""The one door to R: calls the functions of `R/` in this process, through rpy2."""

from typing import Any

import pandas as pd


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
