"""The classical model families, with the ranges that their searches draw from."""

from crlmrad.models import forests, linear
from crlmrad.models.calibration import logistic_calibration
from crlmrad.models.search import Between, OneOf
from crlmrad.models.tuning import TunedFamily

FOREST_DRAWS = {"quick": 2, "standard": 3, "paper": 12}
# Candidates are ranked on small forests. The final one is larger, which only steadies its risks.
FOREST_STAGES = {"quick": (25,), "standard": (100,), "paper": (300,)}
FOREST_REFIT = {
    "quick": {"n_estimators": 100},
    "standard": {"n_estimators": 500},
    "paper": {"n_estimators": 500},
}


LDA = TunedFamily(
    "scikit-learn",
    linear.fit_lda,
    ({"shrinkage": Between(0.05, 0.99)},),
    draws={"quick": 4, "standard": 8, "paper": 30},
    calibrate=logistic_calibration,
)
LOGIT = TunedFamily(
    "scikit-learn",
    linear.fit_logit,
    (
        {"l2_per_feature": Between(0.003, 10, log=True)},
        {"l1_fraction": Between(0.05, 0.6, log=True)},
    ),
    draws={"quick": 3, "standard": 6, "paper": 20},
    calibrate=logistic_calibration,
)
NAIVE_BAYES = TunedFamily(
    "scikit-learn",
    linear.fit_naive_bayes,
    ({"var_smoothing": Between(0.01, 10, log=True)},),
    draws={"quick": 3, "standard": 6, "paper": 30},
    calibrate=logistic_calibration,
)
RANDOM_FOREST = TunedFamily(
    "scikit-learn",
    forests.fit_random_forest,
    (
        {
            "max_features_per_sqrt": Between(0.7, 2.5, log=True),
            "min_samples_leaf": Between(2, 10, log=True, integer=True),
        },
    ),
    FOREST_DRAWS,
    FOREST_STAGES,
    FOREST_REFIT,
)
GRADIENT_BOOSTING = TunedFamily(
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
)
CLINICAL = TunedFamily("scikit-learn", linear.fit_clinical)
