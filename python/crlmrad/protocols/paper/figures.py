"""The published figures: means over five folds, their t intervals and Wilcoxon's tests."""

import pandas as pd
from scipy import stats

from crlmrad import rbridge
from crlmrad.evaluation.metrics import METRICS, metrics


def fold_metrics(scored: pd.DataFrame) -> pd.DataFrame:
    """The five metrics of each fold's rows."""
    by_fold = {fold: metrics(rows) for fold, rows in scored.groupby("fold")}
    return pd.DataFrame(by_fold).T.rename_axis("fold")


def t_interval(
    by_fold: pd.DataFrame, centre: pd.Series | None = None, floor: float = 0
) -> pd.DataFrame:
    """The 95% t interval over folds, around their mean or the finished model's own figure."""
    estimate = by_fold.mean() if centre is None else centre
    reach = stats.t.ppf(0.975, len(by_fold) - 1) * by_fold.sem()
    table = {"estimate": estimate, "lower": estimate - reach, "upper": estimate + reach}
    return pd.DataFrame(table).clip(floor, 1)


def compare(by_fold: pd.DataFrame, clinical: pd.DataFrame) -> pd.DataFrame:
    """Rows of `comparison.csv`, from two models' metrics by fold."""
    tests = pd.concat(
        rbridge.call("compare_folds", x=by_fold[name].to_numpy(), y=clinical[name].to_numpy())
        for name in METRICS
    ).set_axis(list(METRICS))
    difference = t_interval(by_fold - clinical, floor=-1)
    difference.columns = pd.Index(["difference", "difference_lower", "difference_upper"])
    tests = difference.join(tests[["p", "p_rank_sum"]]).assign(test="Wilcoxon signed-rank")
    return _side_by_side(t_interval(by_fold), t_interval(clinical), tests)


def counted(table: pd.DataFrame, scored: pd.DataFrame) -> pd.DataFrame:
    """A table indexed by metric, as rows of `performance.csv` for the patients in `scored`."""
    events = int(scored["outcome"].sum())
    counts = {"n": len(scored), "events": events, "event_rate": events / len(scored)}
    return table.rename_axis("metric").reset_index().assign(**counts)


def _side_by_side(
    model: pd.DataFrame, reference: pd.DataFrame, tests: pd.DataFrame
) -> pd.DataFrame:
    """Rows of `comparison.csv` from three tables indexed by metric."""
    columns = ["estimate", "lower", "upper"]
    parts = [model[columns], reference[columns].add_prefix("reference_"), tests]
    return pd.concat(parts, axis=1).rename_axis("metric").reset_index()
