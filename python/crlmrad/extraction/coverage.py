"""Whether enough patients have the outlines that the feature sets need, drawn in the same way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from crlmrad.cohorts.sources import MOST_LACKING
from crlmrad.errors import InputError, Problem
from crlmrad.extraction.livers import check_drawing
from crlmrad.extraction.patients import Extracted
from crlmrad.features.sets import IN_THE_LIVER, chosen_sets, needs_liver, regions_for
from crlmrad.imaging.cases import Case
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study


@dataclass(frozen=True)
class Choice:
    """The sets that were `named`, if any, and how the user of a study or a command changes them.

    `drawn` lists the structures of a patient who has no liver, which may be one of them.
    """

    named: list[str] | None
    drawing: bool
    drawn: str
    name_liver: str = "`structures: {liver: NAME}`"
    draw: str = "`segment_liver: missing`"
    choose: str = "`feature_sets: [{}]`"
    separator: str = ", "
    most_lacking: float = MOST_LACKING

    @classmethod
    def of(cls, study: Study, cases: Mapping[str, Sequence[Case]]) -> Choice:
        drawn = drawn_without_liver(case for cohort in cases.values() for case in cohort)
        return cls(study.feature_sets, bool(study.segment_liver), drawn)

    def without(self, names: Sequence[str]) -> str:
        """The setting that chooses the same sets but `names`."""
        rest = [name for name in chosen_sets(self.named) if name not in names] or ["lmax"]
        return self.choose.format(self.separator.join(rest))


def drawn_without_liver(cases: Iterable[Case]) -> str:
    """The names of the structures of the first patient who has some, and no liver."""
    return next((one.names for one in cases if not one.has_liver and one.names != "none"), "")


def check_study_cases(study: Study, cases: Mapping[str, Sequence[Case]]) -> list[Problem]:
    """What the images' headers tell of the study's regions, before any is read."""
    log = ProblemLog()
    if not cases:
        return []
    try:
        check_drawing(study, cases)
    except InputError as error:
        log.error(str(error), "")
    own = {name for cohort in cases for name in study.cohorts[cohort].structures.others}
    if own and not study.feature_sets:
        sets = ", ".join([*chosen_sets(None), *sorted(own)])
        log.warn(
            f"These structures are named, but not measured: {listed(sorted(own))}.",
            f"To measure them, write `feature_sets: [{sets}]`.",
        )
    if study.segment_liver:
        return log.problems
    has_liver = {
        cohort: pd.Series({case.patient: case.has_liver for case in found}, dtype=bool)
        for cohort, found in cases.items()
    }
    return log.problems + check_livers(has_liver, Choice.of(study, cases))


def lmax_alone(has_liver: Mapping[str, pd.Series], named: list[str] | None) -> bool:
    """Whether the default sets come down to L-MAX, since nobody has a liver."""
    patients = [found for cohort in has_liver.values() for found in cohort]
    return not named and bool(patients) and not any(patients)


def check_livers(has_liver: Mapping[str, pd.Series], choice: Choice) -> list[Problem]:
    """A few patients with no liver are kept, with gaps. Many of them stop the work."""
    problems: list[Problem] = []
    needing = [name for name in chosen_sets(choice.named) if needs_liver(name)]
    if not needing:
        return problems
    supply = "Draw it by hand" if choice.drawing else f"Have it drawn with {choice.draw}"
    remedy = f"{supply}, or do without it with {choice.without(needing)}."
    if choice.drawing:
        remedy = f"The network found none. {remedy}"
    elif choice.drawn:
        remedy += f" If it is among {choice.drawn}, name it with {choice.name_liver}."
    if lmax_alone(has_liver, choice.named):
        ProblemLog(problems=problems).warn(
            "L-MAX is measured alone, without RATIO.",
            f"RATIO needs a liver, and no patient has one outlined. {remedy}",
        )
        return problems
    for cohort, has in has_liver.items():
        log, lacking = ProblemLog(cohort, problems=problems), has.index[~has]
        if _too_many(len(lacking), len(has), choice):
            log.error(
                f"No liver is outlined for {_share(len(lacking), len(has))} ({listed(lacking, 5)})"
                f", and one is needed for {listed(needing)}.",
                remedy,
            )
            continue
        for patient in lacking:
            log.warn(
                f"No liver is outlined, which leaves gaps in {listed(needing)}.", remedy, [patient]
            )
    return problems


def check_regions(
    extracted: Mapping[str, Extracted], wanted: Mapping[str, Sequence[str]], choice: Choice
) -> list[Problem]:
    """`check_livers` by what the masks really hold, and the same for every other region."""
    problems = check_livers({name: one.has_liver for name, one in extracted.items()}, choice)
    for cohort, own in extracted.items():
        for region in wanted[cohort]:
            patients = own.regions.index[own.has_liver | (region not in IN_THE_LIVER)]
            table = own.features.get(region, pd.DataFrame()).reindex(patients)
            lacking = patients[table.isna().all(axis=1)]
            if _too_many(len(lacking), len(patients), choice):
                reading = [name for name in chosen_sets(choice.named) if _reads(name, region)]
                ProblemLog(cohort, problems=problems).error(
                    f"There is no {region} to measure in {_share(len(lacking), len(patients))} "
                    f"({listed(lacking, 5)}).",
                    "Check the outlines and their names, or do without it with "
                    f"{choice.without(reading)}.",
                )
    return problems


def check_drawn_alike(counts: pd.DataFrame) -> list[Problem]:
    """`counts` has a row for each cohort, and its patients by who drew their livers."""
    if drawn_alike(counts):
        return []
    said = [
        f"{row['hand']} by hand and {row['automatic'] + row['corrected']} automatically"
        + f" in {cohort}" * bool(cohort)
        for cohort, row in counts.iterrows()
    ]
    log = ProblemLog()
    log.caveat(
        f"The livers were not all drawn in the same way: {'; '.join(said)}. Features of the liver "
        "may differ for that reason alone.",
        "Have them all drawn alike, with `segment_liver: all` or --segment-all-livers.",
    )
    return log.problems


def drawn_alike(counts: pd.DataFrame) -> bool:
    return not (counts["hand"].any() and (counts["automatic"] + counts["corrected"]).any())


def _too_many(lacking: int, patients: int, choice: Choice) -> bool:
    return lacking > 0 and (lacking == patients or lacking > choice.most_lacking * patients)


def _share(lacking: int, patients: int) -> str:
    return "the patient" if patients == 1 else f"{lacking} of the {patients} patients"


def _reads(name: str, region: str) -> bool:
    return region in regions_for([name], [region])
