"""Rows of `predictions.csv` and `search.csv`."""

import json
from collections.abc import Sequence

import numpy as np
import pandas as pd

from crlmrad.models.samples import Array
from crlmrad.models.search import Candidate
from crlmrad.results.key import Key


def scored_rows(
    outcome: pd.Series, risk: Array, threshold: float | Array, fold: Array | None = None
) -> pd.DataFrame:
    """One model's verdict on the patients that index `outcome`."""
    return pd.DataFrame(
        {
            "patient": outcome.index,
            "outcome": outcome.astype("Int64").array,
            "risk": risk,
            "predicted": (risk >= threshold).astype(int),
            "fold": pd.array(np.full(len(risk), None) if fold is None else fold, dtype="Int64"),
            "synthetic": False,
        }
    )


def search_rows(key: Key, candidates: Sequence[Candidate], outer_fold: int) -> pd.DataFrame:
    """Every candidate of one search. Outer fold 0 is the whole discovery cohort."""
    rows = [
        (json.dumps(tried.parameters, sort_keys=True), tried.score, tried.fits, tried.epochs)
        for tried in candidates
    ]
    table = pd.DataFrame(rows, columns=["parameters", "score", "fits", "epochs"])
    return key.label(table.assign(outer_fold=outer_fold))
