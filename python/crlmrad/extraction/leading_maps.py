"""Where in a region a model's leading feature is high, for the report and the patients' pages."""

from collections.abc import Iterable, Sequence

from crlmrad.errors import InputError
from crlmrad.extraction.case_tasks import map_cases
from crlmrad.features.maps.picture import MapSlice, can_map, map_slice
from crlmrad.features.sets import FEATURE_SETS
from crlmrad.features.settings import Extraction
from crlmrad.imaging.cases import Case
from crlmrad.tasks.runner import Runner


def mapped_region(source: str) -> str:
    """The region shown for a feature set. L-MAX stands for a ratio and for a mean of lesions."""
    region = FEATURE_SETS[source].regions[0] if source in FEATURE_SETS else source
    return "lmax" if region == "lesions" else region


def leading_mappable(
    ranked: Iterable[tuple[str, str]], extraction: Extraction
) -> tuple[str, str] | None:
    """The first (feature set, feature) that has a map."""
    return next((one for one in ranked if can_map(one[1], extraction)), None)


def case_slices(
    cases: Sequence[Case], source: str, feature: str, extraction: Extraction, runner: Runner
) -> dict[str, MapSlice]:
    """One feature's map for each patient, less those who lack the region or cannot be measured."""
    settings = mapped_region(source), feature, extraction.as_dict()
    found = map_cases(runner, "Mapping a feature", _slice, cases, *settings)
    return {case.patient: one for case, one in zip(cases, found, strict=True) if one}


def _slice(case: Case, region: str, feature: str, settings: dict) -> MapSlice | None:
    from crlmrad.imaging.regions import load_regions

    try:
        regions = load_regions(case, [region])
        if region not in regions.masks:
            return None
        extraction = Extraction.from_dict(settings)
        return map_slice(regions.image, regions.masks[region], feature, extraction)
    except InputError:
        # Extraction has already said why, among the patient's problems.
        return None
