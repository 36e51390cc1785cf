"""Which columns of a table are features. The tables are synthetic, under real tools' names."""

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from crlmrad.cohorts.assemble import read_cohorts
from crlmrad.study.drafting.features import describe_features
from crlmrad.study.settings import load_study
from crlmrad.tables.reading import read_table
from tables.hospital import (
    FEATURES,
    IDS,
    PREFIXED,
    N,
    accepted,
    clinical,
    cohort,
    errors,
    features,
    read,
    refused,
    region,
    save,
    study_file,
    two_hospitals,
)

UNUSED = {"ih_recurrence": np.arange(N) // 2 % 2, "dfs_months": np.arange(N) * 7 % N + 0.5}
TOOLS = {
    "lifex": (
        ["MORPHOLOGICAL_Volume(IBSI:RNU0)[mm3]", "GLCM_Contrast(IBSI:ACUI)"],
        ["INFO_SeriesDate", "PARAMS_ZSpatialResampling", "CHECK_ClustersToSmall", "TimePosition"],
    ),
    "lifex through R": (
        ["MORPHOLOGICAL_Volume.IBSI.RNU0..mm3.", "INTENSITY.BASED_Mean.HU.IBSI.Q4LE"],
        ["BAS_PARAMS_BinSize", "zLocation.onlyFor2DROI."],
    ),
    "older lifex": (
        ["SHAPE_Volume(mL)", "SHAPE_Volume(vx)", "CONVENTIONAL_HUmean", "GLZLM_SZE"],
        ["INFO_ActualFrameDuration"],
    ),
    "mirp": (
        ["morph_volume", "morph_vol_dens_aabb", "ih_mean_fbs_w25.0", "cm_info_corr1_d1_3d_avg"],
        ["image_study_date", "image_voxel_size_z", "image_mask_adapt_size"],
    ),
    "cerr": (
        ["original_shape_volume", "original_firstOrder_entropy", "original_gtdm_busyness_3D"],
        ["numVoxelsOrig", "meanIntensityInterpReseg", "diag_n_voxel"],
    ),
}


def measured(names, seed=0):
    values = np.random.default_rng(seed).uniform(1, 90, (N, len(names))).round(4)
    return pd.DataFrame(values, columns=names).assign(patient=IDS)


def lmax(folder, files, layout):
    """The names of the features, and all that was said."""
    (found,), problems = read(folder, files, cohorts={"a": cohort(features=layout)})
    assert not errors(problems), errors(problems)
    return list(found.features["lmax"]), "\n".join(map(str, problems))


def one_sheet(table, **columns):
    return {"clinical.csv": clinical(**columns).merge(table)}


@pytest.mark.parametrize("file", ["clinical.csv", "features.csv"])
@pytest.mark.parametrize("tool", TOOLS)
def test_known_tools_give_their_features_and_their_volume(tmp_path, tool, file):
    names, settings = TOOLS[tool]
    table = measured([*settings, *names[::-1]])
    files = one_sheet(table, **UNUSED) | {"features.csv": table}
    found = accepted(tmp_path, files, cohorts={"a": cohort(features=file)})
    assert list(found.features["lmax"]) == names[::-1]
    assert list(found.size) == list(table[names[0]])


def test_unused_columns_of_one_sheet_are_named_and_can_be_declared(tmp_path):
    files = one_sheet(region("tumor"), **UNUSED, code=[-999, *range(N - 1)])
    names, said = lmax(tmp_path, files, "clinical.csv")
    assert names == FEATURES
    assert "ih_recurrence, dfs_months, code" in said
    assert "`include:`" in said
    layout = {"file": "clinical.csv", "include": "DFS_*", "ignore": ["ih_*", "code"]}
    names, said = lmax(tmp_path, files, layout)
    assert names == ["dfs_months", *FEATURES]
    assert "clinical table" not in said


def test_a_copy_of_the_sheet_under_another_name_is_no_way_in(tmp_path):
    files = one_sheet(region("tumor"), **UNUSED)
    files["features.csv"] = files["clinical.csv"]
    assert lmax(tmp_path, files, "features.csv")[0] == FEATURES


def test_one_sheet_of_unknown_names_stops_until_they_are_declared(tmp_path):
    files = one_sheet(measured(["Mean", "Entropy [bits]"]), **UNUSED)
    message = refused(tmp_path, files, cohorts={"a": cohort(features="clinical.csv")})
    assert "dfs_months" in message
    assert "`include:`" in message
    layout = {"file": "clinical.csv", "include": ["Mean", "Entropy [bits]"]}
    assert lmax(tmp_path, files, layout)[0] == ["Mean", "Entropy [bits]"]


@pytest.mark.parametrize("form", ["short series", "long series", "standardised"])
def test_unknown_names_in_one_sheet_run_alone_and_stop_beside_a_stranger(tmp_path, form):
    names = {
        "short series": ["x1", "x2", "x3"],
        "long series": [f"embedding{at}" for at in range(12)],
        "standardised": [f"{what} {where}" for what in ("Mean", "SD", "Skew") for where in "abcd"],
    }[form]
    table = measured(names).set_index("patient")
    if form == "standardised":
        table["response"] = UNUSED["ih_recurrence"]
        table = (table - table.mean()) / table.std()
        table[names[0]] += 2 * clinical()["recurred"].to_numpy()
    assert lmax(tmp_path, one_sheet(table.reset_index()), "clinical.csv")[0] == names
    files = one_sheet(table.reset_index(), **UNUSED)
    assert "dfs_months" in refused(tmp_path, files, cohorts={"a": cohort(features="clinical.csv")})
    assert lmax(tmp_path, files, {"file": "clinical.csv", "ignore": list(UNUSED)})[0] == names


def test_a_short_series_beside_a_known_tool_is_clinical(tmp_path):
    table = region("tumor").merge(measured(["cea_1", "cea_2", "cea_3"]))
    assert lmax(tmp_path, one_sheet(table), "clinical.csv")[0] == FEATURES


def test_a_file_of_its_own_keeps_all_but_what_the_clinical_table_has(tmp_path):
    table = measured(["Mean", "dfs_months"]).assign(
        relapse=UNUSED["ih_recurrence"], scanned=20150301 + np.arange(N), no=range(1, N + 1)
    )
    files = {"clinical.csv": clinical(**UNUSED), "features.csv": table}
    names, said = lmax(tmp_path, files, "features.csv")
    assert names == ["Mean"]
    assert "dfs_months, relapse" in said
    assert "scanned, no" in said


def test_a_prefix_hides_no_outcome_and_drops_nothing_unnamed(tmp_path):
    table = features().assign(tumor_dfs_months=range(N, 0, -1), Tumour_volume=2.5)
    names, said = lmax(
        tmp_path, {"clinical.csv": clinical(**UNUSED), "features.csv": table}, PREFIXED
    )
    assert names == FEATURES
    assert "not features: Tumour_volume" in said
    files = one_sheet(
        features(), tumor_relapse=UNUSED["ih_recurrence"], tumor_hu=UNUSED["dfs_months"]
    )
    assert lmax(tmp_path, files, PREFIXED | {"file": "clinical.csv"})[0] == ["hu", *FEATURES]


def test_validation_only_has_to_hold_the_features_of_discovery(tmp_path):
    second = clinical(code=-999).merge(measured(["Mean", "Entropy"], 1))
    files = {"features.csv": measured(["Entropy", "Mean"]), "b.csv": second}
    cohorts = two_hospitals(features="b.csv") | {"a": cohort(features="features.csv")}
    found = accepted(tmp_path, files, cohorts=cohorts)
    np.testing.assert_array_equal(found.features["lmax"], second[["Entropy", "Mean"]])


@pytest.mark.parametrize("value", [0.1, 1.7, 1e-7, 123456.789])
def test_a_constant_is_dropped_and_equals_no_outcome(tmp_path, value):
    table = features().assign(tumor_original_glcm_Contrast=value)
    found = accepted(tmp_path, {"features.csv": table})
    assert list(found.features["lmax"]) == [name for name in FEATURES if "Contrast" not in name]
    assert list(found.features["ratio"]) == FEATURES
    both = table.assign(liver_original_glcm_Contrast=value)
    assert len(accepted(tmp_path, {"features.csv": both}).features["ratio"].columns) == 4


@pytest.mark.parametrize("form", ["slicer", "named", "unnamed", "declared"])
def test_a_column_for_each_patient(tmp_path, form):
    expected, layout = region("tumor").set_index("patient"), {"file": "features.csv"}
    if form == "declared":
        expected.columns, layout["transposed"] = list("abcde"), True
    table = expected.T.rename_axis("" if form == "unnamed" else "Feature").reset_index()
    if form == "slicer":
        parts = table.pop("Feature").str.split("_", expand=True)
        table = parts.set_axis(["Image type", "Feature Class", "Feature Name"], axis=1).join(table)
        table.loc[5] = ["diagnostics", "Mask-original", "VoxelNum", *range(N, 0, -1)]
    found = accepted(tmp_path, {"features.csv": table}, cohorts={"a": cohort(features=layout)})
    pd.testing.assert_frame_equal(found.features["lmax"], expected, check_names=False)
    if form == "declared":
        assert "transposed: true" in refused(
            tmp_path, {"features.csv": table}, cohorts={"a": cohort(features="features.csv")}
        )
    else:
        assert describe_features(tmp_path / "features.csv", "features.csv").ids == IDS


def test_an_unused_outcome_stays_out_of_the_real_feature_sheet(tmp_path, reference_data):
    tcia = reference_data / "tcia"
    sheet = read_table(tcia / "clinical.xlsx", ["Patient-ID"]).set_index("Patient-ID")
    table = pd.read_csv(tcia / "features.csv", index_col=0).filter(regex="^tumor_original")
    table.join(sheet).to_csv(tmp_path / "one.csv", index_label="Patient-ID")
    renamed = sheet["months_to_DFS_progression"].rename("tumor_t")
    table.join([sheet["vital_status_DFS"], renamed]).to_csv(tmp_path / "own.csv")
    for files in (["one.csv", "one.csv"], [str(tcia / "clinical.xlsx"), "own.csv"]):
        study = study_file(
            tmp_path,
            id="Patient-ID",
            endpoints={"os": {"event": "vital_status", "time": "overall_survival_months"}},
            clinical_predictors=[],
            cohorts={"a": cohort(clinical=files[0], features=files[1])},
        )
        (found,), problems = read_cohorts(load_study(study))
        assert not errors(problems)
        assert list(found.features["lmax"]) == list(table)


def test_the_draft_takes_no_name_for_an_id_and_declares_no_outcome(tmp_path):
    names, settings = TOOLS["lifex"]
    table = measured([*settings, *names]).rename(columns={"patient": "INFO_PatientID"})
    table.insert(0, "INFO_PatientName", [f"Name {one}" for one in IDS])
    save(tmp_path, {"lifex.csv": table} | one_sheet(measured(["Mean"]), **UNUSED))
    assert describe_features(tmp_path / "lifex.csv", "lifex.csv").ids == IDS
    lines = describe_features(tmp_path / "clinical.csv", "clinical.csv").lines
    assert YAML(typ="safe").load("\n".join(lines))["features"]["include"] == []


def test_a_declared_column_without_the_prefix_is_found_in_validation_too(tmp_path):
    first, second = (features(seed).assign(depth=measured(["x"], seed)["x"]) for seed in (0, 1))
    second[FEATURES[1]] = 0.5
    files = {"features.csv": first, "b.csv": clinical(), "b-features.csv": second}
    cohorts = two_hospitals() | {"a": cohort(features=PREFIXED | {"include": "depth"})}
    found = accepted(tmp_path, files, cohorts=cohorts).features["lmax"]
    np.testing.assert_array_equal(found.iloc[:, [1, 5]], second[[f"tumor_{FEATURES[1]}", "depth"]])
