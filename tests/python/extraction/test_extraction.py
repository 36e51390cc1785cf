import json
import os
import shutil

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

from crlmrad import InputError
from crlmrad.extraction import case_tasks
from crlmrad.extraction import patients as extraction
from crlmrad.extraction.provenance import recorded_extraction
from crlmrad.features.settings import load_extraction
from crlmrad.imaging.cases import find_cases
from crlmrad.pipeline.extract import extract_tables
from crlmrad.study.structures import Structures
from crlmrad.tasks.cache import Cache
from pipeline.tiny_study import (
    PARAMETERS,
    crlmrad,
    numbers,
    table,
    tasks,
    write_scan,
    write_study,
)

PATIENTS = ["001", "002", "003", "005", "007"]


@pytest.fixture
def data(tmp_path):
    return write_study(tmp_path / "data", PATIENTS).parent


def extract(data, out, **options):
    extract_tables(
        data / "images.csv", out, extraction=str(data / "parameters.yaml"), jobs=1, **options
    )
    return tasks(out)["computed"]


def test_the_real_liver_gives_its_volumes_and_the_values_of_pyradiomics(reference_data, tmp_path):
    crlmrad("extract", reference_data / "liver/images.csv", "--out", tmp_path)
    regions = table(tmp_path / "regions.csv").iloc[0]
    assert (round(regions.lmax_ml, 1), round(regions.background_ml, 1)) == (85.6, 1154.8)
    known = pd.read_csv(reference_data / "liver/pyradiomics-3.1.0.csv", index_col="feature")
    expected = {"lmax": known.hounsfield_lmax, "background": known.hounsfield_background}
    expected["ratio"] = known.hounsfield_lmax / known.hounsfield_background
    for name, values in expected.items():
        found = table(tmp_path / f"{name}.csv").set_index("patient").loc["liver-17"]
        assert len(found) == len(values) == 1246
        np.testing.assert_allclose(found[values.index], values, rtol=1e-3, atol=1e-9)
        assert np.isclose(found[values.index], values, rtol=1e-5, atol=1e-12).mean() >= 0.99


def test_bad_patients_are_recorded_and_the_rest_go_on(data, tmp_path):
    (data / "002-ct.nii.gz").write_text("not an image")
    empty = sitk.ReadImage(data / "003-lesion.nii.gz") * 0
    sitk.WriteImage(empty, data / "003-lesion.nii.gz")
    extract(data, tmp_path / "out", save_regions=True)

    problems = table(tmp_path / "out/problems.csv").query("severity == 'excluded'")
    assert sorted(problems.patient) == ["002", "003"]
    assert problems.remedy.notna().all()
    lmax = table(tmp_path / "out/lmax.csv").set_index("patient")
    assert list(lmax.index) == [PATIENTS[0], *PATIENTS[3:]]
    ct, lesion = (
        sitk.GetArrayFromImage(sitk.ReadImage(data / f"007-{name}.nii.gz"))
        for name in ("ct", "lesion")
    )
    assert lmax.loc["007", "original_firstorder_Mean"] == pytest.approx(ct[lesion > 0].mean())
    saved = sitk.ReadImage(next((tmp_path / "out/regions/patient-007").glob("*lmax*")))
    assert (sitk.GetArrayFromImage(saved) == lesion).all()
    assert extract(data, tmp_path / "out", save_regions=True) == 0


def test_content_and_settings_decide_what_is_extracted_again(data, tmp_path):
    out = tmp_path / "out"
    assert extract(data, out) == len(PATIENTS)
    before = numbers(out)
    moved = shutil.move(data, tmp_path / "moved")
    assert extract(moved, out) == 0
    assert numbers(out) == before

    old = table(out / "lmax.csv").set_index("patient")
    write_scan(moved, "005", seed=1)
    assert extract(moved, out) == 1
    changed = (table(out / "lmax.csv").set_index("patient") != old).any(axis=1)
    assert list(old.index[changed]) == ["005"]

    (moved / "parameters.yaml").write_text(PARAMETERS.replace("10", "5"))
    assert extract(moved, out) == len(PATIENTS)
    assert recorded_extraction(out / "lmax.csv").as_dict()["setting"]["binWidth"] == 5
    assert recorded_extraction(out / "another.csv") is None
    assert json.loads((out / "run.json").read_text())["extraction"]["engine"] == "fast"


def test_a_change_that_keeps_size_and_date_is_seen(data, tmp_path, monkeypatch):
    monkeypatch.setattr(case_tasks, "CLOCK_TICK_NS", 0)
    cases, cache = find_cases(data / "images.csv", Structures())[0], Cache(tmp_path / "cache")
    before = case_tasks.case_digests(cases, cache)
    with monkeypatch.context() as patch:
        patch.setattr(case_tasks, "file_digest", None)
        assert case_tasks.case_digests(cases, cache) == before
    file = data / "001-ct.nii.gz"
    stat = file.stat()
    file.write_bytes(file.read_bytes()[::-1])
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    after = case_tasks.case_digests(cases, cache)
    assert after[0] != before[0]
    assert after[1:] == before[1:]


def test_a_file_out_of_a_workers_reach_stops_the_run_and_excludes_nobody(data):
    case = find_cases(data / "images.csv", Structures())[0][0]
    (data / "001-ct.nii.gz").unlink()
    with pytest.raises(InputError, match="001: an image file cannot be read"):
        extraction._extract(case, load_extraction("hounsfield").as_dict(), "fast", ("lmax",))
