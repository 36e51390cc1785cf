"""Checks on the cross-validation: the choice repeated, outcomes shuffled, features by fold."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from crlmrad.evaluation.discrimination import LIMITS, after_choice, ranked
from crlmrad.evaluation.explanation import Feature
from crlmrad.evaluation.scored_cohort import ScoredCohort
from crlmrad.models.registry import MODELS
from crlmrad.models.risk_model import is_feature_set
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Effort, Map, in_turn
from crlmrad.protocols.sound.cross_validation import CrossValidation, cross_validate
from crlmrad.protocols.sound.families import fold_ranking
from crlmrad.protocols.sound.folds import WHOLE, Split, outer_folds, repeats_for, splits_of
from crlmrad.protocols.sound.rows import scored
from crlmrad.results.key import KEY, Key


def with_correction(
    performance: pd.DataFrame,
    crossed: CrossValidation,
    discovery: ScoredCohort,
    choices: Mapping[Split, Key],
    selected: Key,
) -> pd.DataFrame:
    """`performance`, and what choosing is worth: each fold is scored by its own `choices`."""
    fits = {split: crossed.fits[key][split] for split, key in choices.items()}
    cohort = replace(discovery, verdicts={selected: crossed.verdicts(fits)})
    corrected = after_choice(cohort)[LIMITS]
    corrected.columns = pd.Index(["estimate_corrected", "corrected_lower", "corrected_upper"])
    row = selected.label(corrected, cohort=cohort.name, metric=cohort.metric)
    return performance.merge(row, how="left", on=[*KEY, "cohort", "metric"])


def shuffles_for(patients: int, effort: Effort) -> int:
    """How often outcomes are shuffled. One shuffle of a large cohort is precise enough."""
    return min(effort.shuffles, repeats_for(patients))


def shuffled_outcomes(
    crossed: CrossValidation, discovery: Patients, key: Key, effort: Effort, run: Map
) -> pd.DataFrame:
    """Rows of `control.csv`: one model's whole procedure, search included, on shuffled outcomes.

    An average is represented by its leading member.
    """
    if not MODELS[key.model].fixed:
        key = crossed.searches.members(key, WHOLE)[0]._replace(voting=key.voting)
    features = {name: table for name, table in discovery.inputs.items() if is_feature_set(name)}
    shuffles = range(1, shuffles_for(len(discovery.outcomes), effort) + 1)
    patients = replace(discovery, inputs=features)
    arguments = [(key, patients.shuffled(effort.seed + shuffle), effort) for shuffle in shuffles]
    label = f"{key.endpoint}, sound: shuffled outcomes"
    if len(arguments) > 1:
        found = run(label, out_of_fold_estimate, arguments)
    else:  # A lone shuffle is a long one, so the workers share its folds.
        found = [out_of_fold_estimate(*arguments[0], run, label)]
    metric = "c_index" if discovery.has_times else "auc"
    return key.label(pd.DataFrame({"shuffle": shuffles, "metric": metric, "auc": np.array(found)}))


def out_of_fold_estimate(
    key: Key, patients: Patients, effort: Effort, run: Map = in_turn, label: str = ""
) -> float:
    """One model's C-index or AUC, from a single repeat of the cross-validation."""
    folds, keys = outer_folds(patients, effort.seed)[:1], [key._replace(voting="none"), key]
    crossed = cross_validate(
        [patients], list(dict.fromkeys(keys)), folds, effort, run, label=label, frozen=False
    )
    cohort = scored(patients, {key: crossed.verdicts(crossed.fits[key])}, folds)
    return float(ranked(cohort, cohort.metric, 1)["estimate"].item())


def fold_rankings(
    crossed: CrossValidation, key: Key, effort: Effort, run: Map
) -> list[list[Feature]]:
    """The leading features of `key` as fitted without each fold of the first repeat."""
    splits, searches = splits_of(crossed.folds[:1]), crossed.searches
    if MODELS[key.model].fixed:
        return [crossed.fixed[split].ranking for split in splits]
    arguments = [searches.refitting(key, split, effort.seed) for split in splits]
    return run(f"{key.endpoint}, sound: SHAP by fold", fold_ranking, arguments)
