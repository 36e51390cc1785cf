"""Time reading a patient, the overlay and an export's headers, against the plain library calls.

    python benchmarks/reading.py [--slices 120 1200] [--matrix 512] [--patients 200]

The scans are synthetic. Each measurement has a process of its own, so that peak memory is its own.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import highdicom
import numpy as np
import pydicom
import SimpleITK as sitk
from scipy import ndimage

from crlmrad.demo.dicom import write_ct, write_rtstruct, write_seg
from crlmrad.demo.phantom import Phantom, Scanner
from crlmrad.imaging.cases import find_cases
from crlmrad.imaging.overlay import overlay_jpeg
from crlmrad.imaging.regions import MARGIN_MM, load_regions
from crlmrad.study.structures import Structures

PATIENT = "SYNTHETIC-0000"
FIELD_MM, LENGTH_MM = 384, 300
VENDOR_TAGS = 150


def phantom(matrix: int, slices: int) -> Phantom:
    """A liver of 1.7 litres with one lesion. More slices are thinner, so the masks grow too."""
    scanner = Scanner("Phantom", "SOFT", FIELD_MM / matrix, LENGTH_MM / slices, noise_hu=15)
    z, y, x = np.ogrid[
        : LENGTH_MM : slices * 1j, : FIELD_MM : matrix * 1j, : FIELD_MM : matrix * 1j
    ]

    def ellipsoid(across_mm: float, along_mm: float) -> np.ndarray:
        in_plane = ((x - 150) ** 2 + (y - 180) ** 2) / across_mm**2
        return in_plane < 1 - ((z - 150) / along_mm) ** 2

    liver, lesion = ellipsoid(65, 95), ellipsoid(25, 25)
    hu = np.random.default_rng(0).integers(-125, -75, liver.shape, np.int16)
    hu[liver] += 210
    hu[lesion] -= 60
    return Phantom(scanner, hu, liver, (lesion,))


def write_patient(folder: Path, matrix: int, slices: int, nifti: bool) -> None:
    """One CT, with a folder or a table for each format of its masks."""
    scan = phantom(matrix, slices)
    masks = {"Liver": scan.liver, "Tumor": scan.lesions[0]}
    unused = {"Liver Remnant": scan.liver, "Cyst": np.roll(scan.lesions[0], -slices // 5, axis=0)}
    datasets = write_ct(scan, PATIENT, folder / "ct")
    forms = [("SEG", write_seg, masks), ("RTSTRUCT", write_rtstruct, masks)]
    for form, write, held in forms + [("SEG with unused", write_seg, masks | unused)] * nifti:
        (folder / form).mkdir()
        (folder / form / "ct").symlink_to(folder / "ct")
        write(held, datasets, folder / form / "masks.dcm")
    if nifti:
        volumes = {"ct": scan.hu} | {name: mask.view(np.uint8) for name, mask in masks.items()}
        for name, voxels in volumes.items():
            image = sitk.GetImageFromArray(voxels)
            image.SetSpacing([scan.scanner.pixel_mm] * 2 + [scan.scanner.slice_mm])
            sitk.WriteImage(image, folder / f"{name}.nii.gz")
        row = ",".join(f"{name}.nii.gz" for name in volumes)
        (folder / "NIfTI.csv").write_text(f"patient,image,liver,lesions\n{PATIENT},{row}\n")
        labels = sitk.GetImageFromArray(scan.liver.view(np.uint8) + scan.lesions[0])
        labels.CopyInformation(image)
        fine = sitk.Resample(
            labels,
            [FIELD_MM, FIELD_MM, LENGTH_MM],
            interpolator=sitk.sitkNearestNeighbor,
            outputOrigin=(0.1, 0.1, 0.1),
        )
        sitk.WriteImage(fine, folder / "1mm.nii.gz")
        row = f"{PATIENT},ct.nii.gz,1mm.nii.gz,1mm.nii.gz"
        (folder / "1mm.csv").write_text(f"patient,image,liver,lesions\n{row}\n")


def write_export(source: Path, export: Path, patients: int) -> None:
    """Copies of a patient with headers as long as a scanner's. Their pixels are holes on disk."""
    export.mkdir()
    for index, path in enumerate([source / "SEG/masks.dcm", *(source / "ct").iterdir()]):
        dataset = pydicom.dcmread(path)
        block = dataset.private_block(0x0019, "Synthetic", create=True)
        for tag in range(VENDOR_TAGS):
            block.add_new(tag, "DS", "1.5")
        dataset.save_as(source / "template")
        content = (source / "template").read_bytes()
        header = content[: -len(dataset.PixelData)]
        for number in range(patients):
            patient = f"SYNTHETIC-{number:04d}"
            (export / patient).mkdir(exist_ok=True)
            with (export / patient / str(index)).open("wb") as file:
                file.write(header.replace(PATIENT.encode(), patient.encode()))
                file.truncate(len(content))


def regions(images: Path) -> tuple[float, str]:
    start = time.process_time()
    (case,), _ = find_cases(images, Structures())
    found = load_regions(case)
    return time.process_time() - start, f"L-BKG {found.background_ml:,.1f} ml"


def plain_regions(images: Path) -> tuple[float, str]:
    start = time.process_time()
    ct = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(images / "ct")))
    files = sorted((images / "ct").iterdir())
    slices = [pydicom.dcmread(file, stop_before_pixels=True) for file in files]
    uids = [one.SOPInstanceUID for one in sorted(slices, key=lambda one: one.InstanceNumber)]
    masks = highdicom.seg.segread(images / "masks.dcm").get_pixels_by_source_instance(
        uids, assert_missing_frames_are_empty=True
    )
    ndimage.label(masks[..., 1], np.ones((3, 3, 3)))
    depth_mm = ndimage.distance_transform_edt(masks[..., 0] > masks[..., 1], ct.GetSpacing()[::-1])
    volume_ml = (depth_mm > MARGIN_MM).sum() * np.prod(ct.GetSpacing()) / 1000
    return time.process_time() - start, f"L-BKG {volume_ml:,.1f} ml"


def overlay(images: Path) -> tuple[float, str]:
    found = load_regions(*find_cases(images, Structures())[0])
    start = time.process_time()
    picture = overlay_jpeg(found)
    return time.process_time() - start, f"{len(picture) / 1000:.0f} kB"


def headers(export: Path) -> tuple[float, str]:
    start = time.process_time()
    cases, problems = find_cases(export, Structures())
    return time.process_time() - start, f"{len(cases)} patients, {len(problems)} problems"


def plain_headers(export: Path) -> tuple[float, str]:
    start = time.process_time()
    files = list(export.glob("*/*"))
    for file in files:
        pydicom.dcmread(file, stop_before_pixels=True)
    return time.process_time() - start, f"{len(files):,} files"


def print_row(title: str, measure: Callable[[Path], tuple[float, str]], path: Path) -> None:
    seconds, result = measure(path)
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"| {title} | {seconds:.2f} | {peak_mb:,.0f} | {result} |", flush=True)


def apart(function: Callable[..., None], *arguments: Any) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slices", type=int, nargs="+", default=[120, 1200])
    parser.add_argument("--matrix", type=int, default=512)
    parser.add_argument("--patients", type=int, default=200)
    options = parser.parse_args()

    print("| Work | CPU (s) | Peak memory (MB) | Result |\n|---|---|---|---|", flush=True)
    for slices in options.slices:
        size, first = f"{options.matrix} x {options.matrix} x {slices}", slices == options.slices[0]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            apart(write_patient, folder, options.matrix, slices, first)
            for form in ("SEG", "RTSTRUCT"):
                apart(print_row, f"Both regions, {size}, {form}", regions, folder / form)
            if not first:
                continue
            seg, export = folder / "SEG", folder / "export"
            apart(print_row, f"Both regions, {size}, NIfTI", regions, folder / "NIfTI.csv")
            for form, images in (
                ("SEG, two more structures", "SEG with unused"),
                ("1 mm label map", "1mm.csv"),
            ):
                apart(print_row, f"Both regions, {size}, {form}", regions, folder / images)
            apart(print_row, "Baseline: SimpleITK, highdicom and SciPy, SEG", plain_regions, seg)
            apart(print_row, f"Overlay, {size}", overlay, seg)
            apart(write_export, folder, export, options.patients)
            apart(print_row, f"Headers, {options.patients} x {slices} slices", headers, export)
            apart(print_row, "Baseline: pydicom, parsing only", plain_headers, export)
    print(
        "\nSynthetic scans, with the files in the system's cache. Times leave out imports; "
        "peak memory includes them, and the overlay's includes reading its patient."
    )


if __name__ == "__main__":
    main()
