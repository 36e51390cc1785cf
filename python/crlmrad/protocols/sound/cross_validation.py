"""Every model of one endpoint, fitted to all of discovery and without each fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from crlmrad.evaluation.scored_cohort import Verdicts
from crlmrad.models.registry import MODELS
from crlmrad.models.risk_model import RiskModel
from crlmrad.models.samples import Array
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Effort, Map
from crlmrad.protocols.sound.families import Searches, search_families
from crlmrad.protocols.sound.fitted import Fitted
from crlmrad.protocols.sound.fixed import FixedFit, fit_parts
from crlmrad.protocols.sound.folds import WHOLE, Split, splits_of
from crlmrad.protocols.sound.inner_folds import refit
from crlmrad.results.key import Key


@dataclass(frozen=True)
class CrossValidation:
    """`folds` is (repeats, patients). `fits` holds each model's fit in each split it joined."""

    folds: Array
    fits: Mapping[Key, Mapping[Split, Fitted]]
    fixed: Mapping[Split, FixedFit]
    searches: Searches

    def models(self, keys: Sequence[Key], seed: int, run: Map) -> dict[Key, RiskModel]:
        """The configurations as fitted on the whole discovery cohort."""
        fits = {key: self.fits[key][WHOLE] for key in keys}
        tuned = [key for key in keys if fits[key].model is None]
        arguments = [self.searches.refitting(key, WHOLE, seed) for key in tuned]
        for key, predictor in zip(
            tuned, run("Fitting the chosen models", refit, arguments), strict=True
        ):
            fits[key] = self.searches.fitted(key, WHOLE, _clinical(self.fits).get(WHOLE), predictor)
        return {key: fit.model for key, fit in fits.items() if fit.model}

    def verdicts(self, fits: Mapping[Split, Fitted], apparent: Array | None = None) -> Verdicts:
        """What each patient was given, in each repeat, by the one of `fits` that never saw them."""
        repeats = 1 + max(split.repeat for split in fits)
        risk, threshold, cut = np.empty((3, repeats, self.folds.shape[1]))
        for split, fit in fits.items():
            if split == WHOLE:
                continue
            place = split.repeat, ~split.training(self.folds)
            risk[place], threshold[place], cut[place] = fit.held_out_risk, fit.threshold, fit.cut
        return Verdicts(risk, threshold, cut, apparent)

    def score(self) -> Array:
        """Each patient's out-of-fold radiomic score, averaged over the repeats, in SD."""
        total = np.zeros(self.folds.shape[1])
        for split, fit in self.fixed.items():
            total[~split.training(self.folds)] += fit.held_out_score
        return total / (total.std() or 1)


def cross_validate(
    cohorts: Sequence[Patients],
    keys: Sequence[Key],
    folds: Array,
    effort: Effort,
    run: Map,
    *,
    label: str,
    frozen: bool = True,
    contest: bool = False,
) -> CrossValidation:
    """Fit `keys` in every split of discovery, the first of `cohorts`; if `frozen`, to all of it.

    In a `contest`, models are chosen or stacked by their inner risks.
    """
    fixed_keys = [key for key in keys if MODELS[key.model].fixed]
    tuned_keys = [key for key in keys if key not in fixed_keys]
    splits = [*[WHOLE] * frozen, *splits_of(folds)]
    fixed = _fit_fixed(cohorts[0], fixed_keys, folds, splits, effort, run, label, contest)
    searches = search_families(cohorts, tuned_keys, folds, splits, effort, run, label)
    fits = {key: {split: fixed[split].fitted[key] for split in splits} for key in fixed_keys}
    if frozen:
        arguments = [(own[WHOLE].model, cohorts) for own in fits.values()]
        risks = run(f"{label}: scoring", _risks, arguments)
        for own, risk in zip(fits.values(), risks, strict=True):
            own[WHOLE] = replace(own[WHOLE], held_out_risk=risk)
    clinical = _clinical(fits)
    for key in tuned_keys:
        joined = (split for split in splits if searches.covers(key, split))
        fits[key] = {split: searches.fitted(key, split, clinical.get(split)) for split in joined}
    return CrossValidation(folds, fits, fixed, searches)


def _risks(model: RiskModel, cohorts: Sequence[Patients]) -> Array:
    return np.concatenate([model.risk(one.inputs, one.batch) for one in cohorts])


def _clinical(fits: Mapping[Key, Mapping[Split, Fitted]]) -> Mapping[Split, Fitted]:
    return next((own for key, own in fits.items() if key.model == "clinical"), {})


def _fit_fixed(
    discovery: Patients,
    keys: Sequence[Key],
    folds: Array,
    splits: Sequence[Split],
    effort: Effort,
    run: Map,
    label: str,
    contest: bool,
) -> dict[Split, FixedFit]:
    if not keys:
        return {}
    # One task a repeat; a cohort so large that it has only one is shared out fold by fold.
    batches = [[split] for split in splits if split == WHOLE or len(folds) == 1]
    if len(folds) > 1:
        outer = [split for split in splits if split != WHOLE]
        batches += [[split for split in outer if split.repeat == at] for at in range(len(folds))]
    rules = effort if contest else None
    arguments = [
        (keys, discovery, [split.training(folds) for split in batch], effort.seed, rules)
        for batch in batches
    ]
    done = zip(batches, run(f"{label}: fitting", fit_parts, arguments), strict=True)
    return {split: fit for batch, fits in done for split, fit in zip(batch, fits, strict=True)}
