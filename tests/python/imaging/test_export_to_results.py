"""An export with unusable patients, and names all over it, through `crlmrad extract`."""

import gzip
import subprocess

import numpy as np
import pandas as pd
import pytest

from imaging import phantoms as ph

TRUTH = ph.phantom()
SLICE = np.arange(14)[:, None, None]
PATIENTS = {
    "good": TRUTH,
    "no-lesion": TRUTH.with_masks(Tumor_1=None, Tumor_2=None),
    "outside": TRUTH.with_masks(Liver=TRUTH["Liver"] & (SLICE < 5), Tumor_1=None),
    "thin": TRUTH.with_masks(Liver=TRUTH["Liver"] & (SLICE >= 7) & (SLICE < 10)),
    "stored-values": ph.Phantom(TRUTH.ct + 1024, TRUTH.masks),
    "cut": TRUTH,
}


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    """The folder that holds the results and any cache, and what the command printed."""
    export, written = tmp_path_factory.mktemp("export"), tmp_path_factory.mktemp("written")
    for patient, phantom in PATIENTS.items():
        slices = ph.ct_slices(phantom.ct, PatientID=patient, SeriesDescription="Exemplum")
        folder = export / f"Synthetica_Exemplum_{patient}"
        for path in ph.save(folder, *slices, ph.seg(phantom.masks, slices)):
            if patient == "cut" and path.name == "IM0003":
                path.write_bytes(path.read_bytes()[:-500])
            path.rename(folder / f"Exemplum_{path.name}")
    done = subprocess.run(
        ["crlmrad", "extract", export, "--out", written / "results", "--jobs", "1"],
        capture_output=True,
        cwd=written,
        check=True,
    )
    return written, done.stdout + done.stderr


def test_unusable_patients_are_listed_and_the_rest_go_on(extracted):
    results = extracted[0] / "results"
    problems = pd.read_csv(results / "problems.csv").groupby("patient")["problem"].agg(" ".join)
    causes = {
        "no-lesion": "No structure is named as the lesions",
        "outside": "outside the liver",
        "thin": "No background",
        "stored-values": "not Hounsfield units",
        "cut": "damaged",
    }
    assert {patient: causes[patient] in said for patient, said in problems.items()} == (
        dict.fromkeys(causes, True)
    )
    assert list(pd.read_csv(results / "lmax.csv")["patient"]) == ["good", "thin"]


def test_no_file_or_message_identifies_a_patient(extracted):
    written, said = extracted
    files = [path for path in written.rglob("*") if path.is_file()]
    assert any("cache" in str(path.relative_to(written)) for path in files)
    for path in files:
        content = path.read_bytes()
        said += bytes(path) + (gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content)
    for secret in (b"synthetica", b"exemplum", b"19510203", b"acc998877", b"1.2.826.0.1"):
        assert secret not in said.lower()
