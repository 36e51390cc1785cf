"""One model's discrimination within scanners, subgroups and hospitals."""

import numpy as np
import pandas as pd

from crlmrad import rbridge
from crlmrad.evaluation.discrimination import LIMITS, ranked
from crlmrad.evaluation.scored_cohort import ScoredCohort
from crlmrad.results.key import Key

# With fewer events or non-events than this, an estimate says nothing.
MIN_PER_CLASS = 5


def informative(outcomes: pd.DataFrame) -> bool:
    """Whether there are events enough, and enough patients to set them against."""
    timed = outcomes["time"].notna().all()
    events = outcomes["event" if timed else "outcome"]
    others = len(events) - MIN_PER_CLASS if timed else (events == 0).sum()
    return bool(min(events.sum(), others) >= MIN_PER_CLASS)


def subgroup_rows(cohort: ScoredCohort, key: Key, overlap: float) -> pd.DataFrame:
    """Rows of `subgroups.csv`, whose column `auc` holds the cohort's metric."""
    tables = [_by_level(cohort, key, overlap, name) for name in cohort.groups.columns]
    table = pd.concat([rows for rows in tables if len(rows)] or [pd.DataFrame()])
    return table.drop(columns="error", errors="ignore").rename(columns={"estimate": "auc"})


def hospital_rows(cohort: ScoredCohort, key: Key, overlap: float) -> pd.DataFrame:
    """Rows of `hospitals.csv`: each discovery hospital as it was left out, then all pooled."""
    if cohort.fold is None or cohort.hospital is None:
        return pd.DataFrame()
    if not np.array_equal(pd.factorize(cohort.hospital)[0], pd.factorize(cohort.fold[0])[0]):
        return pd.DataFrame()
    each = _by_level(cohort, key, overlap, "hospital").rename(columns={"level": "hospital"})
    pooled = rbridge.call("pool_hospitals", estimate=each["estimate"], error=each["error"])
    counted = each[each["error"] > 0]
    pooled = pooled.assign(
        metric=cohort.metric, n=counted["n"].sum(), events=counted["events"].sum()
    )
    return pd.concat([each.drop(columns=["variable", "error"]), pooled])


def _by_level(cohort: ScoredCohort, key: Key, overlap: float, variable: str) -> pd.DataFrame:
    rows, levels = [], cohort.groups[variable]
    for level in sorted(levels.dropna().unique()):
        members = cohort.among((levels == level).to_numpy(), key)
        found = dict.fromkeys([*LIMITS, "error"], np.nan)
        if informative(members.outcomes):
            estimates = ranked(members, cohort.metric, overlap)
            found = {name: estimates[name].item() for name in found}
        events = int(members.outcomes["event" if cohort.timed else "outcome"].sum())
        counts = {"metric": cohort.metric, "n": len(members.outcomes), "events": events}
        rows.append({"variable": variable, "level": level, **counts, **found})
    return pd.DataFrame(rows)
