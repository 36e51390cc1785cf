"""Performance and paired differences on real patients, with DeLong and bootstrap intervals."""

import numpy as np
import pandas as pd

from crlmrad import rbridge
from crlmrad.evaluation.metrics import METRICS, metrics, resampled_metrics, resamples
from crlmrad.evaluation.prediction_rows import labelled_groups
from crlmrad.protocols.plan import BOOTSTRAPS

_BOUNDS = ["lower", "upper"]


def _percentiles(resampled: pd.DataFrame) -> pd.DataFrame:
    return resampled.quantile([0.025, 0.975]).T.set_axis(_BOUNDS, axis=1)


def counted(table: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame:
    """A table indexed by metric, as rows of `performance.csv` for the patients in `scored`."""
    events = int(scored["outcome"].sum())
    counts = {"n": len(scored), "events": events, "event_rate": events / len(scored)}
    return table.rename_axis("metric").reset_index().assign(**counts)


def delong(outcome: pd.Series, risk: pd.Series) -> pd.Series:
    """The AUC of one score as `estimate`, `lower` and `upper`."""
    risks = pd.DataFrame({"risk": risk.to_numpy(dtype=float)})
    interval = rbridge.call("auc_interval", outcome=outcome.to_numpy(dtype=float), risks=risks)
    return interval[["estimate", *_BOUNDS]].iloc[0].astype(float)


def performance(predictions: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The five metrics with 95% intervals, for each configuration and cohort."""
    tables, weights = [], {}
    for key, cohort, scored in labelled_groups(predictions):
        if cohort not in weights:
            weights[cohort] = resamples(len(scored), BOOTSTRAPS, seed)
        table = _percentiles(resampled_metrics(scored, weights[cohort]))
        table.loc["auc"] = delong(scored["outcome"], scored["risk"])[_BOUNDS]
        table.insert(0, "estimate", metrics(scored))
        tables.append(key.label(counted(table, scored), cohort=cohort))
    return pd.concat(tables, ignore_index=True)


def paired_differences(scored: pd.DataFrame, reference: pd.DataFrame, seed: int) -> pd.DataFrame:
    """`scored` minus `reference` on the same patients in the same order, indexed by metric."""
    weights = resamples(len(scored), BOOTSTRAPS, seed)
    resampled = resampled_metrics(scored, weights) - resampled_metrics(reference, weights)
    table = _percentiles(resampled)
    table.insert(0, "difference", metrics(scored) - metrics(reference))
    # The added one keeps a p-value from claiming more than the number of resamples can show.
    tail = np.minimum((resampled <= 0).sum(), (resampled >= 0).sum())
    table["p"] = np.minimum(1, 2 * (tail + 1) / (resampled.count() + 1))
    table.loc["auc"] = rbridge.call(
        "compare_auc",
        outcome=scored["outcome"].to_numpy(dtype=float),
        risk=scored["risk"].to_numpy(),
        reference=reference["risk"].to_numpy(),
    )[table.columns].iloc[0]
    table["test"] = ["paired DeLong" if name == "auc" else "paired bootstrap" for name in METRICS]
    return table.rename(columns={bound: f"difference_{bound}" for bound in _BOUNDS})


def side_by_side(model: pd.DataFrame, reference: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """Rows of `comparison.csv` from three tables indexed by metric."""
    columns = ["estimate", *_BOUNDS]
    parts = [model[columns], reference[columns].add_prefix("reference_"), tests]
    return pd.concat(parts, axis=1).rename_axis("metric").reset_index()
