"""Nested cross-validation of a grid of models, and the models that are built from others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from crlmrad.evaluation.metrics import youden_threshold
from crlmrad.evaluation.prediction_rows import scored_rows
from crlmrad.models.combine import Stack, Vote, log_odds
from crlmrad.models.risk_model import RiskModel
from crlmrad.models.samples import Array
from crlmrad.protocols.patients import Patients, assign_folds
from crlmrad.protocols.plan import FOLDS, Effort, Map, search_cost
from crlmrad.protocols.sound.inner_folds import Part, Tuned, prepare_part, tune
from crlmrad.results.key import Key

WHOLE = 0
OUTER = range(1, FOLDS + 1)
AVERAGED = 3


def source_of(key: Key) -> str:
    """The input table that a searched model reads."""
    if key.feature_set != "none":
        return key.feature_set
    return "size" if key.model == "size" else "clinical"


@dataclass(frozen=True)
class Fitted:
    """One configuration in one part: its threshold, and its held-out risks or finished model."""

    threshold: float
    held_out_risk: Array | None
    model: RiskModel | None


@dataclass(frozen=True)
class CrossValidation:
    """Every search, by configuration and outer fold. Fold `WHOLE` holds no patient out."""

    discovery: Patients
    fold: Array
    parts: Mapping[tuple[str, bool, int], Part]
    tuned: Mapping[tuple[Key, int], Tuned]

    def part(self, key: Key, fold: int) -> Part:
        """The prepared training part that `key` was fitted on."""
        return self.parts[source_of(key), key.reduced, fold]

    def members(self, key: Key, fold: int) -> list[Key]:
        """The searched models that `key` is made of. Leaders are judged in the inner folds."""
        if key.model not in ("average", "clinical_radiomics"):
            return [key._replace(voting="none")]
        rivals = [other for other, at in self.tuned if at == fold and other[:4] == key[:4]]
        rivals.sort(key=lambda other: -self.tuned[other, fold].inner_auc)
        if key.model == "average":
            return rivals[:AVERAGED]
        return [key._replace(feature_set="none", reduced=False, model="clinical"), rivals[0]]

    def fitted(self, key: Key, fold: int) -> Fitted:
        """Any configuration, searched or combined, as fitted without outer fold `fold`."""
        keys = self.members(key, fold)
        members = [self.tuned[member, fold] for member in keys]
        outcome = self.discovery.outcome[self.fold != fold]
        inner = np.column_stack([member.inner_risk for member in members])
        stacked = key.model == "clinical_radiomics"
        weights = _stack_weights(outcome, inner) if stacked else None

        def combined(risks: Array) -> Array:
            if weights is None:
                return risks.mean(axis=1)
            return expit(weights[0] + log_odds(risks) @ weights[1:])

        if len(members) == 1:
            threshold = members[0].thresholds[key.voting]
        else:
            threshold = youden_threshold(outcome, combined(inner))
        if fold != WHOLE:
            risks = np.column_stack([member.held_out_risks[key.voting] for member in members])
            return Fitted(threshold, combined(risks), None)

        preparations = {source_of(one): self.part(one, fold).whole.preparation for one in keys}
        predictors = tuple(member.predictors[key.voting] for member in members)
        predictor = predictors[0] if len(predictors) == 1 else Vote(predictors, None)
        if weights is not None:
            widths = tuple(len(preparation.outputs) for preparation in preparations.values())
            predictor = Stack(predictors, widths, weights[1:], float(weights[0]))
        return Fitted(threshold, None, RiskModel(preparations, predictor, threshold))

    def out_of_fold(self, key: Key) -> pd.DataFrame:
        """Each discovery patient's verdict from the model that never saw them."""
        risk, threshold = np.empty((2, len(self.fold)))
        for fold in OUTER:
            fitted = self.fitted(key, fold)
            risk[self.fold == fold] = fitted.held_out_risk
            threshold[self.fold == fold] = fitted.threshold
        rows = scored_rows(self.discovery.outcomes["outcome"], risk, threshold, self.fold)
        if key.model == "size":
            rows["risk"] = _in_order_of(self.discovery.inputs["size"].iloc[:, 0], risk)
        return rows

    def final_model(self, key: Key) -> RiskModel:
        """The configuration as fitted on the whole discovery cohort."""
        model = self.fitted(key, WHOLE).model
        assert model is not None
        return model


def cross_validate(
    discovery: Patients,
    keys: Sequence[Key],
    effort: Effort,
    run: Map,
    *,
    label: str,
    folds: Sequence[int] = (WHOLE, *OUTER),
) -> CrossValidation:
    """Prepare each training part once, then search every model in `keys` inside each."""
    fold = assign_folds(discovery.outcome, FOLDS, effort.seed)
    views = {
        source_of(key): discovery.only(source_of(key), harmonised=key.radiomic) for key in keys
    }
    tables = list(dict.fromkeys((source_of(key), key.reduced, at) for key in keys for at in folds))
    arguments = [(views[source], fold != at, reduced, effort) for source, reduced, at in tables]
    parts = dict(zip(tables, run(f"{label}: preparing", prepare_part, arguments), strict=True))

    searches = [(key, at) for key in keys for at in folds]
    tuned = run(
        f"{label}: searching",
        tune,
        [
            (key.model, views[source_of(key)], parts[source_of(key), key.reduced, at], effort)
            for key, at in searches
        ],
        cost=[search_cost(key) for key, _ in searches],
    )
    return CrossValidation(discovery, fold, parts, dict(zip(searches, tuned, strict=True)))


def _in_order_of(size: pd.Series, risk: Array) -> Array:
    """The same risks, dealt out again so that a larger lesion always has a higher one.

    Size ranks patients with nothing to fit. Pooling the folds' separate curves would blur that
    ranking, badly for a skewed volume, and so flatter whatever is compared with it.
    """
    filled = size.fillna(size.median()).to_numpy()
    dealt = np.empty(len(risk))
    # The trace of a ramp keeps equal risks apart where they go to different sizes.
    ramp = np.linspace(0, 1, len(risk))
    dealt[np.argsort(filled, kind="stable")] = (1 - 1e-9) * np.sort(risk) + 1e-9 * ramp
    return pd.Series(dealt).groupby(filled).transform("mean").to_numpy()


def _stack_weights(outcome: Array, risks: Array) -> Array:
    """Intercept and weights of a logistic regression on the members' log odds.

    Weights may not be negative: a useless model's out-of-fold risks run slightly against the
    outcome, and would be turned upside down. They are drawn gently towards a plain average.
    """
    known = ~np.isnan(outcome)
    design = np.column_stack([np.ones(known.sum()), log_odds(risks[known])])
    start = np.array([0, *[1 / risks.shape[1]] * risks.shape[1]])
    pull = np.array([0, *[4.0] * risks.shape[1]])

    def loss(weights: Array) -> tuple[float, Array]:
        score, away = design @ weights, weights - start
        value = (np.logaddexp(0, score) - outcome[known] * score).sum() + pull @ away**2 / 2
        return value, design.T @ (expit(score) - outcome[known]) + pull * away

    bounds = [(None, None), *[(0, None)] * risks.shape[1]]
    return minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
