"""Radiomics of liver metastases: from CT scans and a spreadsheet to a manuscript."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from crlmrad.errors import InputError

if TYPE_CHECKING:
    from crlmrad.features.extract import extract_features
    from crlmrad.features.maps.volumes import feature_maps
    from crlmrad.imaging.liver.segment import segment_liver
    from crlmrad.imaging.read import read_image, read_structures
    from crlmrad.models.estimators import Classifier, Clipper, ComBat, Preparer, Pruner
    from crlmrad.pipeline.run import run_study
    from crlmrad.prediction.frozen import load_model
    from crlmrad.prediction.predict import predict
    from crlmrad.results.reading import read_results
    from crlmrad.study.settings import load_study

__version__ = "0.2.0"
__all__ = [
    "Classifier",
    "Clipper",
    "ComBat",
    "InputError",
    "Preparer",
    "Pruner",
    "extract_features",
    "feature_maps",
    "load_model",
    "load_study",
    "predict",
    "read_image",
    "read_results",
    "read_structures",
    "run_study",
    "segment_liver",
]

# Imported on first use, so that `crlmrad --help` and each worker load only what they need.
_HOMES = {
    "Classifier": "models.estimators",
    "Clipper": "models.estimators",
    "ComBat": "models.estimators",
    "Preparer": "models.estimators",
    "Pruner": "models.estimators",
    "extract_features": "features.extract",
    "feature_maps": "features.maps.volumes",
    "load_model": "prediction.frozen",
    "load_study": "study.settings",
    "predict": "prediction.predict",
    "read_image": "imaging.read",
    "read_results": "results.reading",
    "read_structures": "imaging.read",
    "run_study": "pipeline.run",
    "segment_liver": "imaging.liver.segment",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'crlmrad' has no attribute {name!r}")
    return getattr(import_module(f"crlmrad.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
