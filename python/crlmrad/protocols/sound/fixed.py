"""The models that are fixed in advance, fitted in one training part: base, radiomic, combined."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from crlmrad.evaluation.explanation import TOP, Feature
from crlmrad.models import equation
from crlmrad.models.additive import Additive
from crlmrad.models.preparation import Preparation
from crlmrad.models.regression import coefficients, rising_slope
from crlmrad.models.risk_model import BASE_SOURCES, RiskModel, is_feature_set
from crlmrad.models.samples import Array
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Effort, Plan
from crlmrad.protocols.sound.fitted import Fitted
from crlmrad.protocols.sound.inner_folds import inner_folds
from crlmrad.protocols.sound.preparation import Columns, prepared_columns
from crlmrad.protocols.sound.score import Score, fit_scores
from crlmrad.results.key import Key

ALL = "all"
MAX_SIZE_CORRELATION = 0.9
_LEVEL_SD = 3.0  # So wide a prior leaves a hospital's log hazard all but free.


@dataclass(frozen=True)
class FixedFit:
    """One part's models, its held-out patients' score in SD, and the score's leading features.

    `weights` holds the score's in each combined model. The whole cohort has `equations` too.
    """

    fitted: Mapping[Key, Fitted]
    held_out_score: Array
    ranking: list[Feature]
    weights: Mapping[Key, float]
    equations: Mapping[Key, equation.Equation]
    pruning: Mapping[str, pd.DataFrame]


def fixed_keys(plan: Plan, discovery: Patients) -> list[Key]:
    """Those that the inputs allow. With several feature sets, each also gets a score of its own."""
    known = [source for source in BASE_SOURCES if source in discovery.inputs]
    plain = ["base"] * bool(known) + [name for name in ("size", "clinical") if name in known]
    readings = [ALL, *(plan.feature_sets if len(plan.feature_sets) > 1 else ())]
    return [Key("sound", plan.endpoint, "none", False, name) for name in plain] + [
        Key("sound", plan.endpoint, reading, plan.reduced == (True,), name)
        for name in ["radiomic", *["combined"] * bool(known)]
        for reading in readings
    ]


def fit_parts(
    keys: Sequence[Key],
    discovery: Patients,
    trainings: Sequence[Array],
    seed: int,
    contest: Effort | None,
) -> list[FixedFit]:
    """`fit_part` several times in one task, so that the features travel once."""
    return [fit_part(keys, discovery, training, seed, contest) for training in trainings]


def fit_part(
    keys: Sequence[Key],
    discovery: Patients,
    training: Array,
    seed: int,
    contest: Effort | None = None,
) -> FixedFit:
    """Fit `keys` to the patients that `training` flags, and score the others.

    In a `contest` with other models, the regressions are fitted without each inner fold too.
    """
    patients, reduced = discovery.rows(training), any(key.reduced for key in keys)
    columns = {
        source: prepared_columns(discovery, patients, training, source, reduced)
        for source in discovery.inputs
    }
    features = {source: one for source, one in columns.items() if is_feature_set(source)}
    readings = {
        key.feature_set: tuple(features) if key.feature_set == ALL else (key.feature_set,)
        for key in keys
        if key.feature_set != "none"
    }
    scores = fit_scores(features, readings, patients, seed, frozen=bool(training.all()))
    fitted, weights, equations = {}, {}, {}
    for key in keys:
        terms, score = _terms(key.model, columns), scores.get(key.feature_set)
        regression = _Regression.fit(terms, score, patients)
        fitted[key] = regression.fitted()
        if contest and terms:
            risk = regression.out_of_fold(inner_folds(patients, contest))
            fitted[key] = replace(fitted[key], inner_risk=risk)
        if key.model == "combined":
            weights[key] = float(regression.beta[-1])
        if training.all():
            model = regression.model(features, fitted[key].threshold)
            fitted[key] = replace(fitted[key], model=model)
            equations[key] = regression.on_paper(features)
    pruning = {name: one.pruning for name, one in features.items() if one.pruning is not None}
    ranking = _ranking(features, scores[ALL])
    return FixedFit(fitted, scores[ALL].held_out, ranking, weights, equations, pruning)


def _terms(model: str, columns: Mapping[str, Columns]) -> dict[str, Columns]:
    """The tables that a model reads beside any score. A size that stands twice counts once."""
    if model not in ("base", "combined"):
        return {model: columns[model]} if model in columns and not is_feature_set(model) else {}
    terms = {source: columns[source] for source in BASE_SOURCES if source in columns}
    if "size" in terms and "clinical" in terms:
        terms["clinical"] = terms["clinical"].without(terms["size"].preparation.outputs)
    if "size" in terms and "extent" in terms:
        # Where most patients have one lesion, total volume is size again, and both ratios run wild.
        size, extent = terms["size"].training[:, 0], terms["extent"]
        same = np.abs(size @ extent.training) / len(size) > MAX_SIZE_CORRELATION
        terms["extent"] = extent.without(list(np.array(extent.preparation.outputs)[same]))
    return {source: one for source, one in terms.items() if one.preparation.outputs}


def _ranking(features: Mapping[str, Columns], score: Score) -> list[Feature]:
    """A linear score's SHAP value is its coefficient times the centred feature."""
    names = [(source, name) for source, one in features.items() for name in one.preparation.outputs]
    sizes = [
        np.abs(features[name].training).mean(axis=0) * beta for name, beta in score.beta.items()
    ]
    size = np.abs(np.concatenate(sizes))
    return [names[at] for at in np.argsort(-size, kind="stable")[:TOP] if size[at] > 0]


def _coefficients(x: Array, on: Patients, *, scored: bool) -> Array:
    """If `scored`, the last column is the score. Each hospital has a level of its own."""
    outcomes, hospital = on.likelihood, on.hospital
    levels = np.empty((len(x), 0))
    if hospital is not None:
        x = x - pd.DataFrame(x).groupby(hospital.to_numpy()).transform("mean").to_numpy()
        levels = _LEVEL_SD * pd.get_dummies(hospital).to_numpy(dtype=float)
    if scored and x.shape[1] == 1:
        return np.array([rising_slope(x[:, 0], outcomes)])
    design = np.column_stack([levels, x])
    if (beta := coefficients(design, outcomes))[-1] <= 0 and scored:
        # A score that runs against the outcome in new patients is noise, not a discovery.
        beta = np.r_[coefficients(np.ascontiguousarray(design[:, :-1]), outcomes), 0]
    return beta[levels.shape[1] :]


def _predictor(x: Array, beta: Array, on: Patients) -> Additive:
    return Additive(beta, intercept=on.likelihood.intercept(x @ beta), link=on.likelihood.link)


@dataclass(frozen=True)
class _Regression:
    """A model of some `terms` and then, if there is one, of the `score`."""

    terms: Mapping[str, Columns]
    score: Score | None
    patients: Patients
    x: Array
    beta: Array
    predictor: Additive

    @classmethod
    def fit(cls, terms: Mapping[str, Columns], score: Score | None, on: Patients) -> _Regression:
        x = np.column_stack(
            [one.training for one in terms.values()] + ([score.inner] if score else [])
        )
        beta = _coefficients(x, on, scored=bool(score))
        return cls(terms, score, on, x, beta, _predictor(x, beta, on))

    def out_of_fold(self, fold: Array) -> Array:
        risk, patients = np.empty(len(fold)), replace(self.patients, inputs={})
        for left in (fold == number for number in np.unique(fold)):
            x, rest = self.x[~left], patients.rows(~left)
            beta = _coefficients(x, rest, scored=bool(self.score))
            risk[left] = _predictor(x, beta, rest).risk(self.x[left])
        return risk

    def fitted(self) -> Fitted:
        held_out = [one.held_out for one in self.terms.values()]
        held_out += [self.score.held_out] if self.score else []
        risks = (self.predictor.risk(x) for x in (self.x, np.column_stack(held_out)))
        return Fitted.of(self.patients.outcome, *risks)

    def model(self, features: Mapping[str, Columns], threshold: float) -> RiskModel:
        """The same model as one sum over the terms and the score's own features."""
        steps: dict[str, Preparation] = {name: one.preparation for name, one in self.terms.items()}
        linear = self.beta
        if self.score:
            steps |= {name: features[name].preparation for name in self.score.beta}
            linear = np.r_[linear[:-1], linear[-1] * np.concatenate(list(self.score.beta.values()))]
        return RiskModel(steps, replace(self.predictor, linear=linear), threshold)

    def on_paper(self, features: Mapping[str, Columns]) -> equation.Equation:
        ends = np.cumsum([len(one.preparation.outputs) for one in self.terms.values()], dtype=int)
        rows = [
            equation.term_rows(source, one.preparation, one.training, beta)
            for (source, one), beta in zip(
                self.terms.items(), np.split(self.beta, ends), strict=False
            )
        ]
        parts = pd.DataFrame()
        if self.score:
            steps = {name: features[name].preparation for name in self.score.beta}
            beta = self.score.beta
            parts = pd.concat(equation.coefficient_rows(n, steps[n], beta[n]) for n in steps)
            centre = sum(beta[name] @ (step.mean / step.sd) for name, step in steps.items())
            rows.append(equation.score_row(self.score.inner, float(centre), self.beta[-1]))
        baseline = equation.baseline_rows(self.patients.likelihood, self.x @ self.beta)
        return equation.Equation(pd.concat(rows, ignore_index=True), baseline, parts)
