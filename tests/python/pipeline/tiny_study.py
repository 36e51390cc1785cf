"""A synthetic study that runs in seconds, and the command line to run it with."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import SimpleITK as sitk

PATIENTS = [f"{number:03}" for number in range(1, 21)]
PARAMETERS = """
imageType: {Original: {}}
featureClass: {firstorder: [Mean, Variance, Skewness, Maximum], shape: [MeshVolume], glcm: [Idm]}
setting: {binWidth: 10}
"""
STUDY = """
title: Synthetic phantoms
synthetic: true
extraction: parameters.yaml
budget: quick
models: [logit]
feature_sets: [lmax]
reduced: [false]
endpoints: {recurrence: {event: recurred}}
cohorts:
  phantoms: {role: discovery, clinical: clinical.csv, images: images.csv}
"""


def write_scan(folder, patient, seed=0):
    """A box of liver with a ball of lesion, which is darker in the patients of even number."""
    random = np.random.default_rng([int(patient), seed])
    distance = np.linalg.norm(np.indices((22, 26, 26)) - 11, axis=0)
    lesion = distance < random.uniform(3.2, 5.5)
    liver = np.pad(np.ones((20, 24, 24), bool), 1)
    ct = np.where(
        lesion, random.normal(40 + 20 * (int(patient) % 2), 10), np.where(liver, 110, -90)
    )
    ct = (ct + random.normal(0, random.uniform(8, 16), ct.shape)).astype(np.int16)
    for name, voxels in {"ct": ct, "liver": liver, "lesion": lesion}.items():
        image = sitk.GetImageFromArray(voxels if name == "ct" else voxels.astype(np.uint8))
        image.SetSpacing((2, 2, 2))
        sitk.WriteImage(image, folder / f"{patient}-{name}.nii.gz")


def write_study(folder, patients=PATIENTS):
    folder.mkdir(exist_ok=True)
    for patient in patients:
        write_scan(folder, patient)
    rows = [f"{p},{p}-ct.nii.gz,{p}-liver.nii.gz,{p}-lesion.nii.gz" for p in patients]
    (folder / "images.csv").write_text("\n".join(["patient,image,liver,lesions", *rows]))
    rows = [f"{patient},{1 - int(patient) % 2}" for patient in patients]
    (folder / "clinical.csv").write_text("\n".join(["patient,recurred", *rows]))
    (folder / "parameters.yaml").write_text(PARAMETERS)
    (folder / "study.yml").write_text(STUDY)
    return folder / "study.yml"


def command(*arguments):
    return [sys.executable, "-m", "crlmrad", *map(str, arguments)]


def crlmrad(*arguments, status=0, **options):
    done = subprocess.run(command(*arguments), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def table(path):
    return pd.read_csv(path, dtype={"patient": str})


def tasks(out):
    return json.loads((out / "run.json").read_text())["tasks"]


def numbers(out):
    """Every table of a results folder, byte for byte."""
    files = {file.relative_to(out).as_posix(): file for file in out.rglob("*.csv")}
    return {name: file.read_bytes() for name, file in files.items() if "earlier/" not in name}
