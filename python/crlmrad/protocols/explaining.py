"""What both protocols do with their explained model: SHAP, then cutpoints and Cox regression."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from crlmrad.evaluation.explanation import (
    condensed,
    explain,
    importance_rows,
    shap_rows,
    top_features,
)
from crlmrad.evaluation.prognosis import cox_table
from crlmrad.features.ratio import unstable_ratios
from crlmrad.models.linked_sum import Scored
from crlmrad.models.risk_model import RiskModel
from crlmrad.models.scales import scale_of
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Findings, Map
from crlmrad.results.tables import Tables

_SAMPLING_TASKS = 8
_TESTS = [
    *("lower", "upper", "p", "p_adjusted", "p_logrank"),
    *("lower_per_sd", "upper_per_sd", "p_per_sd"),
]


def explanation_tables(
    findings: Findings,
    cohorts: Sequence[Patients],
    background: pd.DataFrame | None,
    icc: Mapping[str, pd.Series],
    seed: int,
    run: Map,
) -> Tables:
    """`background` holds discovery's denominators of the ratios, and `icc` is by feature set."""
    key, discovery = findings.explained, findings.discovery
    model, label = findings.models[key], f"{key.endpoint}, {key.protocol}"
    read = replace(discovery, inputs={name: discovery.inputs[name] for name in model.preparations})
    if isinstance(model.predictor, Scored):
        ((ranks, shap),) = run(f"{label}: SHAP", _explained_at_once, [(model, read, seed)])
    else:
        shares = np.array_split(np.arange(len(discovery.outcomes)), _SAMPLING_TASKS)
        sampled = run(f"{label}: SHAP", explain, [(model, read, rows, seed) for rows in shares])
        ranks, shap = condensed(pd.concat(sampled))
    importance = importance_rows(ranks, findings.fold_rankings)
    unstable = pd.Series(dtype=bool) if background is None else unstable_ratios(background)
    importance["unstable_ratio"] = (importance["source"] == "ratio") & importance["feature"].isin(
        unstable.index[unstable]
    )
    named = zip(importance["source"], importance["feature"], strict=True)
    importance["icc"] = [icc[source].get(name) if source in icc else None for source, name in named]
    top = top_features(shap)
    values = {
        one.cohort: pd.DataFrame({(source, name): one.inputs[source][name] for source, name in top})
        for one in cohorts
    }
    outcomes = {one.cohort: one.outcomes[["time", "event"]] for one in cohorts}
    (cox,) = run(f"{label}: Cox", cox_table, [(values, outcomes, discovery.cohort)])
    if not findings.tested_in_sample:
        # These features were picked for predicting these outcomes, so no test holds its level.
        cox.loc[cox["in_sample"].astype(bool), _TESTS] = np.nan
    scale = scale_of(model.predictor).name
    return {
        "importance": key.label(importance.assign(scale=scale)),
        "shap": key.label(shap_rows(shap, discovery.inputs).assign(scale=scale)),
        "cox": pd.concat([pd.DataFrame(key._asdict(), cox.index).iloc[:, :2], cox], axis=1),
    }


def _explained_at_once(
    model: RiskModel, patients: Patients, seed: int
) -> tuple[pd.Series, pd.DataFrame]:
    """Condensed in the worker: every value of a large study would fill the cache."""
    return condensed(explain(model, patients, slice(None), seed))
