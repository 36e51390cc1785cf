"""What `run.json` says of a study: its settings, its design, and what was left out."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from crlmrad import rbridge
from crlmrad.cohorts.outcomes import HORIZONS, SHARE_AT_RISK
from crlmrad.evaluation.discrimination import RATIO_OVERLAP
from crlmrad.evaluation.explanation import TOP
from crlmrad.features.sets import chosen_sets, set_label
from crlmrad.imaging.regions import MARGIN_MM
from crlmrad.models.combat import MIN_IN_TRAINING
from crlmrad.models.preparation import CLIP_QUANTILES, MAX_CORRELATION
from crlmrad.models.radiomic_score import RIDGE
from crlmrad.models.registry import MODELS
from crlmrad.models.regression import PENALTY
from crlmrad.pipeline.inputs import Inputs
from crlmrad.protocols.inclusion import feature_sets
from crlmrad.protocols.paper.training import THRESHOLD
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import FOLDS, Effort
from crlmrad.protocols.sound.controls import shuffles_for
from crlmrad.protocols.sound.families import AVERAGED
from crlmrad.protocols.sound.fixed import MAX_SIZE_CORRELATION
from crlmrad.protocols.sound.folds import outer_folds, why_not_by_hospital
from crlmrad.results.record import versions
from crlmrad.results.schema import FORMAT_VERSION
from crlmrad.study.settings import Study


def study_record(study: Study, inputs: Inputs, sound: Mapping[str, Patients]) -> dict[str, Any]:
    """Everything in `run.json` but the seconds and the task counts.

    `sound` holds, by endpoint, the discovery patients of that protocol.
    """
    cohorts, effort = inputs.cohorts, Effort(study.budget, study.seed)
    repeats = {len(outer_folds(one, study.seed)) for one in sound.values()}
    shuffles = {shuffles_for(len(one.outcomes), effort) for one in sound.values()}
    hospitals = cohorts[0].groups.get("hospital", pd.Series([""])).fillna("unknown").nunique()
    return {
        "format_version": FORMAT_VERSION,
        "settings": study.model_dump(mode="json"),
        "seeds": {"study": study.seed},
        "versions": versions(),
        "cohorts": [
            {"name": one.name, "role": one.role, "n": len(one.table), "internal": one.internal}
            for one in cohorts
        ],
        "endpoints": [
            {
                "name": name,
                "label": endpoint.label,
                "horizon": cohorts[0].horizons[name]
                if "sound" in study.protocols
                else endpoint.horizon,
                "horizon_stated": endpoint.horizon is not None,
                "competing": any(f"{name}_competing" in one.table for one in cohorts),
                "metric": "c_index" if endpoint.has_times and "sound" in study.protocols else "auc",
                "has_times": endpoint.has_times,
            }
            for name, endpoint in study.endpoints.items()
        ],
        "feature_sets": {
            name: cohorts[0].features[name].shape[1] for name in feature_sets(study, cohorts)
        },
        "design": {
            "outer_folds": FOLDS,
            "inner_folds": effort.inner_folds,
            "repeats": min(repeats) if len(repeats) == 1 else None,
            "hospitals": hospitals,
            "shuffles": max(shuffles, default=None),
            "horizon_choices": HORIZONS,
            "horizon_at_risk": SHARE_AT_RISK,
            "ratio_overlap": RATIO_OVERLAP,
            **rbridge.call("inference_constants").iloc[0].to_dict(),
            "max_size_correlation": MAX_SIZE_CORRELATION,
            "ridge": RIDGE,
            "base_penalty": PENALTY,
            "margin_mm": MARGIN_MM,
            "clip_quantiles": CLIP_QUANTILES,
            "max_correlation": MAX_CORRELATION,
            "top_features": TOP,
            "averaged_models": AVERAGED,
            "combat_min_patients": MIN_IN_TRAINING,
            "paper_threshold": THRESHOLD,
        },
        "registry": {
            "models": [asdict(model) for model in MODELS.values()],
            "feature_sets": [
                {"name": name, "label": set_label(name)} for name in feature_sets(study, cohorts)
            ],
        },
        "omitted": [*_omitted(study, inputs), *_not_by_hospital(study, sound)],
        **inputs.record,
    }


def _not_by_hospital(study: Study, sound: Mapping[str, Patients]) -> Iterator[str]:
    for name, patients in sound.items():
        if reason := why_not_by_hospital(patients):
            yield (
                f"For {study.endpoints[name].label or name}, the folds mixed the hospitals, "
                f"because {reason}. So discovery does not show how the models travel."
            )


def _omitted(study: Study, inputs: Inputs) -> Iterator[str]:
    cohorts = inputs.cohorts
    if all(cohort.internal for cohort in cohorts[1:]):
        lacking = "cohort from another hospital" if cohorts[1:] else "validation cohort"
        yield f"There was no {lacking}, so no result is externally validated."
    lesions_alone = (inputs.record.get("regions") or {}).get("lmax_alone")
    absent = set(chosen_sets(study.feature_sets)) - set(feature_sets(study, cohorts))
    if "ratio" in absent and not lesions_alone:
        yield "Background features were not available, so RATIO was left out."
    for name, endpoint in study.endpoints.items():
        if not endpoint.has_times:
            yield (
                f"There were no event times for {endpoint.label or name}, so its cutpoints, Cox "
                "regression, Kaplan-Meier curves and survival models were left out."
            )
    if not study.clinical_predictors:
        yield "No clinical predictors were named, so there is no clinical model to compare with."
    if any(cohort.size is None for cohort in cohorts):
        yield "No measure of lesion size was available, so there is no size baseline."
