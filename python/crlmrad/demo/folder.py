"""The demo's folder: images, clinical tables, the planted truth and the study file."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from crlmrad.demo.dicom import write_ct, write_rtstruct, write_seg
from crlmrad.demo.patients import draw_patients
from crlmrad.demo.phantom import SCANNERS, make_phantom
from crlmrad.errors import InputError

_MARKER = ".crlmrad-demo"
_SEED = 3  # Small cohorts vary widely. In this draw, the clinical model does alike in both.
_STUDY = """\
# Synthetic data, written by `crlmrad demo`: no patient is real, and no result means anything.
# The planted signal is the lesion's mottle relative to its liver's. More of it means earlier
# recurrence and death, so a high ratio of variances should have a hazard ratio above 1.
# The Fong score, bilobar disease and size matter too, and a few patients die before a recurrence.
# truth.csv holds each patient's planted contrast; the study does not read it.
title: Lesion-to-liver texture and outcome in synthetic liver phantoms
synthetic: true
protocol: both
budget: quick
missing: [-999]
endpoints:
  recurrence: {event: recurred, time: recurrence_months, horizon: 24}
  os: {event: died, time: survival_months}
clinical_predictors: [fong_score, bilobar_disease, neoadjuvant_chemotherapy]
size: largest_lesion_mm
subgroups: [neoadjuvant_chemotherapy]
describe: [age, sex]
labels:
  age: age (years)
  fong_score: Fong score
  bilobar_disease: {label: bilobar disease, values: {0: "no", 1: "yes"}}
  neoadjuvant_chemotherapy: {label: neoadjuvant chemotherapy, values: {0: "no", 1: "yes"}}
  largest_lesion_mm: largest lesion (mm)
cohorts:
  discovery:
    role: discovery
    clinical: discovery.csv
    images: discovery/
    structures: {liver: Liver, lesions: "Tumor_*"}
  validation:
    role: validation
    clinical: validation.csv
    images: validation/
    structures: {liver: Liver, lesions: ["GTV*", "met *"]}
"""


def write_demo(folder: str | Path, *, discovery: int = 60, validation: int = 40) -> Path:
    """Write the synthetic study, with cohorts of the given sizes, and return its study file.

    An earlier demo in `folder` is replaced. Any other folder that holds something is refused.
    """
    folder = Path(folder)
    _claim(folder)
    study = folder / "study.yml"
    study.unlink(missing_ok=True)  # Written last, so an interrupted demo is never taken for whole.
    truth = [
        _write_cohort(folder, name, n, np.random.default_rng([_SEED, stream]))
        for stream, (name, n) in enumerate(
            {"discovery": discovery, "validation": validation}.items()
        )
    ]
    pd.concat(truth).to_csv(folder / "truth.csv", index=False, lineterminator="\n")
    study.write_text(_STUDY, encoding="utf-8", newline="\n")
    return study


def _claim(folder: Path) -> None:
    marker = folder / _MARKER
    if folder.is_file() or (folder.is_dir() and not marker.is_file() and any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not a demo. Choose a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    marker.write_text("Synthetic data. `crlmrad demo` may replace this folder's study.\n")


def _write_cohort(folder: Path, name: str, n: int, rng: np.random.Generator) -> pd.DataFrame:
    prefix = f"SYNTHETIC-{name[0].upper()}"
    for earlier in (folder / name).glob(f"{prefix}*"):
        shutil.rmtree(earlier)
    patients = draw_patients(prefix, n, rng)
    for at, row in enumerate(patients.to_dict("records")):
        scanner = SCANNERS[at % len(SCANNERS)]
        phantom = make_phantom(
            scanner, row["contrast"], row["largest_lesion_mm"], row["lesions"], rng
        )
        home = folder / name / row["patient"]
        slices = write_ct(phantom, row["patient"], home / "ct")
        lesion = "Tumor_" if name == "discovery" else "GTV" if at % 3 else "met "
        masks = {"Liver": phantom.liver}
        masks |= {f"{lesion}{number}": mask for number, mask in enumerate(phantom.lesions, start=1)}
        if name == "discovery":
            write_seg(masks, slices, home / "seg.dcm")
        else:
            write_rtstruct(masks, slices, home / "rtstruct.dcm")
    clinical = patients.drop(columns=["contrast", "lesions"])
    clinical.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
    return patients.assign(cohort=name)[["cohort", "patient", "contrast"]]
