"""Every model's rows of `performance.csv` in one cohort."""

import numpy as np
import pandas as pd

from crlmrad import rbridge
from crlmrad.evaluation.discrimination import LIMITS, ranked
from crlmrad.evaluation.metrics import METRICS, denominators, metrics
from crlmrad.evaluation.scored_cohort import ScoredCohort
from crlmrad.results.key import Key


def performance_rows(cohort: ScoredCohort, headline: pd.DataFrame) -> pd.DataFrame:
    """`headline` is the cohort's own, from `discrimination.headline`."""
    keys, overlap = list(cohort.verdicts), headline["overlap"]
    others = ["uno_c"] * (cohort.horizon is not None) + ["auc"] if cohort.timed else []
    rankings = {cohort.metric: headline} | {name: ranked(cohort, name, overlap) for name in others}
    shares = pd.concat(map(_shares, [cohort] * len(keys), keys, strict=True), keys=range(len(keys)))
    limits = rbridge.call(
        "share_interval", share=shares["share"], n=shares["n"] / overlap.to_numpy().repeat(4)
    ).set_axis(shares.index)
    outcome, tables = cohort.outcomes["outcome"], []
    for at, key in enumerate(keys):
        table = pd.DataFrame({name: one.loc[at, LIMITS] for name, one in rankings.items()}).T
        table = pd.concat([table, limits.loc[at]]).rename_axis("metric").reset_index()
        events = np.where(
            table["metric"] == "c_index", cohort.outcomes["event"].sum(), outcome.sum()
        )
        weight = cohort.weights[key]
        rate = np.average(outcome.fillna(0), weights=weight) if weight.sum() > 0 else np.nan
        counts = {"n": len(outcome), "events": events.astype(int), "event_rate": rate}
        tables.append(key.label(table.assign(**counts), cohort=cohort.name))
    return pd.concat(tables, ignore_index=True)


def _shares(cohort: ScoredCohort, key: Key) -> pd.DataFrame:
    """The metrics that are shares, and the effective number of patients behind each.

    The AUPRC is treated as a share of the events (Boyd, Eng and Page 2013).
    """
    rows = cohort.rows(key)
    # Two fits' risks are on different scales, so each patient is ranked within the fold.
    within = rows.groupby("fold", dropna=False)["risk"]
    rows["risk"] = (within.rank() - 0.5) / within.transform("size")
    rows = rows[rows["weight"] > 0]
    table = pd.DataFrame(np.nan, list(METRICS[1:]), ["share", "n"])
    if len(rows):
        weight, among = rows["weight"].to_numpy(), denominators(rows["outcome"].to_numpy(float))
        among["auprc"] = among["sensitivity"]
        table["share"] = metrics(rows).clip(0, 1)
        table["n"] = pd.Series(
            {
                name: (weight @ who) ** 2 / (weight**2 @ who)
                for name, who in among.items()
                if who.any()
            }
        )
    return table
