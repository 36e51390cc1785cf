"""Features joined to a cohort's patients, and made the same in every cohort."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.feature_names import find_name, select_features, volume_feature
from crlmrad.cohorts.feature_tables import regions_of
from crlmrad.cohorts.ids import in_natural_order, match_ids
from crlmrad.cohorts.inclusion import without
from crlmrad.errors import Problem
from crlmrad.features.sets import chosen_sets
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
            "Spell each patient's id in the same way in both. If they are other people, list "
            "the cohort's own in a file, and add `patients: FILE` to it.",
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
    return renamed.subset(in_natural_order(renamed.table.index))


def with_features(
    study: Study, cohort: Cohort, features: dict[str, pd.DataFrame], log: ProblemLog
) -> Cohort:
    """`cohort`, whose ids are joined, with its features and the size taken from them.

    A patient who is absent from one of the tables has a row of gaps there.
    """
    patients = cohort.table.index
    cohort = replace(cohort, features={k: table.reindex(patients) for k, table in features.items()})
    used = [name for name in chosen_sets(study.feature_sets) if name in features] or ["lmax"]
    # Imputation would turn a patient of whom nothing is known into an average one.
    cohort = _without_rows(cohort, _blank(cohort, ["lmax"]), "lesion features", log)
    if study.protocol == "paper":
        cohort = _without_rows(cohort, lacks_background(study, cohort), "background features", log)
    cohort = _without_rows(cohort, _blank(cohort, used), f"{' or '.join(used)} features", log)
    if study.protocol == "both" and (lacking := lacks_background(study, cohort)).any():
        log.warn(
            "No background features: left out under the `paper` protocol.",
            patients=lacking.index[lacking],
        )
    return _with_size(study, cohort, log)


def lacks_background(study: Study, cohort: Cohort) -> pd.Series:
    """Who has no ratio for want of a background. The `paper` protocol leaves them out."""
    needed = "background" in cohort.features and "ratio" in chosen_sets(study.feature_sets)
    return _blank(cohort, ["background"]) if needed else pd.Series(False, cohort.table.index)


def _blank(cohort: Cohort, names: Sequence[str]) -> pd.Series:
    blanks = [cohort.features[name].isna().all(axis=1) for name in names]
    return pd.concat(blanks, axis=1).all(axis=1)


def _without_rows(cohort: Cohort, blank: pd.Series, what: str, log: ProblemLog) -> Cohort:
    log.exclude(blank.index[blank], f"The patient has no {what}.", "Check the segmentation.")
    return without(cohort, blank.index[blank], f"No {what}")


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
    for name in chosen_sets(study.feature_sets):
        lacking = [cohort for cohort in ready if name not in cohort.features]
        for cohort in lacking:
            log = ProblemLog(cohort.name, problems=problems)
            lack = f"There are no {_wanting(name, cohort)} features"
            if study.feature_sets:
                log.error(f"{lack}.", f"Provide them, or take `{name}` out of `feature_sets`.")
            elif len(lacking) < len(ready):
                log.caveat(f"{lack}, so no cohort uses the {name}.")
    used = [
        name
        for name in dict.fromkeys(["lmax", *chosen_sets(study.feature_sets)])
        if all(name in cohort.features for cohort in ready)
    ]
    columns = _columns_in_use(study, ready, used, problems) if ready else {}
    aligned = {}
    for cohort in ready:
        features, reported = {}, set[str]()
        for kind, names in columns.items():
            features[kind], absent = select_features(cohort.features[kind], names)
            if kind in used and (absent := [name for name in absent if name not in reported]):
                reported.update(absent)
                ProblemLog(cohort.name, problems=problems).error(
                    f"These {kind} features of {ready[0].name} are absent: {listed(absent)}.",
                    f"Extract both cohorts alike, or `ignore:` them in {ready[0].name}.",
                )
        aligned[cohort.name] = replace(cohort, features=features)
    return [aligned.get(cohort.name, cohort) for cohort in cohorts], problems


def _columns_in_use(
    study: Study, ready: Sequence[Cohort], used: Sequence[str], problems: list[Problem]
) -> dict[str, pd.Index]:
    """The first cohort's features, less those of a user's table that are constant in discovery."""
    first, settings = ready[0], study.cohorts[ready[0].name]
    columns = {
        kind: table.columns
        for kind, table in first.features.items()
        if all(kind in cohort.features for cohort in ready)
    }
    fitted = [cohort for cohort in ready if cohort.role == "discovery"]
    if len(fitted) < sum(one.role == "discovery" for one in study.cohorts.values()):
        return columns
    log = ProblemLog(first.name, problems=problems)
    for kind in (one for one in used if settings.features or one in settings.tables):
        values = pd.concat(select_features(one.features[kind], columns[kind])[0] for one in fitted)
        constant = (values.min() == values.max()) & (len(values) > 1)
        if constant.all():
            log.error(
                f"No {kind} feature varies.",
                f"Check them, or leave `{kind}` out of `feature_sets`.",
            )
        elif constant.any():
            columns[kind] = values.columns[~constant]
            log.warn(
                f"These {kind} features have one value for everyone, and are dropped: "
                f"{listed(values.columns[constant])}."
            )
    return columns


def _wanting(name: str, cohort: Cohort) -> str:
    """The regions that `cohort` would need for the set `name`."""
    return " or ".join(one for one in regions_of(name) if one not in cohort.features) or name
