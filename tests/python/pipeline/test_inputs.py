from dataclasses import replace

import pytest
import SimpleITK as sitk

from crlmrad import InputError, load_study
from crlmrad.features import agreement
from crlmrad.pipeline.extract import extract_tables
from crlmrad.pipeline.inputs import load_inputs
from crlmrad.pipeline.survey import survey
from crlmrad.tasks.runner import Runner
from pipeline.tiny_study import PARAMETERS, PATIENTS, STUDY, table, write_study

TWO_COHORTS = STUDY.replace("[lmax]", "[lmax, ratio]").replace(
    "images.csv}",
    """images.csv, patients: first.txt}
  later: {role: validation, clinical: clinical.csv, images: images.csv, patients: last.txt}""",
)


class InProcess:
    """Stands in for the runner, to note whose images each step reads."""

    def __init__(self, folder):
        self.cache = Runner(folder / "cache").cache
        self.seen = {}

    def map(self, label, function, arguments, **_):
        self.seen.setdefault(label, []).extend(case.patient for case, *_ in arguments)
        return [function(*each) for each in arguments]


@pytest.fixture
def study(tmp_path):
    path = write_study(tmp_path)
    (tmp_path / "first.txt").write_text("\n".join(PATIENTS[:16]))
    (tmp_path / "last.txt").write_text("\n".join(PATIENTS[16:]))
    (tmp_path / "out").mkdir()
    return path


def load(study, text):
    study.write_text(text)
    runner = InProcess(study.parent)
    return load_inputs(load_study(study), runner, study.parent / "out"), runner.seen


def test_stability_reads_discovery_only_and_drops_from_every_cohort(study):
    inputs, seen = load(study, TWO_COHORTS + "stability: {min_icc: 0.3, patients: 18}")
    assert sorted(seen["Changing contours"]) == PATIENTS[:16]
    stability = table(study.parent / "out/stability.csv")
    assert (stability.dropped == ~(stability.icc >= 0.3)).all()
    assert set(stability.dropped) == {True, False}
    for name in ("lmax", "ratio"):
        kept = stability.query("feature_set == @name and not dropped").feature.tolist()
        assert [list(cohort.features[name]) for cohort in inputs.cohorts] == [kept, kept]


def test_an_unusable_patient_is_counted_in_the_flow(study):
    empty = sitk.ReadImage(study.parent / "004-lesion.nii.gz") * 0
    sitk.WriteImage(empty, study.parent / "004-lesion.nii.gz")
    inputs, _ = load(study, STUDY)
    out = study.parent / "out"
    expected = [patient for patient in PATIENTS if patient != "004"]
    assert table(out / "cohort.csv").patient.tolist() == expected
    assert table(out / "regions.csv").patient.tolist() == expected
    assert table(out / "flow.csv").removed.sum() == 1
    assert table(out / "problems.csv").query("severity == 'excluded'").patient.tolist() == ["004"]
    assert (out / inputs.record["overlays"][0]["file"]).read_bytes().startswith(b"\x89PNG")
    assert inputs.record["extraction"]["agreement"]["max_relative_difference"] < 1e-5


def test_a_study_stops_if_the_engines_disagree(study, monkeypatch):
    real = agreement.check_agreement
    monkeypatch.setattr(
        agreement,
        "check_agreement",
        lambda *given: replace(real(*given), agreed=False, disagreeing=("original_glcm_Idm",)),
    )
    with pytest.raises(InputError, match=r"original_glcm_Idm.*engine: pyradiomics"):
        load(study, STUDY)


def test_images_outside_the_cohort_are_neither_extracted_nor_blamed(study):
    (study.parent / "020-ct.nii.gz").unlink()
    _, seen = load(study, STUDY.replace("images.csv}", "images.csv, patients: first.txt}"))
    assert seen["Extracting features"] == PATIENTS[:16]
    assert "020" not in table(study.parent / "out/problems.csv").patient.tolist()


def test_a_table_made_with_other_settings_cannot_validate(study):
    folder = study.parent
    (folder / "other.yaml").write_text(PARAMETERS.replace("10", "25"))
    (folder / "few.csv").write_text("\n".join((folder / "images.csv").read_text().split()[:3]))
    extract_tables(folder / "few.csv", folder / "t", extraction=str(folder / "other.yaml"), jobs=1)
    study.write_text(
        STUDY + "  later: {role: validation, clinical: clinical.csv, features: t/lmax.csv}\n"
    )
    assert "different extraction settings" in str(survey(load_study(study)).problems)
    (folder / "parameters.yaml").write_text(
        PARAMETERS.replace("10", "25") + "\nvoxelSetting: {kernelRadius: 2}\n"
    )
    assert "different extraction settings" not in str(survey(load_study(study)).problems)


def test_the_regions_of_a_split_cohort_join_its_patients(study):
    inputs, _ = load(study, STUDY.replace("images.csv}", "images.csv, split: 0.2}"))
    assert [len(cohort.table) for cohort in inputs.cohorts] == [16, 4]
    regions, patients = (table(study.parent / f"out/{stem}.csv") for stem in ("regions", "cohort"))
    assert len(regions.merge(patients, on=["cohort", "patient"])) == len(PATIENTS)
