from collections import Counter

import numpy as np
import pandas as pd
import pydicom
import pytest
import SimpleITK as sitk
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from crlmrad.demo import write_demo
from crlmrad.demo.dicom import write_ct, write_rtstruct, write_seg
from crlmrad.demo.patients import draw_patients
from crlmrad.demo.phantom import SCANNERS, make_phantom
from crlmrad.errors import InputError
from crlmrad.imaging.read import read_image, read_structures
from crlmrad.imaging.regions import load_regions
from crlmrad.pipeline.survey import survey
from crlmrad.study.settings import load_study
from tables.hospital import errors


@pytest.fixture(scope="module")
def surveyed(small_demo):
    return survey(load_study(small_demo / "study.yml"))


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_it_is_dicom_and_says_that_it_is_synthetic(small_demo):
    assert load_study(small_demo / "study.yml").synthetic
    for cohort, outlines, n in (("discovery", "SEG", 32), ("validation", "RTSTRUCT", 6)):
        files = (small_demo / cohort).rglob("*.dcm")
        headers = [pydicom.dcmread(file, stop_before_pixels=True) for file in files]
        assert Counter(header.Modality for header in headers) == {"CT": 16 * n, outlines: n}
        assert all(header.PatientID.startswith("SYNTHETIC") for header in headers)


def test_every_patient_passes_the_checks(surveyed):
    assert not errors(surveyed.problems)
    assert [len(cohort.table) for cohort in surveyed.cohorts] == [32, 6]
    assert not [problem for problem in surveyed.problems if problem.patient]


@pytest.mark.parametrize("write", [write_seg, write_rtstruct])
def test_the_files_give_the_phantom_back(tmp_path, write):
    phantom = make_phantom(SCANNERS[1], 0.5, 15, 2, np.random.default_rng(0))
    masks = {"Liver": phantom.liver, "a": phantom.lesions[0], "b": phantom.lesions[1]}
    write(masks, write_ct(phantom, "SYNTHETIC", tmp_path / "ct"), tmp_path / "masks.dcm")
    image = read_image(tmp_path / "ct")
    np.testing.assert_array_equal(sitk.GetArrayFromImage(image), phantom.hu)
    found = read_structures(tmp_path / "masks.dcm", image)
    for name, mask in masks.items():
        np.testing.assert_array_equal(sitk.GetArrayFromImage(found[name]), mask)


def test_the_planted_contrast_is_in_the_scans(small_demo, surveyed):
    measured = {}
    for case in surveyed.cases["discovery"][:12] + surveyed.cases["validation"]:
        regions = load_regions(case)
        hu = sitk.GetArrayFromImage(regions.image)
        lesion, liver = (sitk.GetArrayFromImage(m) > 0 for m in (regions.lmax, regions.background))
        measured[case.patient] = hu[lesion].var() / hu[liver].var()
        assert not regions.warnings
    truth = pd.read_csv(small_demo / "truth.csv", index_col="patient")["contrast"]
    assert spearmanr(list(measured.values()), truth[list(measured)]).statistic > 0.85


@pytest.mark.parametrize("event", ["recurred", "died"])
def test_contrast_fong_score_and_size_each_bring_events(event):
    patients = draw_patients("S", 4000, np.random.default_rng(0)).query("fong_score >= 0")
    assert 0.3 < patients[event].mean() < 0.8
    for column, low, high in (
        ("contrast", 0.7, 0.85),
        ("fong_score", 0.62, 0.75),
        ("largest_lesion_mm", 0.54, 0.65),
    ):
        assert low < roc_auc_score(patients[event], patients[column]) < high


def test_a_few_patients_die_before_a_recurrence():
    patients = draw_patients("S", 2000, np.random.default_rng(0))
    assert (patients["recurrence_months"] <= patients["survival_months"]).all()
    first = patients.query("died == 1 and recurred == 0")
    assert 0.04 < len(first) / len(patients) < 0.15
    assert (first["recurrence_months"] == first["survival_months"]).all()


def test_a_second_demo_replaces_the_first_with_the_same_bytes(tmp_path):
    write_demo(tmp_path / "a", discovery=2, validation=1)
    write_demo(tmp_path / "b", discovery=3, validation=1)
    write_demo(tmp_path / "b", discovery=2, validation=1)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_a_users_folder_is_left_alone(tmp_path):
    (tmp_path / "study.yml").write_text("mine")
    with pytest.raises(InputError, match="not a demo"):
        write_demo(tmp_path)
    assert list(contents(tmp_path).values()) == [b"mine"]
