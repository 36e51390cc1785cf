"""Which features have maps, and the settings that give only some of them."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from crlmrad.errors import InputError
from crlmrad.features.names import WAVELET_BANDS, laplacian_name
from crlmrad.features.parameters import ImageSettings, ImageType, Parameters
from crlmrad.features.settings import Extraction
from crlmrad.messages import suggestion


def without_shape(extraction: Extraction) -> Extraction:
    """The settings less their shape features, which belong to the region as a whole."""
    wanted = extraction.parameters.features
    classes = {kind: list(names) for kind, names in wanted.items() if not kind.startswith("shape")}
    if not classes:
        raise InputError(
            f"{extraction.name} names only shape features, which have no map. "
            "Add firstorder or a texture class under `featureClass`."
        )
    return _with(extraction, featureClass=classes)


def needs_pyradiomics(extraction: Extraction) -> list[str]:
    """What only PyRadiomics can map. A flat kernel is within reach, but not a 2-D wavelet."""
    parameters = extraction.parameters
    flat_wavelet = "Wavelet" in parameters.imageType and parameters.settings_for("Wavelet").force2D
    within_reach = () if flat_wavelet else ("force2D", "force2Ddimension")
    return [what for what in extraction.beyond_fast_engine() if what not in within_reach]


def map_names(extraction: Extraction) -> list[str]:
    """The maps that the fast engine gives, unless a scan is too thin for a LoG."""
    return [
        f"{image}_{kind}_{name}"
        for image in _images(extraction.parameters)
        for kind, names in extraction.parameters.features.items()
        for name in names
    ]


def can_map(feature: str, extraction: Extraction) -> bool:
    """Whether a feature, under PyRadiomics' name, has a map that the fast engine can make."""
    return (
        "_shape" not in feature
        and feature in map_names(extraction)
        and not needs_pyradiomics(narrowed(extraction, [feature]))
    )


def matching(patterns: Sequence[str], names: list[str]) -> list[str]:
    """The names that fit any pattern, such as `original_glcm_*`. Each pattern must fit one."""
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            cause = (
                "Shape features have none." if "shape" in pattern else suggestion(pattern, names)
            )
            raise InputError(f"These settings give no map called {pattern}. {cause}")
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]


def narrowed(extraction: Extraction, features: Sequence[str]) -> Extraction:
    """The settings with only the image types, classes and names that occur in `features`."""
    parameters, known = extraction.parameters, _images(extraction.parameters)
    parts = [feature.split("_") for feature in features]
    types: dict[ImageType, ImageSettings] = {}
    classes: dict[str, list[str]] = {}
    for image in dict.fromkeys(image for image, _, _ in parts):
        types[known[image]] = parameters.imageType[known[image]]
    if "LoG" in types:
        images = {image for image, _, _ in parts}
        sigma = [s for s in parameters.settings_for("LoG").sigma if laplacian_name(s) in images]
        types["LoG"] = types["LoG"].model_copy(update={"sigma": sigma})
    for kind, name in dict.fromkeys((kind, name) for _, kind, name in parts):
        classes.setdefault(kind, []).append(name)
    return _with(extraction, imageType=types, featureClass=classes)


def _images(parameters: Parameters) -> dict[str, ImageType]:
    """The type of each image that the fast engine makes, by its name."""
    images: dict[str, ImageType] = {}
    for image_type in parameters.imageType:
        names = {
            "Original": ["original"],
            "LoG": [laplacian_name(sigma) for sigma in parameters.settings_for(image_type).sigma],
            "Wavelet": [f"wavelet-{band}" for band in WAVELET_BANDS],
        }
        images |= dict.fromkeys(names.get(image_type, ()), image_type)
    return images


def _with(extraction: Extraction, **sections: object) -> Extraction:
    return replace(extraction, parameters=extraction.parameters.model_copy(update=sections))
