"""Feature sets from the user's own tables, and from the folder of `crlmrad extract`."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import crlmrad
from crlmrad.cohorts.leaks import check_leaks
from crlmrad.errors import InputError
from crlmrad.extraction.provenance import extraction_record
from crlmrad.features.settings import load_extraction
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import load_study
from tables.hospital import (
    FEATURES,
    IDS,
    N,
    accepted,
    clinical,
    cohort,
    errors,
    features,
    read,
    refused,
    save,
    study_file,
    two_hospitals,
)

KRAS = np.array([1, 1, 0, 0, 0, 1] * (N // 6))
BRAF = (np.arange(N) == 7).astype(int)
MUTATIONS = pd.DataFrame({"patient": IDS, "KRAS": KRAS, "BRAF": BRAF})


def with_mutations(table="mutations.csv", **keys):
    cohorts = {"a": cohort(tables={"mutations": table}, **keys)}
    return {"cohorts": cohorts, "feature_sets": ["lmax", "mutations"]}


@pytest.mark.parametrize("words", [(0, 1), ("FALSE", "TRUE"), ("WT", "Mutant"), ("-", "+")])
def test_mutations_join_by_id_and_a_patient_without_a_row_is_kept(tmp_path, words):
    table = MUTATIONS.assign(KRAS=np.take(words, KRAS), patient=[one.lower() for one in IDS])
    (found,), problems = read(tmp_path, {"mutations.csv": table[:0:-1]}, **with_mutations())
    assert not errors(problems)
    expected = np.column_stack([KRAS, BRAF]).astype(float)
    expected[0] = np.nan
    np.testing.assert_array_equal(found.features["mutations"][["KRAS", "BRAF"]], expected)
    assert any(problem.patient == "P01" and problem.caveat for problem in problems)


def test_an_own_table_may_be_columns_of_the_clinical_one(tmp_path):
    files = {"clinical.csv": clinical(KRAS=KRAS, BRAF=BRAF, relapse=KRAS[::-1])}
    assert "`include:`" in refused(tmp_path, files, **with_mutations("clinical.csv"))
    chosen = {"file": "clinical.csv", "include": ["KRAS", "BRAF"]}
    assert list(accepted(tmp_path, files, **with_mutations(chosen)).features["mutations"]) == [
        "KRAS",
        "BRAF",
    ]


def test_faults_of_an_own_table_are_found_before_any_extraction(tmp_path):
    keys = with_mutations(features=None, images="dicom")
    files = {"mutations.csv": MUTATIONS.assign(score=clinical()["recurred"])}
    assert "'score' equals the outcome" in refused(tmp_path, files, **keys)
    files = {"mutations.csv": MUTATIONS.assign(patient=[f"X{one}" for one in IDS])}
    assert "24 of 24 patients have no row" in refused(tmp_path, files, **keys)


def test_an_own_table_is_named_in_the_sets_and_given_in_every_cohort(tmp_path):
    files = {"mutations.csv": MUTATIONS, "b.csv": clinical(), "b-features.csv": features(1)}
    keys = with_mutations()
    assert "feature_sets: [lmax, ratio, mutations]" in refused(
        tmp_path, files, cohorts=keys["cohorts"]
    )
    keys["cohorts"] = two_hospitals() | keys["cohorts"]
    assert "b: There are no mutations features" in refused(tmp_path, files, **keys)


def extracted(folder):
    """Synthetic tables, laid out as `crlmrad extract --regions lmax,ratio,rim` writes them."""
    rng, index = np.random.default_rng(3), pd.Index(IDS, name="patient")
    regions = {
        name: pd.DataFrame(rng.uniform(10, 90, (N, 5)).round(5), index, FEATURES)
        for name in ("lmax", "background", "rim")
    }
    regions["lmax"].iloc[:, 1] += 40 * clinical()["recurred"].to_numpy()
    tables = regions | {
        "ratio": regions["lmax"] / regions["background"],
        "features": pd.concat([one.add_prefix(f"{k}_") for k, one in regions.items()], axis=1),
    }
    extent = pd.DataFrame(
        {"lesion_count": np.arange(N) % 5 + 1, "total_lesion_ml": KRAS + 2.5}, index
    )
    (folder / "t").mkdir()
    for name, table in (tables | {"regions": extent.assign(scanner="A")}).items():
        table.to_csv(folder / "t" / f"{name}.csv")
    record = {
        "tables": [f"{name}.csv" for name in tables],
        "extraction": extraction_record(load_extraction("hounsfield"), "fast", None),
    }
    (folder / "t/run.json").write_text(json.dumps(record), encoding="utf-8")
    return tables | {"extent": extent}


@pytest.mark.parametrize("given", ["features", "lmax", "ratio", "rim"])
def test_any_extracted_table_brings_the_sets_that_the_study_names(tmp_path, given):
    tables = extracted(tmp_path)
    cohorts = {"a": cohort(features=f"t/{given}.csv")}
    found = accepted(tmp_path, cohorts=cohorts, feature_sets=["lmax", "ratio", "rim"])
    for name in ("lmax", "ratio", "rim", "extent"):
        np.testing.assert_allclose(found.features[name], tables[name])


def test_an_extracted_table_is_never_taken_for_another_or_passed_over(tmp_path):
    extracted(tmp_path)
    assert "feature_sets: [rim]" in refused(tmp_path, cohorts={"a": cohort(features="t/rim.csv")})
    found = accepted(tmp_path, cohorts={"a": cohort(features="t/lmax.csv")})
    assert "ratio" not in found.features


def test_what_was_measured_on_images_is_no_copy_of_the_outcome(tmp_path):
    (found,), _ = read(tmp_path)
    planted = found.features["lmax"].assign(original_glcm_Contrast=found.table["recurrence_event"])
    for source, suspect in (({}, True), ({"features": None, "images": "dicom"}, False)):
        study, log = load_study(study_file(tmp_path, cohorts={"a": cohort(**source)})), ProblemLog()
        check_leaks(study, replace(found, features={"lmax": planted}), log)
        assert bool(log.problems) == suspect


def risks(folder, source, **keys):
    model = folder / "results/models/recurrence"
    rows = crlmrad.predict(model, folder / source, out=folder / "new", report=False, **keys)
    return rows.set_index("patient")["risk"]


def frozen(folder, **keys):
    endpoints = {"recurrence": {"event": "recurred"}}
    study = study_file(folder, endpoints=endpoints, clinical_predictors=[], budget="quick", **keys)
    crlmrad.run_study(study, folder / "results", report=False, jobs=1)
    return crlmrad.load_model(folder / "results/models/recurrence")


def test_predict_uses_the_table_that_it_was_given(tmp_path):
    tables = extracted(tmp_path)
    save(tmp_path, {"clinical.csv": clinical()})
    model = frozen(tmp_path, cohorts={"a": cohort(features="t/features.csv")})
    inputs = tables | {"size": tables["lmax"]}
    before = model.predict(inputs)["risk"]
    np.testing.assert_allclose(risks(tmp_path, "t/ratio.csv"), before)
    edited = tables["ratio"][::-1].set_axis(tables["ratio"].index)
    edited[:20].to_csv(tmp_path / "t/ratio.csv")
    after = model.predict(inputs | {"ratio": edited})["risk"]
    assert (after - before).abs().max() > 0.01
    np.testing.assert_allclose(risks(tmp_path, "t/ratio.csv"), after[:20])
    edited.assign(**{FEATURES[1]: np.nan}).to_csv(tmp_path / "t/ratio.csv")
    with pytest.raises(InputError, match=FEATURES[1]):
        risks(tmp_path, "t/ratio.csv")


def test_predict_finds_an_own_table_by_its_columns_or_by_name(tmp_path):
    table = MUTATIONS.assign(KRAS=clinical()["recurred"].where(np.arange(N) > 3, 1))
    lesion = features().filter(regex="patient|tumor_")
    files = {"clinical.csv": clinical(), "features.csv": lesion, "mutations.csv": table}
    save(tmp_path, files | {"all.csv": lesion.merge(table), "rows.csv": table[::-1]})
    layout = {"file": "features.csv", "lesion_prefix": "tumor_"}
    model = frozen(tmp_path, **with_mutations(features=layout))
    assert {("mutations", "KRAS"), ("mutations", "BRAF")} <= set(model.model.features)
    lmax = lesion.set_index("patient").set_axis(FEATURES, axis=1)
    inputs = {"lmax": lmax, "size": lmax, "mutations": table.set_index("patient")}
    expected = model.predict(inputs)["risk"]
    np.testing.assert_allclose(risks(tmp_path, "all.csv"), expected)
    np.testing.assert_allclose(
        risks(tmp_path, "features.csv", clinical=tmp_path / "rows.csv"), expected
    )
    named = {"mutations": tmp_path / "rows.csv"}
    np.testing.assert_allclose(risks(tmp_path, "features.csv", tables=named), expected)
    with pytest.raises(InputError, match="--table mutations=FILE"):
        risks(tmp_path, "features.csv")
