"""Features joined to a cohort's patients, and made the same in every cohort."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.feature_names import find_name, select_features, volume_feature
from crlmrad.cohorts.ids import in_natural_order, match_ids
from crlmrad.cohorts.inclusion import with_endpoint_flow, without
from crlmrad.errors import Problem
from crlmrad.messages import listed, suggestion
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study


def join_ids(
    study: Study,
    cohort: Cohort,
    ids: Sequence[str],
    log: ProblemLog,
    failed: Collection[str] = (),
) -> Cohort:
    """The patients that are among `ids`, spelled as there. `failed` were found, but are unusable.

    Scanners and extraction scripts keep an id's zeros and letter case; spreadsheets may not.
    """
    settings = study.cohorts[cohort.name]
    source = "images" if settings.images else "features"
    patients = cohort.table.index
    pairs = match_ids(patients, [*ids, *failed])
    absent = [patient for patient in patients if patient not in pairs]
    taken = {*pairs.values(), *match_ids(settings.exclude, ids).values()}
    spare = [other for other in ids if other not in taken]
    if absent and (spare or not pairs):
        report = log.error if len(absent) > len(pairs) and len(spare) >= len(pairs) else log.warn
        report(
            f"{len(absent)} ids of {settings.clinical.name} have no {source}: {listed(absent)}. "
            f"{len(spare)} ids of the {source} are not in the cohort: {listed(spare) or 'none'}.",
            "Spell each patient's id in the same way in both.",
        )
    elif spare and not settings.patients:
        log.warn(f"These have {source}, but are not in the cohort: {listed(spare, 20)}.")
    if pairs:
        log.exclude(absent, f"The patient has no {source}.", "Add them, or check the id.")
    cohort = without(cohort, absent, f"No {source}")
    usable = set(ids)
    cohort = without(
        cohort, (one for one in pairs if pairs[one] not in usable), "Images not usable"
    )
    renamed = replace(
        cohort,
        table=cohort.table.rename(index=pairs),
        predictors=cohort.predictors.rename(index=pairs),
        size=None if cohort.size is None else cohort.size.rename(index=pairs),
        groups=cohort.groups.rename(index=pairs),
        short_follow_up=cohort.short_follow_up.rename(index=pairs),
    )
    return with_endpoint_flow(study, renamed.subset(in_natural_order(renamed.table.index)))


def with_features(
    study: Study, cohort: Cohort, features: dict[str, pd.DataFrame], log: ProblemLog
) -> Cohort:
    """`cohort`, whose ids are joined, with its features and the size taken from them."""
    cohort = replace(cohort, features=features).subset(cohort.table.index)
    regions = {"lmax": "lesion"}
    if "background" in features and "ratio" in (study.feature_sets or ["ratio"]):
        regions["background"] = "background"
    for region, word in regions.items():
        # Imputation would turn a row of gaps into an average patient who does not exist.
        empty = cohort.table.index[cohort.features[region].isna().all(axis=1)]
        log.exclude(empty, f"The patient has no {word} features.", "Check the segmentation.")
        cohort = without(cohort, empty, f"No {word} features")
    return with_endpoint_flow(study, _with_size(study, cohort, log))


def _with_size(study: Study, cohort: Cohort, log: ProblemLog) -> Cohort:
    lmax = cohort.features["lmax"]
    if cohort.size is not None:
        return cohort
    if study.size is None:
        volume = volume_feature(lmax.columns)
        return replace(cohort, size=lmax[volume]) if volume else cohort
    source = study.cohorts[cohort.name].features
    name = find_name(study.size.removeprefix(source.lesion_prefix if source else ""), lmax.columns)
    if name is None:
        log.error(
            f"`size: {study.size}` is neither a clinical column nor a feature.",
            suggestion(study.size, list(lmax.columns)),
        )
        return cohort
    return replace(cohort, size=lmax[name], table=cohort.table.assign(**{study.size: lmax[name]}))


def align_cohorts(study: Study, cohorts: Sequence[Cohort]) -> tuple[list[Cohort], list[Problem]]:
    """Every cohort with the feature sets that all have, and the features of the first, in order.

    Cohorts whose images are not extracted yet are passed through.
    """
    ready = [cohort for cohort in cohorts if cohort.features]
    problems: list[Problem] = []
    lacking = [cohort.name for cohort in ready if "ratio" not in cohort.features]
    for name in lacking:
        log, lack = ProblemLog(name, problems=problems), "There are no background features"
        if "ratio" in (study.feature_sets or []):
            log.error(f"{lack}.", "Provide them, or take `ratio` out of `feature_sets`.")
        elif len(lacking) < len(ready):
            log.warn(f"{lack}, so no cohort uses the ratio.")
    aligned = {}
    for cohort in ready:
        features = {}
        for kind in (
            kind for kind in cohort.features if all(kind in one.features for one in ready)
        ):
            names = ready[0].features[kind].columns
            features[kind], absent = select_features(cohort.features[kind], names)
            if absent and kind != "ratio":
                ProblemLog(cohort.name, problems=problems).error(
                    f"These {kind} features of {ready[0].name} are absent: {listed(absent)}.",
                    f"Extract both cohorts alike, or `ignore:` them in {ready[0].name}.",
                )
        aligned[cohort.name] = replace(cohort, features=features)
    return [aligned.get(cohort.name, cohort) for cohort in cohorts], problems
