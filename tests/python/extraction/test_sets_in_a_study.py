"""Which regions a study measures, and what it does about those that patients lack."""

import json
import re

import pytest
import SimpleITK as sitk
from scipy import ndimage

from crlmrad import InputError, load_study
from crlmrad.extraction import reliability
from crlmrad.features import patient, sets
from crlmrad.pipeline.survey import survey
from crlmrad.study.structures import Structures
from extraction.disease import STUDY, WITH_REMNANT, varied, write_cohort
from pipeline.tiny_study import crlmrad, table

IDS = [f"P{number:02}" for number in range(18)]


@pytest.fixture(scope="module")
def patients():
    return {name: varied(seed) for seed, name in enumerate(IDS)}


def test_every_set_reaches_the_models_the_stability_and_the_methods(patients, tmp_path, measured):
    chosen = ["lmax", "ratio", "lesions", "rim", "background", "burden", "remnant"]
    lines = f"feature_sets: {chosen[::-1]}\nstability: {{patients: 3}}\n"
    inputs, out = measured(write_cohort(tmp_path, patients), lines, WITH_REMNANT)
    features = inputs.cohorts[0].features
    assert all(features[name].notna().all(axis=None) for name in chosen)
    assert features["extent"].columns.tolist() == ["lesion_count", "total_lesion_ml"]
    assert features["extent"].equals(features["burden"][["lesion_count", "total_lesion_ml"]])
    each = table(out / "each_lesion.csv")
    assert list(each.columns[:4]) == ["cohort", "patient", "lesion", "volume_ml"]
    volumes = each.groupby("patient").volume_ml.sum()
    assert volumes.tolist() == pytest.approx(features["extent"].total_lesion_ml.tolist())
    icc = table(out / "stability.csv").set_index(["feature_set", "feature"]).icc
    assert list(icc.index.unique(0)) == chosen
    assert 0 < icc["burden", "total_lesion_ml"] < 1
    record = json.loads(json.dumps(inputs.record["regions"]))
    definitions = {one["name"]: one["definition"] for one in record["sets"]}
    assert list(definitions) == chosen
    assert "within 5 mm" in definitions["rim"]
    assert "at least 8 voxels" in definitions["lesions"]
    assert (record["liver"], record["lmax_alone"], record["gaps"]) == (True, False, [])


def test_only_the_regions_that_the_sets_read_are_extracted(
    patients, tmp_path, extract, monkeypatch
):
    real, sizes = patient.region_extractor, []

    def noting(*settings):
        return lambda mask: sizes.append(mask.count) or real(*settings)(mask)

    monkeypatch.setattr(patient, "region_extractor", noting)
    truth = patients["P00"]
    extract(write_cohort(tmp_path, {"P00": truth}), regions=["lesions"])
    assert sizes == [lesion.sum() for lesion in truth.lesions]


def test_a_set_that_is_only_in_the_registry_is_measured(patients, tmp_path, extract, monkeypatch):
    toy = sets.FeatureSet("halo", "HALO", ("rim", "lmax"), lambda rim, lmax: rim - lmax)
    monkeypatch.setitem(sets.FEATURE_SETS, "halo", toy)
    out = extract(write_cohort(tmp_path, {"P00": patients["P00"]}), regions=["halo"])
    truth, found = patients["P00"], table(out / "halo.csv").original_firstorder_Mean
    assert found.item() == pytest.approx(
        truth.hu[truth.rim].mean() - truth.hu[truth.lesions[0]].mean()
    )


def test_who_lacks_a_liver_or_a_structure_is_kept_with_gaps(patients, tmp_path, measured):
    write_cohort(tmp_path, patients, without_liver=["P03"])
    listed = tmp_path / "images.csv"
    listed.write_text(listed.read_text().replace("P05-remnant.nrrd", ""))
    inputs, out = measured(tmp_path, "feature_sets: [lmax, rim, remnant]", WITH_REMNANT)
    features = inputs.cohorts[0].features
    blank = {name: list(one.index[one.isna().any(axis=1)]) for name, one in features.items()}
    assert blank == {"lmax": [], "rim": ["P03"], "remnant": ["P05"], "extent": []}
    assert list(features["lmax"].index) == IDS
    problems = table(out / "problems.csv").dropna(subset="patient").set_index("patient")
    assert "segment_liver: missing" in problems.remedy["P03"]
    assert "remnant" in problems.problem["P05"]
    assert [gap["patients"] for gap in inputs.record["regions"]["gaps"]] == [1, 1]


def test_a_lesion_with_no_rim_is_kept_with_gaps(patients, tmp_path, extract):
    truth = patients["P00"]
    vessels = ndimage.binary_dilation(truth.rim) & ~truth.lesions[0]
    write_cohort(tmp_path, {"P00": truth, "P01": truth})

    sitk.WriteImage(truth.image(vessels), tmp_path / "P00-remnant.nrrd")
    listed = tmp_path / "images.csv"
    listed.write_text(listed.read_text().replace("lesions,remnant", "lesions,vessels"))
    out = extract(tmp_path, regions=["rim"], structures=Structures(vessels=["*"]))
    rim = table(out / "rim.csv").set_index("patient")
    assert rim.isna().all(axis=1).to_dict() == {"P00": True, "P01": False}
    assert "No liver lies within 5 mm" in table(out / "regions.csv").warnings[0]
    assert "outlined vessels" in (out / "run.json").read_text()


def test_without_any_liver_lmax_is_measured_alone_and_that_is_said(patients, tmp_path, measured):
    inputs, out = measured(write_cohort(tmp_path, patients, without_liver=IDS))
    assert set(inputs.cohorts[0].features) == {"lmax", "extent"}
    assert table(out / "problems.csv").problem.str.contains("L-MAX is measured alone").sum() == 1
    assert (inputs.record["regions"]["liver"], inputs.record["regions"]["lmax_alone"]) == (0, 1)


def test_sets_that_need_no_liver_never_speak_of_one(patients, tmp_path, measured):
    write_cohort(tmp_path, patients, without_liver=IDS)
    inputs, out = measured(tmp_path, "feature_sets: [lmax, lesions, burden]")
    said = [
        *inputs.cohorts[0].features["burden"],
        *(one["definition"] for one in inputs.record["regions"]["sets"]),
        (out / "problems.csv").read_text(),
        (out / "review.html").read_text(),
    ]
    assert "spread_mm" in said
    assert "liver" not in " ".join(said).lower()


@pytest.mark.parametrize(
    ("lacking", "lines", "instead"),
    [(IDS, "feature_sets: [rim, burden]", "[burden]"), (IDS[:10], "", "[lmax]")],
)
def test_a_study_that_lacks_its_livers_is_told_the_two_ways_out_before_extraction(
    patients, tmp_path, lacking, lines, instead
):
    (write_cohort(tmp_path, patients, lacking) / "study.yml").write_text(STUDY + lines)
    problems = survey(load_study(tmp_path / "study.yml")).problems
    (error,) = [str(problem) for problem in problems if problem.severity == "error"]
    assert "segment_liver: missing" in error
    assert f"feature_sets: {instead}" in error


def test_a_structure_that_most_patients_lack_stops_the_study(patients, tmp_path, measured):
    listed = write_cohort(tmp_path, patients) / "images.csv"
    listed.write_text(re.sub(r"P0\d-remnant.nrrd", "", listed.read_text()))
    with pytest.raises(InputError, match=r"no remnant .* 10 of the 18 .*feature_sets: \[lmax\]"):
        measured(tmp_path, "feature_sets: [lmax, remnant]", WITH_REMNANT)


@pytest.mark.parametrize(
    ("study", "cause"),
    [
        (STUDY + "feature_sets: [rims]", "Did you mean 'rim'"),
        (STUDY + "feature_sets: [remnant]", "others"),
        (WITH_REMNANT.replace("{remnant:", "{Rim:"), "'Rim' has a meaning of its own"),
        (WITH_REMNANT.replace("{remnant:", "{size:"), "'size' has a meaning of its own"),
    ],
)
def test_names_that_cannot_be_sets(tmp_path, study, cause):
    (write_cohort(tmp_path, {}) / "study.yml").write_text(study)
    with pytest.raises(InputError, match=cause):
        load_study(tmp_path / "study.yml")


def test_extract_refuses_a_region_that_needs_a_liver_when_there_is_none(
    patients, tmp_path, extract
):
    write_cohort(tmp_path, {"P00": patients["P00"]}, without_liver=["P00"])
    with pytest.raises(InputError, match=r"--segment-liver.*--regions lesions\."):
        extract(tmp_path, regions=["lesions", "rim"])
    assert not (tmp_path / "out").exists()


def test_a_lung_tumour_from_pinnacle_extracts_from_the_command_line(reference_data, tmp_path):
    done = crlmrad(
        *("extract", reference_data / "pinnacle", "--lesions", "Tumor_c40"),
        *("--out", tmp_path, "--jobs", 1),
    )
    assert "L-MAX is measured alone" in done.stdout
    assert re.search("If it is among .*'Carina_c40'.*--liver NAME", done.stdout)
    regions, lmax = (table(tmp_path / f"{name}.csv").iloc[0] for name in ("regions", "lmax"))
    # Plastimatch counts 23,611 voxels of 0.9766 x 0.9766 x 3 mm.
    assert regions.total_lesion_ml == pytest.approx(23_611 * 0.9766**2 * 3 / 1000, rel=0.001)
    assert lmax.drop("patient").notna().sum() == 1246
    assert not (tmp_path / "ratio.csv").exists()


def test_stability_reads_no_test_patient_of_a_split_and_no_table(tmp_path, measured, monkeypatch):
    write_cohort(tmp_path, {f"P{seed}": varied(seed) for seed in range(24)})
    rows = [f"P{seed},{seed % 3},{seed % 5}" for seed in range(24)]
    (tmp_path / "genes.csv").write_text("\n".join(["patient,kras,braf", *rows]))
    real, seen = reliability._perturb, []
    monkeypatch.setattr(
        reliability, "_perturb", lambda case, *rest: seen.append(case.patient) or real(case, *rest)
    )
    study = STUDY.replace("images.csv}", "images.csv, split: 0.3, tables: {genes: genes.csv}}")
    inputs, _ = measured(tmp_path, "feature_sets: [lmax, genes]\nstability: true", study)
    discovery, test = inputs.cohorts
    assert sorted(seen) == sorted(discovery.table.index)
    assert list(inputs.icc) == ["lmax"]
    record = inputs.record["regions"]
    assert [one["source"] for one in record["sets"]] == ["region", "table"]
    assert {one["cohort"]: one["hand"] for one in record["liver_drawn_by"]} == {
        discovery.name: len(seen),
        test.name: 24 - len(seen),
    }
