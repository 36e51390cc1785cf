"""New patients' images, measured as the training images were."""

from pathlib import Path

from crlmrad.cohorts.feature_tables import with_ratio
from crlmrad.errors import InputError, stop_on_errors
from crlmrad.extraction.patients import extract_cases
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import find_cases
from crlmrad.prediction.frozen import Description
from crlmrad.prediction.new_features import NewFeatures
from crlmrad.study.settings import Study
from crlmrad.study.structures import Structures
from crlmrad.tasks.runner import Runner


def from_images(
    about: Description, study: Study, images: Path, structures: Structures, runner: Runner
) -> NewFeatures:
    if about.extraction is None:
        raise InputError(
            "This model learned from a table of features whose extraction crlmrad cannot repeat, "
            "so it takes no images. Give it a table made in the same way."
        )
    cases, problems = find_cases(images, structures)
    stop_on_errors(problems)
    extraction, ratios = Extraction.from_dict(about.extraction), "ratio" in about.sources
    extracted = extract_cases(cases, extraction, study.engine, runner, background=ratios)
    problems = problems + extracted.problems
    if extracted.lmax.empty:
        raise InputError("\n- ".join([f"No patient in {images} can be used.", *map(str, problems)]))
    tables = with_ratio(extracted.lmax, extracted.background if ratios else None)
    return NewFeatures(tables, problems, extracted.overlays)
