"""The preparation steps and the models as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from crlmrad.errors import InputError
from crlmrad.models.combat import Harmonisation
from crlmrad.models.preparation import (
    CLIP_QUANTILES,
    MAX_CORRELATION,
    feature_matrix,
    prune,
)
from crlmrad.models.registry import family
from crlmrad.models.samples import Array, Fold, Sample
from crlmrad.protocols.sound.preparation import prepare_features

_BUDGETS = ("quick", "standard", "paper")


class Clipper(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Hold each feature between two of its training quantiles. Gaps stay gaps."""

    def __init__(self, quantiles: tuple[float, float] = CLIP_QUANTILES) -> None:
        self.quantiles = quantiles

    def fit(self, X: Any, y: Any = None) -> Self:
        if not 0 <= self.quantiles[0] < self.quantiles[1] <= 1:
            raise InputError(f"`quantiles` must rise within 0 to 1, but are {self.quantiles}.")
        X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan")
        self.lower_, self.upper_ = pd.DataFrame(X).quantile(list(self.quantiles)).to_numpy()
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan", reset=False)
        return np.clip(X, self.lower_, self.upper_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class _NamedColumns(TransformerMixin, BaseEstimator):
    """A step that finds columns by name. Those of an array are called x0, x1, ..."""

    outputs_: tuple[str, ...]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The names of the columns that `transform` returns."""
        check_is_fitted(self)
        names = np.array(self.outputs_, dtype=object)
        if input_features is None or hasattr(self, "feature_names_in_"):
            return names
        # A pipeline knows the names that an earlier step dropped when it returned an array.
        given = dict(zip(_positional(self.n_features_in_), input_features, strict=True))
        return np.array([given[name] for name in names], dtype=object)

    def _split(
        self, X: Any, batch: str | None, *, reset: bool
    ) -> tuple[pd.DataFrame, pd.Series | None]:
        """The features, and the labels in the column called `batch`."""
        if not reset:
            check_is_fitted(self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        frame = pd.DataFrame(X)
        if not hasattr(self, "feature_names_in_"):
            frame = frame.set_axis(_positional(frame.shape[1]), axis=1)
        else:
            frame = frame.set_axis(self.feature_names_in_, axis=1)
        if batch is None:
            return frame, None
        if batch not in frame:
            raise InputError(f"ComBat needs a data frame with the scanners in a column '{batch}'.")
        return frame.drop(columns=batch), frame[batch]


class Pruner(_NamedColumns):
    """Keep features so that every pair has |Spearman rho| below `threshold`. Needs R.

    `pruning_` says which kept feature displaced each dropped one.
    """

    def __init__(self, threshold: float = MAX_CORRELATION) -> None:
        self.threshold = threshold

    def fit(self, X: Any, y: Any = None) -> Self:
        self.pruning_ = prune(self._split(X, None, reset=True)[0], self.threshold)
        self.outputs_ = tuple(self.pruning_.loc[self.pruning_["kept"], "feature"])
        if not self.outputs_:
            raise InputError("No feature varies, so pruning would leave none. Check the table.")
        return self

    def transform(self, X: Any) -> Array:
        return feature_matrix(self._split(X, None, reset=False)[0], self.outputs_)


class ComBat(_NamedColumns):
    """Harmonise a data frame by its column `batch`, which is left out of the result."""

    def __init__(self, batch: str = "scanner") -> None:
        self.batch = batch

    def fit(self, X: Any, y: Any = None) -> Self:
        features, batch = self._split(X, self.batch, reset=True)
        if batch is None:
            raise InputError("`batch` must name the column that holds the scanners.")
        self.outputs_ = tuple(features.columns)
        self.harmonisation_ = Harmonisation.fit(feature_matrix(features, self.outputs_), batch)
        return self

    def transform(self, X: Any) -> Array:
        features, batch = self._split(X, self.batch, reset=False)
        return self.harmonisation_.apply(feature_matrix(features, self.outputs_), batch)


class Preparer(_NamedColumns):
    """The `sound` preparation: impute, clip, drop constants, z-score and, if `reduced`, prune.

    With `batch`, the name of a column of scanners, ComBat comes first.
    """

    def __init__(self, reduced: bool = False, batch: str | None = None) -> None:
        self.reduced = reduced
        self.batch = batch

    def fit(self, X: Any, y: Any = None) -> Self:
        features, batch = self._split(X, self.batch, reset=True)
        prepared = prepare_features(features, batch, reduced=self.reduced).finished()
        self.preparation_, self.pruning_ = prepared.preparation, prepared.pruning
        self.outputs_ = self.preparation_.outputs
        return self

    def transform(self, X: Any) -> Array:
        features, batch = self._split(X, self.batch, reset=False)
        return self.preparation_.transform(features, batch)


class Classifier(ClassifierMixin, BaseEstimator):
    """Any of the study's models, tuned in `folds` stratified folds and then fitted on all rows.

    It expects prepared features. `search_` holds the candidates and `predictor_` the fitted model.
    """

    def __init__(
        self,
        model: str = "logit",
        budget: str = "standard",
        folds: int = 5,
        horizon: float | None = None,
        seed: int = 1,
    ) -> None:
        self.model = model
        self.budget = budget
        self.folds = folds
        self.horizon = horizon
        self.seed = seed

    def fit(self, X: Any, y: Any, time: Any = None, event: Any = None) -> Self:
        """Fit to two classes, of which the greater is the event.

        `cox_net` and `survival_forest` also need `time`, and `event` if it differs from `y`.
        """
        if self.budget not in _BUDGETS:
            raise InputError(f"`budget` is one of {', '.join(_BUDGETS)}, not '{self.budget}'.")
        tuned = family(self.model)
        X, y = validate_data(self, X, y, dtype=float)
        self.classes_, outcome, counts = np.unique(y, return_inverse=True, return_counts=True)
        if len(counts) != 2 or counts.min() < self.folds:
            raise InputError(
                f"`y` needs two classes of at least {self.folds} patients each, one for every "
                f"fold; it has {len(counts)}, the smallest with {counts.min()}."
            )
        if time is not None:
            time = np.asarray(time, dtype=float)
            event = np.asarray(outcome if event is None else event, dtype=float)
            if not time.shape == event.shape == outcome.shape or (time < 0).any():
                raise InputError("`time` and `event` need one value a row, and no negative time.")
        sample = Sample(X, outcome.astype(float), time, event, self.horizon)
        splits = StratifiedKFold(self.folds, shuffle=True, random_state=self.seed).split(X, outcome)
        folds = [Fold(sample.rows(train), sample.rows(test)) for train, test in splits]
        self.search_ = tuned.search(folds, self.budget, self.seed)
        self.predictor_ = tuned.fit(self.search_.best, sample, self.seed)
        return self

    def predict_proba(self, X: Any) -> Array:
        """The probability of each of `classes_`; the second column is the risk."""
        check_is_fitted(self)
        risk = self.predictor_.risk(validate_data(self, X, dtype=float, reset=False))
        return np.column_stack([1 - risk, risk])

    def predict(self, X: Any) -> Array:
        """The likelier class."""
        likelier = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likelier]


def _positional(width: int) -> list[str]:
    return [f"x{i}" for i in range(width)]
