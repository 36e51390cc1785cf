"""All the tables that judge the models in one cohort."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from crlmrad import rbridge
from crlmrad.evaluation import discrimination
from crlmrad.evaluation.performance import performance_rows
from crlmrad.evaluation.scored_cohort import ScoredCohort
from crlmrad.evaluation.subgroups import hospital_rows, subgroup_rows
from crlmrad.results.key import KEY, Key
from crlmrad.results.tables import Tables, joined


def appraise(
    cohort: ScoredCohort,
    shown: Sequence[Key],
    leading: Sequence[Key],
    pairs: Sequence[tuple[Key, Key]] = (),
) -> Tables:
    """Rows by file stem; what does not apply is absent.

    The `shown` models get calibration and net benefit, and the `leading` ones risk groups and
    subgroups. The first of each of `pairs` is compared with the second.
    """
    headline = discrimination.headline(cohort)
    overlap = dict(zip(cohort.verdicts, headline["overlap"], strict=True))
    performance = performance_rows(cohort, headline)
    parts = [{"performance": performance, "survival_performance": _of_times(cohort, performance)}]
    parts += [
        {"comparison": discrimination.compared(cohort, pairs, metric, headline["overlap"])}
        for metric in dict.fromkeys([cohort.metric, "auc"] if pairs else [])
    ]
    for key in cohort.verdicts:
        own = {"predictions": cohort.rows(key)}
        if key in shown:
            own |= _probabilities(cohort, key) | {
                "hospitals": hospital_rows(cohort, key, overlap[key])
            }
        if key in leading:
            own |= _risk_groups(cohort, key) | {
                "subgroups": subgroup_rows(cohort, key, overlap[key])
            }
        parts.append({stem: key.label(rows, cohort=cohort.name) for stem, rows in own.items()})
    return joined(parts)


def _of_times(cohort: ScoredCohort, performance: pd.DataFrame) -> pd.DataFrame:
    """Rows of `survival_performance.csv`."""
    wanted = ["c_index", *["auc"] * (cohort.timed and cohort.horizon is not None)]
    rows = performance[performance["metric"].isin(wanted)]
    rows = rows.assign(
        time=np.where(rows["metric"] == "auc", cohort.horizon or np.nan, np.nan),
        metric=rows["metric"].replace("auc", "auc_t"),
    )
    return rows[[*KEY, "cohort", "metric", "time", *discrimination.LIMITS, "n", "events"]]


def _probabilities(cohort: ScoredCohort, key: Key) -> Tables:
    """Calibration and net benefit at the horizon."""
    rows = cohort.rows(key)
    if not rows["weight"].sum() > 0:
        return {}
    # A hospital that followed nobody to the horizon is in neither the observed nor the expected.
    hospital = np.zeros(len(rows)) if cohort.hospital is None else cohort.hospital.to_numpy()
    reached = rows["weight"].groupby(hospital).transform("sum").to_numpy() > 0
    rows = rows[reached]
    scored = {"outcome": rows["outcome"], "risk": rows["risk"], "weights": rows["weight"]}
    fold = None if cohort.fold is None else cohort.fold[0, reached]
    return {
        "calibration": rbridge.call("calibration_statistics", **scored, fold=fold),
        "calibration_curve": rbridge.call("calibration_curve", **scored),
        "decision_curve": rbridge.call("decision_curve", **scored),
    }


def _risk_groups(cohort: ScoredCohort, key: Key) -> Tables:
    if not cohort.timed:
        return {}
    one = cohort.verdicts[key]
    members = cohort.outcomes[["time", "event", "competing"]].reset_index(names="patient")
    members.insert(1, "group", np.where(one.high, "high", "low"))
    test = rbridge.call(
        "compare_risk_groups",
        **{name: members[name] for name in ("time", "event", "group", "competing")},
        overlap=1 if cohort.fold is None else discrimination.RATIO_OVERLAP,
        hospital=cohort.hospital,
    )
    members.insert(2, "cut", one.cut.mean(axis=0))
    return {"risk_groups": test, "risk_group_members": members}
