"""C-indices and AUCs with their intervals, and differences between models, by R."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from crlmrad import rbridge
from crlmrad.evaluation.scored_cohort import ScoredCohort, Verdicts
from crlmrad.results.key import Key

LIMITS = ["estimate", "lower", "upper"]
RATIO_OVERLAP = 3.0
"""The factor on the variance of a ratio from cross-validated scores; see docs/statistics.md."""


def headline(cohort: ScoredCohort) -> pd.DataFrame:
    """Each model's `cohort.metric`, with the `overlap` by which cross-validation widens it."""
    if cohort.fold is None:
        return ranked(cohort, cohort.metric, 1.0)
    fitted = {
        key: Verdicts.frozen(np.asarray(one.apparent), 0, 0) for key, one in cohort.verdicts.items()
    }
    apparent = ranked(replace(cohort, verdicts=fitted, fold=None), cohort.metric, 1.0)["estimate"]
    return rbridge.call("rank_models", **_arguments(cohort, cohort.metric), apparent=apparent)


def after_choice(cohort: ScoredCohort) -> pd.DataFrame:
    """As `headline`, for risks that no one model gave: as widely as for pure noise."""
    return rbridge.call("rank_models", **_arguments(cohort, cohort.metric), apparent=np.nan)


def ranked(cohort: ScoredCohort, metric: str, overlap: pd.Series | float) -> pd.DataFrame:
    """A row for each model: `estimate`, `lower`, `upper` and the standard `error`."""
    return rbridge.call("rank_models", **_arguments(cohort, metric), overlap=overlap)


def compared(
    cohort: ScoredCohort, pairs: Sequence[tuple[Key, Key]], metric: str, overlap: pd.Series
) -> pd.DataFrame:
    """Rows of `comparison.csv`: the first of each pair against the second."""
    number = {key: at for at, key in enumerate(cohort.verdicts, start=1)}
    table = rbridge.call(
        "compare_rankings",
        **_arguments(cohort, metric),
        model=[number[model] for model, _ in pairs],
        reference=[number[reference] for _, reference in pairs],
        overlap=overlap,
    )
    named = pd.DataFrame([model for model, _ in pairs]).assign(
        reference=[reference.model for _, reference in pairs], cohort=cohort.name, metric=metric
    )
    table = table.rename(columns=lambda name: name.replace(".", "_"))
    return named.join(table).assign(test="paired infinitesimal jackknife")


def _arguments(cohort: ScoredCohort, metric: str) -> dict[str, Any]:
    """A row for each patient in each repeat, as R/stat-discrimination.R describes them."""
    patients = len(cohort.outcomes)
    fold = np.ones((1, patients)) if cohort.fold is None else cohort.fold
    repeats = len(fold)
    rows = pd.concat([cohort.outcomes] * repeats).assign(
        patient=np.tile(np.arange(1, patients + 1), repeats),
        fold=(fold + fold.max() * np.arange(repeats)[:, None]).ravel(),
    )
    risks = np.full((fold.size, len(cohort.verdicts)), np.nan)
    for column, one in enumerate(cohort.verdicts.values()):
        risks[: one.risk.size, column] = one.risk.ravel()
    weights = np.tile(list(cohort.weights.values()), repeats).T if metric == "auc" else None
    return {
        "rows": rows.astype(float),
        "risks": risks,
        "metric": metric,
        "weights": weights,
        "at": cohort.horizon,
    }
