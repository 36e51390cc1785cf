"""Time feature maps of a whole tumour against PyRadiomics, and compare their values.

    python benchmarks/maps.py [--voxels 2000] [--glcm-voxels 60]

PyRadiomics would take hours, so it maps a seeded sample of the same voxels, with the whole tumour's
grey levels, and its time is scaled to all of them. It uses one core; the last column of times
credits it with a perfect use of all. CRLMRAD_REFERENCE_DATA names the folder of reference data.
"""

import argparse
import logging
import os
import time
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from measure import heading, peak_mb, row

from crlmrad import feature_maps, read_image, read_structures
from crlmrad.features.settings import Extraction, load_extraction

CLASSES = ("firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm")
TOLERANCE = 1e-4
NEAR_ZERO = 1e-6


@dataclass(frozen=True)
class Sampled:
    """PyRadiomics' values at some `voxels` of each class, and its seconds scaled to `total`."""

    values: dict[str, np.ndarray]
    voxels: dict[str, tuple[np.ndarray, ...]]
    seconds: Counter[str]
    shared_seconds: float
    total: int


def scene(options: argparse.Namespace) -> tuple[sitk.Image, sitk.Image, Extraction]:
    image = read_image(options.image)
    [mask] = read_structures(options.mask, image).values()
    return image, mask, all_classes(options.extraction)


def all_classes(extraction: str) -> Extraction:
    settings = load_extraction(extraction).as_dict()
    return Extraction.from_dict(settings | {"featureClass": dict.fromkeys(CLASSES)})


def by_pyradiomics(options: argparse.Namespace) -> Sampled:
    from radiomics.base import RadiomicsFeaturesBase
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    logging.getLogger("radiomics").setLevel(logging.ERROR)
    warnings.simplefilter("ignore", RuntimeWarning)
    image, mask, extraction = scene(options)
    voxels, spent, totals = {}, Counter[str](), set()

    def map_a_sample(features: Any) -> None:
        kind = type(features).__module__.removeprefix("radiomics.")
        every = features.labelledVoxelCoordinates
        count = options.glcm_voxels if kind == "glcm" else options.voxels
        some = np.random.default_rng(0).choice(every, count, replace=False, axis=1)
        start = time.perf_counter()
        features.featureValues = {n: values for _, n, values in features._calculateFeatures(some)}
        spent[kind] += time.perf_counter() - start
        voxels[kind] = tuple(some)
        totals.add(every.shape[1])

    RadiomicsFeaturesBase._calculateVoxels = map_a_sample
    settings = extraction.as_dict()
    extractor = RadiomicsFeatureExtractor(**settings["setting"], additionalInfo=False)
    extractor.enabledImagetypes = settings["imageType"]
    extractor.enabledFeatures = settings["featureClass"]
    start = time.perf_counter()
    if extraction.floor_hu is not None:
        image = sitk.Clamp(image, sitk.sitkFloat64, lowerBound=extraction.floor_hu)
    values = extractor.execute(image, mask, voxelBased=True)
    shared, [total] = time.perf_counter() - start - spent.total(), totals
    scaled = Counter({kind: spent[kind] * total / len(voxels[kind][0]) for kind in spent})
    return Sampled(values, voxels, scaled, shared, total)


def warm_up(extraction: Extraction) -> None:
    """Load the compiled kernels, or compile them."""
    noise = sitk.GetImageFromArray(np.random.default_rng(0).normal(0, 20, (6, 6, 6)))
    noise.SetSpacing((0.8, 0.8, 2))
    feature_maps(noise, noise > 0, extraction)


def compare(options: argparse.Namespace, expected: Sampled, kinds: tuple[str, ...]) -> None:
    """Map the whole tumour, and print a row."""
    image, mask, extraction = scene(options)
    patterns = [f"*_{kind}_*" for kind in kinds]
    warm_up(extraction)
    start = time.perf_counter()
    maps = feature_maps(image, mask, extraction, features=patterns, jobs=options.jobs)
    seconds, peak = time.perf_counter() - start, peak_mb()

    close = []
    for name, made in maps.items():
        values = sitk.GetArrayViewFromImage(made)[expected.voxels[name.split("_")[1]]]
        close.append(np.isclose(values, expected.values[name], TOLERANCE, NEAR_ZERO, True))
    slow = expected.shared_seconds + sum(expected.seconds[kind] for kind in kinds)
    row(
        ", ".join(kinds),
        f"{len(maps):,}",
        f"{seconds:.1f}",
        f"{slow:,.0f}",
        f"{slow / seconds:,.0f}x",
        f"{slow / seconds / options.jobs:,.0f}x",
        f"{peak:,.0f}",
        f"{sum(map(len, close)):,}",
        f"{np.concatenate(close).mean():.4%}",
        f"{min(map(np.mean, close)):.2%}",
    )


def alone(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main() -> None:
    data = Path(os.environ.get("CRLMRAD_REFERENCE_DATA", ""))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--image", type=Path, default=data / "liver/ct.nrrd")
    parser.add_argument("--mask", type=Path, default=data / "liver/tumor-1.nrrd")
    parser.add_argument("--extraction", default="hounsfield")
    parser.add_argument("--voxels", type=int, default=2000, help="PyRadiomics' sample")
    parser.add_argument("--glcm-voxels", type=int, default=60, help="its sample for GLCM")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    if not options.image.exists():
        parser.error("set CRLMRAD_REFERENCE_DATA, or give --image and --mask")

    alone(warm_up, all_classes(options.extraction))
    expected = alone(by_pyradiomics, options)
    heading(
        f"Maps of {expected.total:,} voxels, wall time on {options.jobs} threads. PyRadiomics' "
        f"time is SCALED from {options.voxels:,} of them ({options.glcm_voxels:,} for GLCM).",
        *("Class", "Maps", "Fast (s)", "PyRadiomics (s)", "Ratio", "Ratio a core", "Fast (MB)"),
        *("Values compared", "Within 1e-4", "In the worst map"),
    )
    for kinds in (*((kind,) for kind in CLASSES), CLASSES[:-1], CLASSES):
        alone(compare, options, expected, kinds)


if __name__ == "__main__":
    main()
