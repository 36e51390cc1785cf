"""A frozen model's event, inputs and performance, in a clinician's words."""

import re

from crlmrad.features.sets import set_label
from crlmrad.models.registry import MODELS
from crlmrad.prediction.description import Description, Discrimination

_PLACES = {
    "lmax": "Largest lesion",
    "ratio": "Largest lesion relative to the liver",
    "lesions": "All lesions",
    "rim": "Liver around the largest lesion",
    "background": "Liver away from the lesions",
    "burden": "Tumour burden",
}
_TERMS = {
    "lesion_count": "Number of lesions",
    "total_lesion_ml": "Total lesion volume (ml)",
    "liver_share": "Share of the liver in lesions",
    "largest_diameter_mm": "Largest diameter (mm)",
    "tumour_burden_score": "Tumour burden score",
    "spread_mm": "Widest distance between lesions (mm)",
    "spread_hu": "Range of the lesions' density (HU)",
}
_KINDS = {"shape": "size and shape", "firstorder": "density"}
_CLASS = re.compile(r"(?:^|_)(shape|firstorder|glcm|glrlm|glszm|gldm|gldzm|ngtdm)(?:2D)?_")
_SURVIVALS = {
    "dfs": "disease-free survival",
    "pfs": "progression-free survival",
    "rfs": "recurrence-free survival",
}
_BASE = {"clinical": "clinical data", "size": "lesion size", "extent": "the extent of disease"}


def event_name(about: Description) -> str:
    """What follows "risk of". An endpoint is often named for the survival that its event ends."""
    label = _SURVIVALS.get(about.label.casefold(), about.label)
    if label.casefold() in ("os", "overall survival", "survival"):
        return "death"
    label = label[:1].lower() + label[1:] if label[1:2].islower() else label
    return f"the event that ends {label}" if label.casefold().endswith("survival") else label


def model_name(about: Description) -> str:
    """What follows "this risk comes from"."""
    if about.model == "radiomic":
        return "the radiomic score alone"
    if about.model == "combined":
        read = ", ".join(_BASE[source] for source in about.sources if source in _BASE)
        return f"the combined model, which reads {read} and a radiomic score"
    label = MODELS[about.model].label if about.model in MODELS else about.model
    return f"the model “{label}”" + f", by {about.voting} vote" * (about.voting != "none")


def place_name(source: str) -> str:
    """Where a feature set is measured."""
    return _PLACES.get(source, set_label(source))


def kind_of(feature: str) -> str | None:
    """Whether a radiomic feature measures shape, density or texture; None for any other column."""
    found = _CLASS.search(feature)
    return _KINDS.get(found[1], "texture") if found else None


def term_name(about: Description, column: str) -> str:
    """The authors' label for a column, or ours, or its own name."""
    given = about.labels.get(column)
    if not (given and given.label):
        return _TERMS.get(column, column)
    # Labels are written for the middle of a sentence. "pT stage" must keep its case.
    return given.label[0].upper() + given.label[1:] if given.label[:2].islower() else given.label


def value_name(about: Description, column: str, value: float | str) -> str:
    """A patient's value, under the authors' label if it has one."""
    if value != value:
        return "unknown"
    text = value if isinstance(value, str) else f"{float(f'{value:.4g}'):g}"
    given = about.labels.get(column)
    return given.values.get(text, text) if given else text


def above_chance(found: Discrimination) -> bool:
    """Whether the interval lies above 0.5, once lowered by any optimism from choosing the model."""
    if found.auc is None or found.lower is None:
        return False
    optimism = 0 if found.corrected is None else max(found.auc - found.corrected, 0)
    return found.lower - optimism > 0.5


def beats_chance(about: Description) -> bool:
    """Judged on the test cohorts or, where there are none, on discovery."""
    return any(map(above_chance, about.performance[1:] or about.performance))
