"""Checks between cohorts: a patient who stands in two, and a table unlike discovery's."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.comparison import Comparison
from crlmrad.cohorts.ids import match_ids
from crlmrad.cohorts.profile import Profile
from crlmrad.errors import Problem
from crlmrad.features.sets import chosen_sets
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study

_FEWEST_TO_COMPARE = 10
_FEWEST_COPIED_TIMES = 4


def check_shared_patients(study: Study, listed: Sequence[Cohort], problems: list[Problem]) -> None:
    """Two hospitals may both count from 1, so an id is one patient only within one source."""
    for earlier, cohort in combinations(listed, 2):
        ours, theirs = study.cohorts[cohort.name], study.cohorts[earlier.name]
        log = ProblemLog(cohort.name, problems=problems)
        if not (shared := match_ids(cohort.table.index, earlier.table.index)):
            continue
        remedy = "Give each cohort its own `patients` list, or `exclude` them from one."
        if ours.images and ours.images == theirs.images:
            log.error(f"The same scan is also in {earlier.name}.", remedy, shared)
        elif study.id in (*ours.confirmed, *theirs.confirmed, *study.confirmed):
            continue
        elif ours.shares_table(theirs) or (shared := _copied(study, cohort, earlier, shared)):
            log.error(
                f"The same patient is also in {earlier.name}, so the model would be tested on "
                "patients that it learned from.",
                f"{remedy} If they are different people, {log.how('confirmed', [study.id])}.",
                shared,
            )


def _copied(study: Study, cohort: Cohort, earlier: Cohort, pairs: dict[str, str]) -> dict[str, str]:
    """Those of `pairs` with equal outcomes and clinical values, if too many to be chance."""
    times = [f"{name}_time" for name in study.endpoints]
    columns = [*times, *(f"{name}_event" for name in study.endpoints), *study.clinical_predictors]
    ours = cohort.table.loc[list(pairs), columns]
    theirs = earlier.table.loc[list(pairs.values()), columns].set_axis(ours.index)
    same = ((ours.astype(object) == theirs.astype(object)) | ours.isna() | theirs.isna()).all(
        axis=1
    )
    same &= (ours[times] == theirs[times]).any(axis=1)
    if same.mean() < 0.5 or ours.loc[same, times].nunique().max() < _FEWEST_COPIED_TIMES:
        return {}
    return {patient: pairs[patient] for patient in ours.index[same]}


def profile_of(study: Study, cohort: Cohort, endpoints: Sequence[str] = ()) -> Profile:
    """The aggregates of what the models read, and of `endpoints`, or else of all."""
    measured = cohort.table[study.clinical_predictors]
    if cohort.size is not None:
        measured = measured.assign(**{str(cohort.size.name): cohort.size})
    used = chosen_sets(study.feature_sets)
    features = {name: table for name, table in cohort.features.items() if name in used}
    return Profile.of(measured, cohort.table, endpoints or study.endpoints, features)


def compare_cohorts(study: Study, settled: Sequence[Cohort], problems: list[Problem]) -> None:
    """Discovery's hospitals against its largest, and every other cohort against discovery."""
    discovery, *others = settled
    parts = sorted(_parts(discovery), key=lambda part: -len(part[2]))
    if len(parts) > 1:
        (first, whose, patients), *rest = parts
        reference = profile_of(study, discovery.subset(patients))
        for source, name, patients in rest:
            if len(patients) >= _FEWEST_TO_COMPARE:
                part = discovery.subset(patients)
                _compare(study, reference, whose, source, name, part, source != first, problems)
    if others:
        reference = profile_of(study, discovery)
    for cohort in others:
        source, own = cohort.sources[0], not cohort.origins
        _compare(study, reference, discovery.name, source, cohort.name, cohort, own, problems)


def _parts(discovery: Cohort) -> Iterator[tuple[str, str, pd.Index]]:
    """Each hospital of each pooled cohort: the cohort, a name for the part, and its patients."""
    if "hospital" in discovery.groups:
        hospitals = discovery.groups["hospital"]
        sources = [discovery.origin(patient)[0] for patient in hospitals.index]
        keys = pd.DataFrame({"source": sources, "hospital": hospitals}, index=hospitals.index)
        for (source, hospital), part in keys.groupby(["source", "hospital"], sort=False):
            alone = keys.loc[keys["source"] == source, "hospital"].nunique() == 1
            yield str(source), str(source) if alone else f"hospital {hospital}", part.index


def _compare(
    study: Study,
    reference: Profile,
    whose: str,
    source: str,
    name: str,
    cohort: Cohort,
    own_table: bool,
    problems: list[Problem],
) -> None:
    recorded = study.as_recorded_in(source)
    settings = recorded.cohorts[source]
    log = ProblemLog(source, settings.clinical.name, problems)
    is_feature = any(study.size in table for table in cohort.features.values())
    clinical = {*study.clinical_predictors, *([] if is_feature else filter(None, [study.size]))}
    confirmed = list(settings.confirmed)
    if cohort.internal and cohort.origins:  # Two parts of one table share their units and codes.
        confirmed += [*recorded.columns, *cohort.features]
    if cohort.size is not None and study.size in confirmed:
        confirmed.append(str(cohort.size.name))  # As a feature, it has lost its prefix.
    scalable = clinical if own_table else set()
    comparison = Comparison(
        reference, whose, recorded.endpoints, confirmed, scalable, log, f"in {name}"
    )
    comparison.check(profile_of(study, cohort))
