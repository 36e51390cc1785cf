"""The regions beyond L-MAX: their speed and values, what they find, and the automatic liver.

    python benchmarks/regions.py [lesions] [signals] [liver]

With no part named, all of them run. CRLMRAD_REFERENCE_DATA names the folder of reference data.
`lesions` adds eight synthetic balls to a real liver's two tumours; `signals` is wholly synthetic.
"""

import argparse
import logging
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import SimpleITK as sitk
from scipy import ndimage

import crlmrad
from crlmrad.features.agreement import relative_difference
from crlmrad.features.extract import extract_features
from crlmrad.features.patient import patient_features
from crlmrad.features.sets import REGIONS
from crlmrad.features.settings import load_extraction
from crlmrad.imaging.cases import find_cases
from crlmrad.imaging.overlay import overlay_jpeg
from crlmrad.imaging.regions import load_regions
from crlmrad.pipeline.extract import extract_tables
from crlmrad.study.measurement import LiverDrawing
from crlmrad.study.structures import Structures
from crlmrad.tasks.worker import ENVIRONMENT

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/python/extraction"))
from disease import planted_study

RADII_MM = (14, 12, 10, 9, 8, 7, 6, 5)


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n\n{table.to_string()}", flush=True)


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """Run in a process of its own, whose peak memory is then that of the work."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def peak_mb() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def write_ten_lesions(liver: Path, folder: Path) -> None:
    """Write the patient's table, and its regions as SciPy builds them from their definitions."""
    ct = sitk.DICOMOrient(sitk.ReadImage(liver / "ct.nrrd"), "LPS")
    spacing = np.array(ct.GetSpacing()[::-1])

    def read(name: str) -> np.ndarray:
        mask = sitk.Resample(
            sitk.ReadImage(liver / name), ct, interpolator=sitk.sitkNearestNeighbor
        )
        return sitk.GetArrayFromImage(mask) > 0

    organ, tumours = read("liver.nrrd"), [read("tumor-1.nrrd"), read("tumor-2.nrrd")]
    (tight,) = ndimage.find_objects((organ | tumours[0] | tumours[1]).view(np.uint8))
    box = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in tight)
    organ, lesions = organ[box], sorted((one[box] for one in tumours), key=np.sum, reverse=True)

    def depth_mm(voxels: np.ndarray) -> np.ndarray:
        return ndimage.distance_transform_edt(voxels, sampling=spacing)

    room, random = depth_mm(organ & ~np.any(lesions, axis=0)), np.random.default_rng(0)
    axes = np.ix_(*(np.arange(size) * mm for size, mm in zip(room.shape, spacing, strict=True)))
    for radius in RADII_MM:
        centre = random.choice(np.argwhere(room > radius + 4)) * spacing
        away = np.sqrt(sum((axis - at) ** 2 for axis, at in zip(axes, centre, strict=True)))
        lesions.append(away <= radius)
        room = np.minimum(room, away - radius)
    tissue = organ & ~np.any(lesions, axis=0)
    masks = {f"lesion-{number:02}": one for number, one in enumerate(lesions, start=1)}
    masks |= {"rim": tissue & (depth_mm(~lesions[0]) <= 5), "background": depth_mm(tissue) > 5}
    for name, voxels in (masks | {"liver": organ}).items():
        whole = np.zeros(ct.GetSize()[::-1], np.uint8)
        whole[box] = voxels
        image = sitk.GetImageFromArray(whole)
        image.CopyInformation(ct)
        sitk.WriteImage(image, folder / f"{name}.nrrd", useCompression=True)
    sitk.WriteImage(ct, folder / "ct.nrrd")
    row = "ten,ct.nrrd,liver.nrrd,lesion-*.nrrd"
    (folder / "images.csv").write_text(f"patient,image,liver,lesions\n{row}\n")


def load_kernels(extraction: str) -> None:
    image = sitk.GetImageFromArray(np.random.default_rng(0).normal(0, 20, (20, 20, 20)))
    image.SetSpacing((0.8, 0.8, 2))
    extract_features(image, image > 10, extraction)


def by_crlmrad(folder: Path, extraction: str) -> tuple[dict[str, pd.Series], dict[str, float]]:
    load_kernels(extraction)
    start = time.process_time()
    [case], _ = find_cases(folder / "images.csv", Structures())
    regions = load_regions(case, REGIONS)
    overlay_jpeg(regions, REGIONS)
    read = time.process_time()
    found = patient_features(regions, REGIONS, load_extraction(extraction), "fast")
    seconds = time.process_time() - read
    each = found.each_lesion.drop(columns="volume_ml")
    values = {f"lesion-{number:02}": row for number, row in each.iterrows()} | found.regions
    return values, {"features (s)": seconds, "the rest (s)": read - start, "peak (MB)": peak_mb()}


def by_pyradiomics(folder: Path, extraction: str) -> tuple[dict[str, pd.Series], dict[str, float]]:
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    logging.getLogger("radiomics").setLevel(logging.ERROR)
    settings = load_extraction(extraction)
    sections = {name: settings.as_dict()[name] for name in ("imageType", "featureClass", "setting")}
    extractor = RadiomicsFeatureExtractor(sections, additionalInfo=False)
    ct = sitk.ReadImage(folder / "ct.nrrd")
    if settings.floor_hu is not None:
        ct = sitk.Clamp(ct, sitk.sitkFloat64, lowerBound=settings.floor_hu)
    values, voxels, seconds = {}, {}, 0.0
    for name in (*(f"lesion-{number:02}" for number in range(1, 11)), "rim", "background"):
        mask = sitk.ReadImage(folder / f"{name}.nrrd")
        start = time.process_time()
        values[name] = pd.Series({k: float(v.real) for k, v in extractor.execute(ct, mask).items()})
        seconds += time.process_time() - start
        voxels[name] = np.count_nonzero(sitk.GetArrayViewFromImage(mask))
    each = pd.DataFrame(values).filter(like="lesion-")
    mean = np.average(each, axis=1, weights=[voxels[name] for name in each])
    values["lesions"] = pd.Series(mean, each.index)
    return values, {"features (s)": seconds, "peak (MB)": peak_mb()}


def lesions(options: argparse.Namespace, folder: Path) -> None:
    alone(write_ten_lesions, options.liver, folder)
    alone(load_kernels, options.extraction)  # Compiles them, if this is the first run.
    found, ours = alone(by_crlmrad, folder, options.extraction)
    expected, theirs = alone(by_pyradiomics, folder, options.extraction)
    costs = pd.DataFrame({"crlmrad": ours, "PyRadiomics": theirs}).round(2)
    ratio = theirs["features (s)"] / ours["features (s)"]
    show(f"Ten lesions and every set, in CPU time: {ratio:.1f}x. Target: 20x, 1,000 MB.", costs)
    differences = {name: relative_difference(found[name], expected[name]) for name in expected}
    summary = pd.DataFrame(differences).agg(["count", "max"]).T
    show("Relative difference from PyRadiomics on masks that SciPy built.", summary)


def signals(options: argparse.Namespace, folder: Path) -> None:
    study = planted_study(folder, options.patients)
    out = crlmrad.run_study(study, folder / "out", report=False, jobs=options.jobs)
    rows = pd.read_csv(out / "performance.csv").query("model == 'radiomic' and metric == 'auc'")
    texts = [
        f"{row.estimate:.2f} ({row.lower:.2f} to {row.upper:.2f})" for row in rows.itertuples()
    ]
    show(
        f"Cross-validated AUC by where the signal is, in {options.patients} synthetic patients.",
        rows.assign(auc=texts).pivot(index="feature_set", columns="endpoint", values="auc"),
    )


def liver(options: argparse.Namespace, folder: Path) -> None:
    tables = {}
    for drawn_by, which in (("hand", None), ("automatic", "all")):
        extract_tables(
            options.liver / "images.csv",
            folder / drawn_by,
            regions=["ratio", "rim"],
            extraction=options.extraction,
            drawing=LiverDrawing(segment_liver=which),
            jobs=1,
        )
        files = ("ratio", "rim", "regions")
        tables[drawn_by] = {f: pd.read_csv(folder / drawn_by / f"{f}.csv").iloc[0] for f in files}
    volumes = {name: one["regions"][["background_ml", "rim_ml"]] for name, one in tables.items()}
    show("One real liver, drawn by hand and by the network.", pd.DataFrame(volumes))
    summaries = {}
    for name in ("ratio", "rim"):
        drawn, automatic = (one[name].drop("patient").astype(float) for one in tables.values())
        moved = 100 * relative_difference(automatic, drawn)
        summaries[name] = {
            "features": len(moved),
            "median change (%)": moved.median(),
            "90th percentile (%)": moved.quantile(0.9),
            **{f"share within {limit}%": (moved <= limit).mean() for limit in (1, 5, 10)},
        }
    show("How far its features move.", pd.DataFrame(summaries).round(2))


def main() -> None:
    parts = {part.__name__: part for part in (lesions, signals, liver)}
    data = Path(os.environ.get("CRLMRAD_REFERENCE_DATA", ""))
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--liver", type=Path, default=data / "liver")
    parser.add_argument("--extraction", default="hounsfield")
    parser.add_argument("--patients", type=int, default=60, help="for signals")
    parser.add_argument("--jobs", type=int, default=2, help="for signals")
    options = parser.parse_args()
    if set(options.parts) - set(parts):
        parser.error(f"the parts are {', '.join(parts)}")
    if set(options.parts) != {"signals"} and not options.liver.is_dir():
        parser.error("set CRLMRAD_REFERENCE_DATA")
    os.environ.update(ENVIRONMENT)
    for name in options.parts or parts:
        with TemporaryDirectory() as folder:
            parts[name](options, Path(folder))


if __name__ == "__main__":
    main()
