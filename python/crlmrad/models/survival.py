"""The elastic-net Cox model and the survival forest, which learn from times as well as events."""

from collections.abc import Sequence

import numpy as np
from sksurv.linear_model import CoxnetSurvivalAnalysis
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.tree import SurvivalTree
from sksurv.util import Surv

from crlmrad.errors import InputError
from crlmrad.models.additive import Additive
from crlmrad.models.calibration import posterior_slope
from crlmrad.models.families import FOREST_DRAWS, FOREST_REFIT, FOREST_STAGES
from crlmrad.models.forests import bagged, tree_settings
from crlmrad.models.likelihoods import FollowUp
from crlmrad.models.linked_sum import Scored
from crlmrad.models.samples import Array, Sample
from crlmrad.models.search import Between, Parameters
from crlmrad.models.trees import Trees
from crlmrad.models.tuning import TunedFamily

# A log-rank split costs time in proportion to the number of distinct times.
_FOREST_INTERVALS = 10
# A tree's cost grows with about the square of its rows, so a large cohort is shared among trees.
_MAX_ROWS_PER_TREE = 500


def timed_rows(train: Sample) -> Sample:
    """The patients with a time, those censored before the horizon among them."""
    train = train.rows(_has_time(train))
    if not np.any(train.event):
        raise InputError(
            "No patient of a training set has an event with a time, so no time-to-event model "
            "can be fitted. Check the endpoint's event and time columns."
        )
    return train


def _follow_up(sample: Sample) -> FollowUp:
    """That of a sample from `timed_rows`.

    Without a horizon, risks are for the first time at which the Kaplan-Meier risk reaches the share
    of patients who had the event, so that they are on the scale of the binary outcome.
    """
    time, event = np.asarray(sample.time, dtype=float), np.asarray(sample.event, dtype=bool)
    horizon = sample.horizon
    if horizon is None:
        times, survival = kaplan_meier_estimator(event, time)
        horizon = times[np.argmax(1 - survival >= event.mean() - 1e-12)]
    return FollowUp(time, event, np.zeros_like(event), horizon)


def _coarse(follow_up: FollowUp) -> tuple[Array, int]:
    """Times as interval numbers, and the number of the interval that ends at the horizon.

    As in a life table, an event counts at the end of its interval, a censoring at the nearer end.
    """
    time, event = follow_up.time, follow_up.event
    quantiles = np.linspace(0, 1, _FOREST_INTERVALS + 1)[1:]
    ends = np.unique([*np.quantile(time[event], quantiles), follow_up.horizon])
    middles = (np.r_[0, ends[:-1]] + ends) / 2
    interval = np.where(event, np.searchsorted(ends, time) + 1, np.searchsorted(middles, time))
    return interval, int(np.searchsorted(ends, follow_up.horizon)) + 1


def fit_cox_net(candidates: Sequence[Parameters], train: Sample, seed: int) -> list[Scored]:
    """Cox models whose penalty is `alpha_fraction` of the smallest that would keep no feature."""
    follow_up = _follow_up(train)
    centre = train.x.mean(axis=0)
    x = train.x - centre
    gradient = max(np.abs(follow_up.residuals(np.zeros(len(x))) @ x).max() / len(x), 1e-12)
    y = Surv.from_arrays(follow_up.event, follow_up.time)

    models: list[Scored] = []
    for candidate in candidates:
        # Coordinate descent is quicker and safer down a short path than from a cold start.
        fractions = np.geomspace(1, candidate["alpha_fraction"], 5)[1:]
        alphas = fractions * gradient / candidate["l1_ratio"]
        cox = CoxnetSurvivalAnalysis(alphas=alphas, l1_ratio=candidate["l1_ratio"], tol=1e-5)
        linear = cox.fit(x, y).coef_[:, -1].copy()
        intercept = follow_up.intercept(x @ linear) - float(centre @ linear)
        models.append(Additive(linear, intercept=intercept, link="cloglog"))
    return models


def cox_calibration(score: Array, held_out: Sample) -> tuple[float, float]:
    """The slope and intercept that turn held-out scores into log cumulative hazards."""
    score, follow_up = score[_has_time(held_out)], _follow_up(timed_rows(held_out))

    slope = posterior_slope(score, follow_up.log_likelihood)
    return slope, follow_up.intercept(slope * score)


def fit_survival_forest(candidates: Sequence[Parameters], train: Sample, seed: int) -> list[Scored]:
    """Log-rank forests whose risk is the mean Kaplan-Meier risk in a patient's leaves."""
    follow_up = _follow_up(train)
    interval, last = _coarse(follow_up)
    times = np.unique(interval).astype(float)
    # The outcome as the library's own forest hands it to a tree.
    y = (
        np.c_[interval, follow_up.event].astype(float),
        times,
        np.isin(times, interval[follow_up.event]),
    )
    drawn, reached = min(len(interval), _MAX_ROWS_PER_TREE), times <= last
    models: list[Scored] = []
    for candidate in candidates:
        settings = tree_settings(candidate, train, seed)
        trees = list(bagged(SurvivalTree, train.x, y, drawn, **settings))
        survival = [tree.value[:, reached, 1].min(axis=1, initial=1) for tree in trees]
        values = [(1 - each) / len(trees) for each in survival]
        models.append(Trees.of(trees, values, link="identity"))
    return models


def _has_time(sample: Sample) -> Array:
    if sample.time is None or sample.event is None:
        raise InputError(
            "cox_net and survival_forest need follow-up times. Give the endpoint a `time`, or "
            "leave these models out."
        )
    return ~np.isnan(sample.time) & ~np.isnan(sample.event)


COX_NET = TunedFamily(
    "scikit-survival",
    fit_cox_net,
    (
        {
            "l1_ratio": Between(0.01, 0.9, log=True),
            "alpha_fraction": Between(0.1, 0.7, log=True),
        },
    ),
    draws={"quick": 4, "standard": 10, "paper": 30},
    calibrate=cox_calibration,
    rows=timed_rows,
)
SURVIVAL_FOREST = TunedFamily(
    "scikit-survival",
    fit_survival_forest,
    (
        {
            # Fewer than in the random forest: a log-rank split costs several Gini splits.
            "max_features_per_sqrt": Between(0.5, 1.5, log=True),
            "min_samples_leaf": Between(4, 15, log=True, integer=True),
        },
    ),
    FOREST_DRAWS,
    FOREST_STAGES,
    FOREST_REFIT,
    rows=timed_rows,
)
