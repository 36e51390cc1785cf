"""The automatic liver against experts' outlines, on scans with no liver, and its time and memory.

    CRLMRAD_REFERENCE_DATA=FOLDER python benchmarks/liver.py [--threads 1] [NAME...]

Each scan has a process of its own, and its time includes starting Python and reading the file.
"""

import argparse
import os
import resource
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from measure import measure

from crlmrad import read_image, read_structures

DATA = Path(os.environ["CRLMRAD_REFERENCE_DATA"])
EXPERTS_VOXELS = 405_935
DRAW = """
import sys, SimpleITK as sitk
from crlmrad.imaging.liver.segment import segment_liver
sitk.WriteImage(segment_liver(sitk.ReadImage(sys.argv[1])), sys.argv[2])
"""


def ircad() -> sitk.Image:
    return read_image(DATA / "liver/ct.nrrd")


def chest() -> sitk.Image:
    return read_image(DATA / "pinnacle/113_HM10395")


def lengthened() -> sitk.Image:
    """The chest scan, with its first and last slices repeated to a length of 75 cm."""
    return sitk.ZeroFluxNeumannPad(chest(), [0, 0, 110], [0, 0, 40])


def phantom(head: bool) -> sitk.Image:
    """A synthetic head on a neck, or a uniform cylinder as wide as a trunk."""
    z, y, x = 3.0 * (np.indices((70, 130, 130)) - np.reshape([35, 65, 65], (3, 1, 1, 1)))
    hu = np.where(np.hypot(x / 1.3, y) < 115, 45, -1000)
    if head:
        reach = np.sqrt((x / 75) ** 2 + (y / 95) ** 2 + ((z - 20) / 72) ** 2)
        airway, spine, neck = (
            np.hypot(x, y - at) < mm for at, mm in ((-15, 18), (30, 14), (15, 58))
        )
        parts = [reach < 0.88, reach < 0.96, reach < 1.03, z > 0, airway, spine, neck]
        hu = np.select(parts, [35, 1000, 20, -1000, -1000, 600, 50], -1000)
    image = sitk.GetImageFromArray(np.int16(hu + np.random.default_rng(1).normal(0, 8, hu.shape)))
    image.SetSpacing((3, 3, 3))
    return image


def dice(mask: sitk.Image) -> str:
    [drawn] = read_structures(DATA / "liver/liver.nrrd", ircad()).values()
    ours, theirs = (sitk.GetArrayFromImage(m) > 0 for m in (sitk.DICOMOrient(mask, "LPS"), drawn))
    return f"Dice {2 * (ours & theirs).sum() / (ours.sum() + theirs.sum()):.4f} (target 0.95)"


def count(mask: sitk.Image) -> str:
    voxels = int(sitk.GetArrayViewFromImage(mask).sum())
    return f"{voxels:,} voxels, {voxels / EXPERTS_VOXELS - 1:+.1%} of the experts' (target 2%)"


def volume(mask: sitk.Image) -> str:
    return f"{sitk.GetArrayViewFromImage(mask).sum() * np.prod(mask.GetSpacing()) / 1000:,.0f} ml"


SCANS: dict[str, tuple[Callable[[], sitk.Image], Callable[[sitk.Image], str]]] = {
    "ircad": (ircad, dice),
    "ircad-RAS": (lambda: sitk.DICOMOrient(ircad(), "RAS"), dice),
    "ircad-IAR": (lambda: sitk.DICOMOrient(ircad(), "IAR"), dice),
    "tcia": (lambda: read_image(DATA / "tcia/CRLM-CT-1004"), count),
    "chest-with-liver": (chest, volume),
    "chest-with-liver-lengthened": (lengthened, volume),
    "none-chest": (lambda: chest()[:, :, 47:], volume),
    "none-head-phantom": (lambda: phantom(head=True), volume),
    "none-cylinder": (lambda: phantom(head=False), volume),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SCANS))
    parser.add_argument("--threads", default="1", help="a study's worker has one")
    options = parser.parse_args()
    for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"):
        os.environ[name] = options.threads
    print("Targets: under 20 s and 3,000 MB a scan; 0 ml where the name starts with none.")
    with tempfile.TemporaryDirectory() as folder:
        scan, mask = Path(folder, "ct.nrrd"), Path(folder, "liver.nrrd")
        for name in options.names or SCANS:
            make, judge = SCANS[name]
            sitk.WriteImage(make(), scan)
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            cost = measure(sys.executable, "-c", DRAW, scan, mask)
            cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            print(f"{name}: {judge(sitk.ReadImage(mask))}; {cost}; CPU {cpu:.1f} s", flush=True)


if __name__ == "__main__":
    main()
