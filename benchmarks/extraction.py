"""Time the fast engine against PyRadiomics on real scans, and compare their values.

    python benchmarks/extraction.py [patient] [lesion] [cohort] [agreement] [scaling] [--full]

With no part named, all of them run, in under four minutes. Without --full, PyRadiomics' time for
the cohort is scaled from one patient a worker. CRLMRAD_REFERENCE_DATA names the reference data.
Each measurement has a process of its own, on one thread, with the kernels already compiled.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import SimpleITK as sitk
from measure import heading, measure, peak_mb, row

from crlmrad import read_image
from crlmrad.features.agreement import CLOSE_TOLERANCE, relative_difference
from crlmrad.features.extract import extract_regions
from crlmrad.imaging.cases import find_cases
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.regions import load_regions
from crlmrad.study.structures import Structures
from crlmrad.tasks.worker import ENVIRONMENT

Scene = tuple[sitk.Image, dict[str, Mask]]

ENGINES = ("fast", "pyradiomics")
SETTINGS = ("hounsfield", "paper")
RADIUS_OF_1_ML = (3000 / (4 * np.pi)) ** (1 / 3)
AGREEMENT = ("Values", "Largest relative difference", "Within 1e-5")
COMPARISON = ("Fast (s)", "PyRadiomics (s)", "Ratio", "Fast (MB)", "PyRadiomics (MB)", *AGREEMENT)


@dataclass(frozen=True)
class Measured:
    values: pd.Series
    seconds: float
    peak_mb: float


def both_regions(images: Path, volume_factor: float = 1) -> Scene:
    """The first patient; enlarged by widening the voxels, which resampling turns into more."""
    regions = load_regions(find_cases(images, Structures())[0][0])
    spacing = np.array(regions.image.GetSpacing()) * np.cbrt(volume_factor)
    regions.image.SetSpacing(spacing)
    return regions.image, {name: regions.masks[name] for name in ("lmax", "background")}


def small_lesion(image: sitk.Image, at_edge: bool = False) -> Scene:
    """A ball of 1 ml in the middle of the scan, or half of one in its first slices."""
    shape, spacing = np.array(image.GetSize()[::-1]), image.GetSpacing()[::-1]
    centre = shape // 2 * (not at_edge, 1, 1)
    axes = np.ogrid[tuple(map(slice, -centre, shape - centre, strict=True))]
    squared_mm = sum(np.float32(axis * mm) ** 2 for axis, mm in zip(axes, spacing, strict=True))
    return image, {"lesion": Mask.cropped(squared_mm <= RADIUS_OF_1_ML**2)}


def lesion_in(scan: Path, spacing: tuple[float, ...] = (), at_edge: bool = False) -> Scene:
    image = read_image(scan)
    image.SetSpacing(spacing or image.GetSpacing())
    return small_lesion(image, at_edge)


def extract(scene: Callable[[], Scene], extraction: str, engine: str) -> Measured:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_extract, scene, extraction, engine).result()


def _extract(scene: Callable[[], Scene], extraction: str, engine: str) -> Measured:
    extract_regions(*noise(), extraction, engine)  # Imports the engine and loads its kernels.
    image, masks = scene()
    start = time.process_time()
    values = pd.concat(extract_regions(image, masks, extraction, engine))
    seconds = time.process_time() - start
    return Measured(values, seconds, peak_mb())


def noise() -> Scene:
    image = sitk.GetImageFromArray(np.random.default_rng(0).normal(0, 20, (20, 20, 20)))
    image.SetSpacing((0.8, 0.8, 2))
    return small_lesion(image)


def extract_by_command(options: argparse.Namespace, engine: str, patients: int) -> Measured:
    """Wall time of `crlmrad extract` on copies of a patient, and its largest process's memory."""
    first = pd.read_csv(options.images, dtype=str).iloc[0]
    paths = {name: options.images.parent / first[name] for name in ("image", "liver", "lesions")}
    copies = pd.DataFrame([{"patient": f"copy-{n}"} | paths for n in range(patients)])
    with TemporaryDirectory() as folder:
        images, out = Path(folder, "images.csv"), Path(folder, "features")
        copies.to_csv(images, index=False)
        command = sys.executable, "-m", "crlmrad", "extract", images, "--out", out
        settings = "--engine", engine, "--extraction", options.extraction, "--jobs", options.jobs
        cost = measure(*command, *settings)
        values = pd.read_csv(out / "features.csv", index_col="patient").stack()
    return Measured(values, cost.seconds, cost.peak_mb)


def agreement_cells(values: pd.Series, expected: pd.Series) -> tuple[str, ...]:
    difference = relative_difference(values, expected)
    close = (difference <= CLOSE_TOLERANCE).mean()
    return f"{len(difference):,}", f"{difference.max():.1e}", f"{close:.2%}"


def compare(extraction: str, fast: Measured, slow: Measured) -> None:
    times = f"{fast.seconds:.3g}", f"{slow.seconds:.2f}", f"{slow.seconds / fast.seconds:.1f}x"
    memory = f"{fast.peak_mb:,.0f}", f"{slow.peak_mb:,.0f}"
    row(extraction, *times, *memory, *agreement_cells(fast.values, slow.values))


def patient(options: argparse.Namespace) -> None:
    heading("Both regions of one patient, CPU seconds.", "Settings", *COMPARISON)
    scene = partial(both_regions, options.images)
    compare(options.extraction, *(extract(scene, options.extraction, e) for e in ENGINES))


def lesion(options: argparse.Namespace) -> None:
    heading("A 1 ml lesion alone in a whole scan, CPU seconds.", "Case", *COMPARISON)
    for case, extraction, changes in (
        ("hounsfield", "hounsfield", {}),
        ("paper", "paper", {}),
        ("hounsfield, 1 x 1 x 3 mm", "hounsfield", {"spacing": (1, 1, 3)}),
        (
            "hounsfield, 2 mm slices, at the edge",
            "hounsfield",
            {"spacing": (0.8, 0.8, 2), "at_edge": True},
        ),
    ):
        scene = partial(lesion_in, options.scan, **changes)
        compare(case, *(extract(scene, extraction, engine) for engine in ENGINES))


def cohort(options: argparse.Namespace) -> None:
    few = options.patients if options.full else min(options.jobs, options.patients)
    title = (
        f"`crlmrad extract` on {options.patients} copies of the patient with {options.jobs} "
        "workers: wall time with start-up, reading and overlays; memory of the largest process."
    )
    if few < options.patients:
        title += f" PyRadiomics' time is SCALED from {few} copies, with start-up counted once."
    heading(title, "Settings", *COMPARISON)
    fast = extract_by_command(options, "fast", options.patients)
    slow = extract_by_command(options, "pyradiomics", few)
    if few < options.patients:
        short = extract_by_command(options, "fast", few)
        start_up = short.seconds - (fast.seconds - short.seconds) * few / (options.patients - few)
        scaled = start_up + (slow.seconds - start_up) * options.patients / few
        fast, slow = replace(fast, values=short.values), replace(slow, seconds=scaled)
    compare(options.extraction, fast, slow)


def agreement(options: argparse.Namespace) -> None:
    heading("Both regions against PyRadiomics 3.1.0's stored values.", "Settings", *AGREEMENT)
    stored = pd.read_csv(options.images.with_name("pyradiomics-3.1.0.csv"), index_col="feature")
    for extraction in SETTINGS:
        found = extract(partial(both_regions, options.images), extraction, "fast")
        expected = pd.concat({r: stored[f"{extraction}_{r}"] for r in ("lmax", "background")})
        row(extraction, *agreement_cells(found.values, expected))


def scaling(options: argparse.Namespace) -> None:
    columns = "Factor", "Regions (ml)", "CPU seconds", "Seconds a litre", "Peak (MB)"
    heading("The fast engine on the patient enlarged.", *columns)
    for factor in options.factors:
        found = extract(partial(both_regions, options.images, factor), options.extraction, "fast")
        ml = found.values.xs("original_shape_VoxelVolume", level=1).sum() / 1000
        times = f"{found.seconds:.1f}", f"{1000 * found.seconds / ml:.2f}"
        row(f"{factor:g}", f"{ml:,.0f}", *times, f"{found.peak_mb:,.0f}")


def main() -> None:
    parts = {part.__name__: part for part in (patient, lesion, cohort, agreement, scaling)}
    data = Path(os.environ.get("CRLMRAD_REFERENCE_DATA", ""))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--images", type=Path, default=data / "liver/images.csv")
    parser.add_argument("--scan", type=Path, default=data / "tcia/CRLM-CT-1004", help="for lesion")
    parser.add_argument("--extraction", default="paper", help="for patient, cohort and scaling")
    parser.add_argument("--patients", type=int, default=12)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--factors", type=float, nargs="+", default=[1, 3, 10])
    parser.add_argument("--full", action="store_true", help="run PyRadiomics on the whole cohort")
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    if not options.images.exists():
        parser.error("set CRLMRAD_REFERENCE_DATA, or give --images and --scan")
    options.images = options.images.absolute()
    os.environ.update(ENVIRONMENT)
    extract(noise, options.extraction, "fast")  # Compiles the kernels, if this is the first run.
    for name in options.parts or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
