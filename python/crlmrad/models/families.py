"""Every model by name, with the ranges that its search draws from."""

from crlmrad.errors import InputError
from crlmrad.models import forests, linear
from crlmrad.models.calibration import logistic_calibration
from crlmrad.models.search import Between, Family, OneOf
from crlmrad.models.tuning import TunedFamily

_NETWORKS = ("tabnet", "mlp_sklearn", "mlp_ga", "mlp_bayes", "clinical_mlp")
_TIME_TO_EVENT = ("cox_net", "survival_forest")

_FOREST_DRAWS = {"quick": 2, "standard": 3, "paper": 12}
# Candidates are ranked on small forests. The final one is larger, which only steadies its risks.
_FOREST_STAGES = {"quick": (25,), "standard": (100,), "paper": (300,)}
_FOREST_REFIT = {
    "quick": {"n_estimators": 100},
    "standard": {"n_estimators": 500},
    "paper": {"n_estimators": 500},
}

_CLASSIFIERS = {
    "lda": TunedFamily(
        "scikit-learn",
        linear.fit_lda,
        ({"shrinkage": Between(0.05, 0.99)},),
        draws={"quick": 4, "standard": 8, "paper": 30},
        calibrate=logistic_calibration,
    ),
    "logit": TunedFamily(
        "scikit-learn",
        linear.fit_logit,
        (
            {"l2_per_feature": Between(0.003, 10, log=True)},
            {"l1_fraction": Between(0.05, 0.6, log=True)},
        ),
        draws={"quick": 3, "standard": 6, "paper": 20},
        calibrate=logistic_calibration,
    ),
    "naive_bayes": TunedFamily(
        "scikit-learn",
        linear.fit_naive_bayes,
        ({"var_smoothing": Between(0.01, 10, log=True)},),
        draws={"quick": 3, "standard": 6, "paper": 30},
        calibrate=logistic_calibration,
    ),
    "random_forest": TunedFamily(
        "scikit-learn",
        forests.fit_random_forest,
        (
            {
                "max_features_per_sqrt": Between(0.7, 2.5, log=True),
                "min_samples_leaf": Between(2, 10, log=True, integer=True),
            },
        ),
        _FOREST_DRAWS,
        _FOREST_STAGES,
        _FOREST_REFIT,
    ),
    "gradient_boosting": TunedFamily(
        "scikit-learn",
        forests.fit_boosting,
        (
            {
                "learning_rate": Between(0.02, 0.15, log=True),
                "max_depth": OneOf((1, 2, 3, 4)),
                "max_features_per_sqrt": Between(1, 4, log=True),
                "min_samples_leaf": Between(3, 15, log=True, integer=True),
            },
        ),
        draws={"quick": 2, "standard": 4, "paper": 20},
        stages={"quick": (25, 50), "standard": (40, 80, 160), "paper": (50, 100, 200, 300)},
        calibrate=logistic_calibration,
    ),
    "size": TunedFamily("scikit-learn", linear.fit_size),
    "clinical": TunedFamily("scikit-learn", linear.fit_clinical),
}


def family(name: str) -> Family:
    """The model family called `name`. Its library is imported only now."""
    if name in _CLASSIFIERS:
        return _CLASSIFIERS[name]
    if name in _TIME_TO_EVENT:
        return _time_to_event(name)
    if name in _NETWORKS:
        from crlmrad.models.neural.families import FAMILIES

        return FAMILIES[name]
    known = ", ".join([*_CLASSIFIERS, *_TIME_TO_EVENT, *_NETWORKS])
    raise InputError(f"There is no model called '{name}'. Choose from {known}.")


def _time_to_event(name: str) -> Family:
    from crlmrad.models import survival

    if name == "cox_net":
        return TunedFamily(
            "scikit-survival",
            survival.fit_cox_net,
            (
                {
                    "l1_ratio": Between(0.01, 0.9, log=True),
                    "alpha_fraction": Between(0.1, 0.7, log=True),
                },
            ),
            draws={"quick": 4, "standard": 10, "paper": 30},
            calibrate=survival.cox_calibration,
            rows=survival.timed_rows,
        )
    return TunedFamily(
        "scikit-survival",
        survival.fit_survival_forest,
        (
            {
                # Fewer than in the random forest: a log-rank split costs several Gini splits.
                "max_features_per_sqrt": Between(0.5, 1.5, log=True),
                "min_samples_leaf": Between(4, 15, log=True, integer=True),
            },
        ),
        _FOREST_DRAWS,
        _FOREST_STAGES,
        _FOREST_REFIT,
        rows=survival.timed_rows,
    )
