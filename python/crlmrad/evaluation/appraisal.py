"""What reviewers ask beyond the AUC: calibration, net benefit and time to event, by R."""

from collections.abc import Iterator

import pandas as pd

from crlmrad import rbridge
from crlmrad.results.key import KEY

_SCORE = [*KEY, "cohort"]
_OF_PROBABILITIES = {
    "calibration": "calibration_statistics",
    "calibration_curve": "calibration_curve",
    "decision_curve": "decision_curve",
}


def appraise(predictions: pd.DataFrame, horizon: float | None) -> dict[str, pd.DataFrame]:
    """Tables that appraise one endpoint's risks, by file stem; those that do not apply are absent.

    `predictions` holds rows of `predictions.csv`, discovery first, with each patient's `time` and
    `event`, `shown` (calibrate this model, and draw its decision curve) and `group` ("low", "high"
    or missing). The time-dependent AUC is taken at `horizon`; without one, at the median observed
    time of the first cohort.
    """
    labelled = predictions[predictions["shown"].astype(bool)].dropna(subset=["outcome", "risk"])
    timed = predictions.dropna(subset=["time", "event"])
    parts = {
        stem: list(_for_each_score(labelled, function, ["outcome", "risk"]))
        for stem, function in _OF_PROBABILITIES.items()
    }
    parts["survival_performance"] = list(_survival_performance(timed, horizon))
    parts["risk_groups"] = list(
        _for_each_score(
            timed.dropna(subset="group"), "compare_risk_groups", ["time", "event", "group"]
        )
    )
    return {stem: pd.concat(tables, ignore_index=True) for stem, tables in parts.items() if tables}


def _for_each_score(
    predictions: pd.DataFrame, function: str, arguments: list[str]
) -> Iterator[pd.DataFrame]:
    for _, rows in predictions.groupby(_SCORE, sort=False):
        table = rbridge.call(function, **{name: rows[name] for name in arguments})
        yield rows[_SCORE].head(1).merge(table, how="cross")


def _survival_performance(timed: pd.DataFrame, at: float | None) -> Iterator[pd.DataFrame]:
    for _, rows in timed.groupby("cohort", sort=False):
        patients = rows.drop_duplicates("patient").set_index("patient")
        if at is None:
            at = float(patients["time"].median())
        # All of a cohort's scores go in one call, which estimates the censoring weights once.
        numbered = rows.assign(score=rows.groupby(KEY, sort=False).ngroup())
        keys = numbered.drop_duplicates("score")[_SCORE].reset_index(drop=True)
        risks = numbered.pivot(index="patient", columns="score", values="risk").loc[patients.index]
        scored = {"time": patients["time"], "event": patients["event"], "risks": risks}
        for metric, time, table in (
            ("c_index", float("nan"), rbridge.call("concordance_index", **scored)),
            ("auc_t", at, rbridge.call("time_dependent_auc", **scored, at=at)),
        ):
            yield keys.assign(metric=metric, time=time).join(table.drop(columns="score"))
