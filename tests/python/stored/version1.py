"""The synthetic inputs behind tests/fixtures/version1. Run at commit 3f8efaf, it wrote them."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import SimpleITK as sitk

import crlmrad

FIXTURES = Path(__file__).parents[2] / "fixtures" / "version1"
TABLES = """\
title: Synthetic patients
synthetic: true
id: case
missing: [-999]
budget: quick
endpoints:
  recurrence: {event: recurred, time: months, horizon: 24}
clinical_predictors: [fong, primary]
size: size_cm
scanner: machine
cohorts:
  ours:
    role: discovery
    clinical: ours.csv
    features: {file: ours-features.csv, lesion_prefix: lesion_, background_prefix: liver_}
  theirs:
    role: validation
    clinical: theirs.csv
    features: {file: theirs-features.csv, lesion_prefix: lesion_, background_prefix: liver_}
"""
IMAGES = """\
title: Synthetic phantoms
synthetic: true
extraction: parameters.yaml
budget: quick
models: [logit]
feature_sets: [ratio]
reduced: [false]
endpoints: {recurrence: {event: recurred}}
cohorts:
  phantoms: {role: discovery, clinical: phantoms.csv, images: images.csv}
"""
PARAMETERS = """\
imageType: {Original: {}}
featureClass: {firstorder: [Mean, Variance], shape: [MeshVolume], glcm: [Idm]}
setting: {binWidth: 10}
"""
ONE_TABLE = "feature_sets: [ratio]\nreduced: [false]\n"
KINDS = {
    name: f"{ONE_TABLE}models: [{name}]\n"
    for name in (
        *("naive_bayes", "random_forest", "gradient_boosting", "cox_net", "tabnet"),
        *("mlp_sklearn", "size", "clinical", "clinical_radiomics", "average"),
    )
} | {
    "combat": f"{ONE_TABLE}models: [logit]\ncombat: true\n",
    "vote": f"{ONE_TABLE}models: [mlp_bayes]\nprotocol: paper\nseed: 3\n",
    "both": "models: [logit]\nreduced: [true]\nprotocol: both\n",
}


def write_tables(folder, name, n, seed):
    random = np.random.default_rng(seed)
    names = ["firstorder_Mean", "firstorder_Variance", "glcm_Idm"]
    lesion, liver = np.exp(random.normal(size=(2, n, 3)) / 4).round(3)
    size = random.lognormal(1, 0.4, n).round(1)
    recurs = random.exponential(30 / ((lesion[:, 1] / liver[:, 1]) ** 3 * np.sqrt(size / 3)))
    leaves = random.uniform(15, 80, n)
    ids = [f"{seed}{number:02}" for number in range(n)]
    clinical = {
        "case": [f"0{one}" for one in ids],
        "recurred": (recurs <= leaves).astype(int),
        "months": np.minimum(recurs, leaves).round(1) + 0.5,
        "size_cm": size,
        "fong": np.where(np.arange(n) == 3, -999, random.integers(0, 6, n)),
        "primary": random.choice(["colon", "colon", "rectum", "both"], n),
        "machine": np.where(np.arange(n) % 2, "A", "B"),
    }
    pd.DataFrame(clinical).to_csv(folder / f"{name}.csv", index=False)
    columns = [f"{region}_original_{one}" for region in ("lesion", "liver") for one in names]
    features = pd.DataFrame(np.hstack([lesion, liver]), clinical["case"], columns)
    features.to_csv(folder / f"{name}-features.csv", index_label="case")


def write_phantoms(folder, numbers):
    """Boxes of liver with a ball of lesion, darker in those of even number. Returns their list."""
    rows = ["patient,image,liver,lesions"]
    for number in numbers:
        # The legacy generator's stream is frozen, so the phantoms stay those of the stored risks.
        random = np.random.RandomState(number)
        lesion = np.linalg.norm(np.indices((22, 26, 26)) - 11, axis=0) < random.uniform(3.2, 5.5)
        liver = np.pad(np.ones((20, 24, 24), bool), 1)
        ct = np.where(lesion, random.normal(40 + 20 * (number % 2), 10), np.where(liver, 110, -90))
        ct = (ct + random.normal(0, random.uniform(8, 16), ct.shape)).astype(np.int16)
        for name, voxels in {"ct": ct, "liver": liver, "lesion": lesion}.items():
            image = sitk.GetImageFromArray(voxels if name == "ct" else voxels.astype(np.uint8))
            image.SetSpacing((2, 2, 2))
            sitk.WriteImage(image, folder / f"{number}-{name}.nii.gz")
        rows.append(f"P{number},{number}-ct.nii.gz,{number}-liver.nii.gz,{number}-lesion.nii.gz")
    (folder / "images.csv").write_text("\n".join(rows) + "\n")
    return folder / "images.csv"


def write_fixtures(work, kept):
    study = work / "study"
    study.mkdir()
    write_tables(study, "ours", 48, 1)
    write_tables(study, "theirs", 24, 2)
    write_phantoms(study, range(20))
    outcomes = [f"P{number},{1 - number % 2}\n" for number in range(20)]
    (study / "phantoms.csv").write_text("".join(["patient,recurred\n", *outcomes]))
    (study / "parameters.yaml").write_text(PARAMETERS)
    texts = {name: TABLES + text for name, text in KINDS.items()} | {"images": IMAGES}
    for name, text in texts.items():
        (study / f"{name}.yml").write_text(text)
        out = crlmrad.run_study(study / f"{name}.yml", work / name, report=False, jobs=1)
        model = shutil.copytree(out / "models" / "recurrence", kept / "models" / name)
        new, clinical = study / "theirs-features.csv", study / "theirs.csv"
        if name == "images":
            new, clinical = write_phantoms(work, range(100, 103)), None
        crlmrad.predict(model, new, work / f"{name}-new", clinical=clinical, report=False, jobs=1)
        shutil.copy(work / f"{name}-new" / "predictions.csv", model / "risks.csv")
    unwanted = shutil.ignore_patterns(".crlmrad", "*.nii.gz", "*.html")
    for source, name in {"study": "study", "both": "results", "both-new": "predicted"}.items():
        shutil.copytree(work / source, kept / name, ignore=unwanted)
    record = kept / "results" / "run.json"
    record.write_text(record.read_text().replace(f"{study}/", ""))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        write_fixtures(Path(scratch).resolve(), Path(sys.argv[1]))
