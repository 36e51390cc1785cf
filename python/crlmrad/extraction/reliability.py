"""Can the features be trusted? Agreement with PyRadiomics, and stability under other contours."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.errors import InputError
from crlmrad.extraction.case_tasks import map_cases
from crlmrad.features import reference
from crlmrad.features.sets import chosen_sets, with_sets
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import Case
from crlmrad.study.settings import Study
from crlmrad.tasks.digests import Digests
from crlmrad.tasks.runner import Runner

if TYPE_CHECKING:
    from crlmrad.features.agreement import Agreement

_REPRESENTATIVE_ML = 1.0
_REPORTED = ("features", "exempt", "max_relative_difference", "share_within_1e5")


def confirm_agreement(
    cases: Sequence[Case], lmax_ml: pd.Series, extraction: Extraction, runner: Runner
) -> dict[str, Any] | None:
    """Extract one lesion with both engines and stop if they differ. None without PyRadiomics.

    The lesion is the smallest of at least 1 ml: large enough to have texture, and quick.
    """
    if not reference.is_installed():
        return None
    large = lmax_ml[lmax_ml >= _REPRESENTATIVE_ML]
    patient = large.idxmin() if len(large) else lmax_ml.idxmax()
    chosen = [case for case in cases if case.patient == patient]
    [found] = map_cases(runner, "Comparing with PyRadiomics", _agree, chosen, extraction.as_dict())
    if found is None:
        return None
    if not found.agreed:
        raise InputError(
            f"{patient}: the fast engine and PyRadiomics disagree on {len(found.disagreeing)} "
            f"features, such as {found.disagreeing[0]}. Set `engine: pyradiomics` in the study, "
            "and please report this."
        )
    return {name: getattr(found, name) for name in _REPORTED}


def _agree(case: Case, settings: dict) -> Agreement | None:
    from crlmrad.features.agreement import check_agreement
    from crlmrad.imaging.regions import load_regions

    regions = load_regions(case)
    return check_agreement(regions.image, regions.lmax, Extraction.from_dict(settings))


def feature_stability(
    study: Study, discovery: Sequence[Case], extraction: Extraction, runner: Runner
) -> dict[str, pd.Series]:
    """Each feature's ICC over changed contours, by feature set, in a sample of `discovery`.

    A set that is not measured on the images has none.
    """
    from crlmrad.features.stability import icc

    assert study.stability
    # Ranking by a digest keeps the sample, and its cached work, when other patients come or go.
    ranked = sorted(discovery, key=lambda case: Digests().of((study.seed, case.patient)))
    by_region = map_cases(
        runner,
        "Changing contours",
        _perturb,
        ranked[: study.stability.patients],
        extraction.as_dict(),
        extraction.engine_for(study.engine),
        study.regions_of(study.discovery),
    )
    variants = [with_sets(tables) for tables in by_region]
    chosen = chosen_sets(study.feature_sets)
    by_set = {name: [v[name] for v in variants if name in v] for name in chosen}
    return {name: icc(tables) for name, tables in by_set.items() if len(tables) > 1}


def _perturb(
    case: Case, settings: dict, engine: str, wanted: tuple[str, ...]
) -> dict[str, pd.DataFrame]:
    from crlmrad.features.stability import features_by_contour
    from crlmrad.imaging.regions import load_regions

    regions = load_regions(case, wanted)
    return features_by_contour(regions, wanted, Extraction.from_dict(settings), engine)


def stability_table(icc: dict[str, pd.Series], min_icc: float | None) -> pd.DataFrame:
    """`stability.csv`. A feature whose ICC cannot be estimated is not known to be stable."""
    table = pd.concat(icc, names=["feature_set", "feature"]).rename("icc").reset_index()
    return table.assign(dropped=False if min_icc is None else ~(table["icc"] >= min_icc))


def without_unstable(cohort: Cohort, stability: pd.DataFrame) -> Cohort:
    """`cohort` without the features that `stability_table` marks as dropped."""
    features = dict(cohort.features)
    dropped = stability[stability["dropped"]]
    for name in sorted(set(dropped["feature_set"]) & set(features)):
        unstable = dropped.loc[dropped["feature_set"] == name, "feature"]
        features[name] = features[name].drop(columns=unstable, errors="ignore")
        if features[name].columns.empty:
            raise InputError(f"No {name} feature reaches `stability.min_icc`. Lower it.")
    return replace(cohort, features=features)
