"""New patients' images, measured as the training images were."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from crlmrad.errors import InputError, stop_on_errors
from crlmrad.extraction.livers import with_livers
from crlmrad.extraction.patients import Extracted, extract_cases
from crlmrad.features.sets import REGIONS, needs_liver, regions_for
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import find_cases
from crlmrad.messages import listed
from crlmrad.prediction.description import Description
from crlmrad.prediction.new_features import NewFeatures
from crlmrad.prediction.reading import Reading
from crlmrad.problem_log import ProblemLog
from crlmrad.study.measurement import LiverDrawing
from crlmrad.study.structures import Structures
from crlmrad.tasks.runner import Runner

_NO_LIVER = "No liver is outlined, and this model reads it."
_SUPPLY_LIVER = (
    "Have it drawn with --segment-liver, or draw it by hand; if it is there under another name, "
    "give that with --liver."
)


def from_images(
    about: Description,
    reading: Reading,
    images: Path,
    structures: Structures,
    runner: Runner,
    drawing: LiverDrawing | None = None,
) -> NewFeatures:
    """Livers are drawn as they were in training, unless `drawing` says otherwise."""
    if about.extraction is None:
        raise InputError(
            "This model learned from a table of features whose extraction crlmrad cannot repeat, "
            "so it takes no images. Give it a table made in the same way."
        )
    cases, problems = find_cases(images, structures)
    stop_on_errors(problems)
    log, drawing = ProblemLog(problems=list(problems)), drawing or LiverDrawing()
    wanted = regions_for(about.sources, structures.others)
    in_liver = any(map(needs_liver, about.sources))
    if not drawing.segment_liver and (in_liver or "burden" in wanted):
        drawing = drawing.model_copy(update={"segment_liver": reading.segment_liver})
    if in_liver and not drawing.segment_liver:
        log.exclude([one.patient for one in cases if not one.has_liver], _NO_LIVER, _SUPPLY_LIVER)
        cases = [case for case in cases if case.has_liver]
    cases = with_livers({"": cases}, drawing, runner)[""]
    extraction = Extraction.from_dict(about.extraction)
    extracted = extract_cases(cases, wanted, extraction, reading.engine, runner)
    log.problems.extend(extracted.problems)
    patients = extracted.regions.index
    if in_liver:
        log.exclude(patients[~extracted.has_liver], _NO_LIVER, _SUPPLY_LIVER)
        patients = patients[extracted.has_liver]
        _warn_if_drawn_otherwise(extracted.regions["liver_drawn_by"], reading.segment_liver, log)
    if patients.empty:
        raise InputError(
            "\n- ".join([f"No patient in {images} can be used.", *map(str, log.problems)])
        )
    if absent := [name for name in wanted if name not in (*REGIONS, *extracted.features)]:
        raise InputError(
            f"This model reads the structure {absent[0]}, and no patient has one called "
            f"{listed(structures.others[absent[0]])}. Give its name with --others {absent[0]}=NAME."
        )
    tables = {name: table.loc[patients] for name, table in _with_gaps(extracted, wanted).items()}
    return NewFeatures(tables, log.problems, extracted.overlays, cases=cases)


def _with_gaps(extracted: Extracted, wanted: tuple[str, ...]) -> dict[str, pd.DataFrame]:
    """One new patient may be the only one, so a region that nobody has is gaps, and not absent."""
    gaps = extracted.features["lmax"] * float("nan")
    features = {region: extracted.features.get(region, gaps) for region in wanted}
    return replace(extracted, features=features).tables()


def _warn_if_drawn_otherwise(drawn_by: pd.Series, trained: str | None, log: ProblemLog) -> None:
    if trained is None and (automatic := drawn_by.isin(["automatic", "corrected"])).any():
        log.caveat(
            "The liver was drawn automatically, and those of the training patients by hand.",
            patients=drawn_by.index[automatic],
        )
    elif trained == "all" and (by_hand := drawn_by == "hand").any():
        log.caveat(
            "The liver was drawn by hand, and those of the training patients automatically.",
            patients=drawn_by.index[by_hand],
        )
