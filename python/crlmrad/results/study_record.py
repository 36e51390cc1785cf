"""What `run.json` says of a study: its settings, its design, and what was left out."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from crlmrad.cohorts.cohort import Cohort
from crlmrad.evaluation.explanation import TOP
from crlmrad.features.sets import set_label
from crlmrad.imaging.regions import MARGIN_MM
from crlmrad.models.combat import MIN_IN_TRAINING
from crlmrad.models.preparation import CLIP_QUANTILES, MAX_CORRELATION
from crlmrad.models.registry import MODELS
from crlmrad.pipeline.inputs import Inputs
from crlmrad.protocols.inclusion import feature_sets
from crlmrad.protocols.paper import THRESHOLD
from crlmrad.protocols.plan import BOOTSTRAPS, FOLDS, Effort
from crlmrad.protocols.sound.outer_folds import AVERAGED
from crlmrad.results.record import versions
from crlmrad.results.schema import FORMAT_VERSION
from crlmrad.study.settings import Study


def study_record(study: Study, inputs: Inputs) -> dict[str, Any]:
    """Everything in `run.json` but the seconds and the task counts."""
    cohorts, effort = inputs.cohorts, Effort(study.budget, study.seed)
    return {
        "format_version": FORMAT_VERSION,
        "settings": study.model_dump(mode="json"),
        "seeds": {"study": study.seed},
        "versions": versions(),
        "cohorts": [{"name": one.name, "role": one.role, "n": len(one.table)} for one in cohorts],
        "endpoints": [
            {
                "name": name,
                "label": endpoint.label,
                "horizon": endpoint.horizon,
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
            "bootstraps": BOOTSTRAPS,
            "shuffles": effort.shuffles,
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
        "omitted": list(_omitted(study, cohorts)),
        **inputs.record,
    }


def _omitted(study: Study, cohorts: Sequence[Cohort]) -> Iterator[str]:
    if len(cohorts) == 1:
        yield "There was no validation cohort, so no result is externally validated."
    if not all("ratio" in cohort.features for cohort in cohorts):
        yield "Background liver features were not available, so RATIO models were left out."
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
