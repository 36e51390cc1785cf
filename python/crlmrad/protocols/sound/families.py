"""Nested cross-validation of the tuned families, and the models that are built from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crlmrad.evaluation.explanation import Feature, shap_table, top_features
from crlmrad.models.combine import Stack, StackWeights, stack_weights
from crlmrad.models.likelihoods import FollowUp
from crlmrad.models.predictor import Predictor
from crlmrad.models.recalibration import Recalibration
from crlmrad.models.registry import MODELS
from crlmrad.models.risk_model import RiskModel
from crlmrad.models.samples import Array
from crlmrad.models.shapley import shap_values, summarise_background
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Effort, Map, Plan, search_cost
from crlmrad.protocols.sound.fitted import Fitted
from crlmrad.protocols.sound.folds import WHOLE, Split
from crlmrad.protocols.sound.inner_folds import Part, Tuned, prepare_part, refit, tune
from crlmrad.results.key import Key

AVERAGED = 3
MAJORITY = 0.5
# Only a search of the lowest cost, on a table of at most so many values, joins every repeat.
_REPEATED_CELLS = 20_000


def family_keys(plan: Plan, discovery: Patients) -> list[Key]:
    """The configurations that the study's `models` asks for, beside the fixed ones."""
    if plan.models is None:
        return []
    possible = [
        model.name
        for model in MODELS.values()
        if model.radiomic and model.family and (discovery.has_times or not model.needs_times)
    ]
    clinical = "clinical" in discovery.inputs
    stacked = ["clinical_radiomics"] * (clinical and plan.allows("clinical_radiomics"))
    # An average or a stack that is listed alone still needs members.
    members = possible if plan.allows("average") else ["logit"] * len(stacked)
    families = [name for name in possible if plan.allows(name)] or members
    built = ["average"] * (plan.allows("average") and len(families) > 1) + stacked
    network = [Key("sound", plan.endpoint, "none", False, "clinical_mlp")]
    return network * (clinical and plan.models == "all") + [
        Key("sound", plan.endpoint, feature_set, reduced, model, voting)
        for feature_set in plan.feature_sets
        for reduced in plan.reduced
        for model in [*families, *built]
        for voting in (("none", "soft", "hard") if MODELS[model].votes else ("none",))
    ]


@dataclass(frozen=True)
class Searches:
    """Every search, by configuration and split."""

    discovery: Patients
    parts: Mapping[tuple[str, bool, Split], Part]
    tuned: Mapping[tuple[Key, Split], Tuned]

    def part(self, key: Key, split: Split) -> Part:
        """The prepared training part that `key` was fitted on."""
        return self.parts[key.source, key.reduced, split]

    def covers(self, key: Key, split: Split) -> bool:
        """Whether `key` was fitted in `split`. All are in the first repeat."""
        return split.repeat == 0 or (key, split) in self.tuned

    def members(self, key: Key, split: Split) -> list[Key]:
        """The searched models that `key` is made of. Leaders are judged in the inner folds."""
        if MODELS[key.model].family:
            return [key._replace(voting="none")]
        rivals = [other for other, at in self.tuned if at == split and other[:4] == key[:4]]
        rivals.sort(key=lambda other: -self.tuned[other, split].inner_score)
        return rivals[: AVERAGED if key.model == "average" else 1]

    def refitting(self, key: Key, split: Split, seed: int) -> tuple:
        """The arguments of `refit` and `fold_ranking`."""
        members = [(one.model, self.tuned[one, split]) for one in self.members(key, split)]
        patients = self.discovery.only(key.source, harmonised=key.feature_set != "none")
        return members, key.voting, patients, self.part(key, split), seed

    def fitted(
        self, key: Key, split: Split, clinical: Fitted | None, predictor: Predictor | None = None
    ) -> Fitted:
        """Any configuration as fitted in `split`; with its `predictor` from `refit`, a model too.

        A stack also takes the `clinical` model's fit.
        """
        members = [self.tuned[member, split] for member in self.members(key, split)]
        part = self.part(key, split)
        patients = replace(self.discovery, inputs={}).rows(part.training)
        inner = np.mean([one.inner_risk for one in members], axis=0)
        held_out = np.mean([one.held_out_risks[key.voting] for one in members], axis=0)
        steps = {key.source: part.whole.preparation}
        model = RiskModel(steps, predictor, MAJORITY) if predictor else None
        if key.model == "clinical_radiomics" and clinical:
            weights = stack_weights(patients.outcome, [clinical.inner_risk, inner])
            inner = weights.combine([clinical.inner_risk, inner])
            held_out = weights.combine([clinical.held_out_risk, held_out])
            model = model and clinical.model and _stacked([clinical.model, model], weights)
        if key.voting == "hard":  # A share of votes is no probability to put right.
            return Fitted(inner, MAJORITY, MAJORITY, held_out, model)
        if isinstance(outcomes := patients.likelihood, FollowUp):
            recalibration = Recalibration.fit(inner, outcomes)
            inner, held_out = recalibration(inner), recalibration(held_out)
            model = model and replace(model, recalibration=recalibration)
        fitted = Fitted.of(patients.outcome, inner, held_out)
        return replace(fitted, model=model and replace(model, threshold=fitted.threshold))


def search_families(
    cohorts: Sequence[Patients],
    keys: Sequence[Key],
    folds: Array,
    splits: Sequence[Split],
    effort: Effort,
    run: Map,
    label: str,
) -> Searches:
    """Prepare each training part once, then search every model among `keys` inside each.

    Discovery is the first of `cohorts`. The fit to all of it scores every one of them.
    """
    searched = [key for key in keys if MODELS[key.model].family and key.voting == "none"]
    discovery = cohorts[0]
    views = {
        key.source: [one.only(key.source, harmonised=key.radiomic) for one in cohorts]
        for key in searched
    }
    searches = [
        (key, split)
        for key in searched
        for split in splits
        if split.repeat == 0 or _cheap(key, discovery)
    ]
    tables = list(dict.fromkeys((key.source, key.reduced, split) for key, split in searches))
    arguments = [
        (views[name][0], at.training(folds), reduced, effort) for name, reduced, at in tables
    ]
    parts = dict(zip(tables, run(f"{label}: preparing", prepare_part, arguments), strict=True))
    tuned = run(
        f"{label}: searching",
        tune,
        [
            (
                key.model,
                views[key.source][0],
                parts[key.source, key.reduced, split],
                effort,
                views[key.source] if split == WHOLE else [],
            )
            for key, split in searches
        ],
        cost=[search_cost(key) for key, _ in searches],
    )
    return Searches(discovery, parts, dict(zip(searches, tuned, strict=True)))


def fold_ranking(
    members: Sequence[tuple[str, Tuned]], voting: str, discovery: Patients, part: Part, seed: int
) -> list[Feature]:
    """The top features of a model as fitted without one outer fold, on that fold's patients."""
    train = discovery.rows(part.training).sample(part.source, part.whole, synthetic=True)
    predictor = refit(members, voting, discovery, part, seed)
    held_out = discovery.rows(~part.training).sample(part.source, part.whole).x
    values, _ = shap_values(predictor, held_out, summarise_background(train.x), seed)
    names = [(part.source, name) for name in part.whole.preparation.outputs]
    return top_features(shap_table(values, names))


def _cheap(key: Key, discovery: Patients) -> bool:
    small = discovery.inputs[key.source].size <= _REPEATED_CELLS
    return MODELS[key.model].cost <= 1 and small and not key.reduced


def _stacked(models: Sequence[RiskModel], weights: StackWeights) -> RiskModel:
    steps = {source: step for model in models for source, step in model.preparations.items()}
    widths = tuple(len(model.features) for model in models)
    members = tuple(model.predictor for model in models)
    return RiskModel(steps, Stack(members, widths, weights.weights, weights.intercept), MAJORITY)
