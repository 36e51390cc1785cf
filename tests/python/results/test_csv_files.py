import csv
import json
import subprocess

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.results.csv_files import read_features, write_csv, write_features


def cells(frame, folder):
    write_csv(frame, folder / "table.csv")
    with (folder / "table.csv").open(newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream))


def test_formulas_become_text_and_ids_and_numbers_stay(tmp_path):
    kept = ["007", "7.0", "-12", "+3", "-1e-05", 'a,"b"\nc', "Müller"]
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1"]
    written = cells(pd.DataFrame({"=id": [*kept, *formulas, -0.5]}), tmp_path)
    assert [row[0] for row in written] == ["'=id", *kept, *(f"'{f}" for f in formulas), "-0.5"]


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_numbers_come_back_exactly(tmp_path_factory, numbers):
    frame = pd.DataFrame({"plain": numbers, "boxed": pd.Series(numbers, dtype=object)})
    written = cells(frame, tmp_path_factory.mktemp("numbers"))[1:]
    assert [[float(cell) for cell in row] for row in written] == [[x, x] for x in numbers]


def test_r_and_pandas_read_flags_and_gaps_with_no_options(tmp_path):
    frame = pd.DataFrame({"flag": [True, False], "gap": [True, None], "x": [-1.5, np.nan]})
    assert cells(frame, tmp_path)[1:] == [["true", "true", "-1.5"], ["false", "", ""]]
    assert pd.read_csv(tmp_path / "table.csv")["flag"].tolist() == [True, False]
    code = "x <- read.csv('table.csv'); cat(as.logical(x$flag), as.logical(x$gap), x$x)"
    values = subprocess.check_output(["Rscript", "-e", code], cwd=tmp_path, text=True)
    assert values == "TRUE FALSE TRUE NA -1.5 NA"


def test_features_come_back_exactly_and_their_names_stay_text(tmp_path):
    rng = np.random.default_rng(4)
    ids = ["007", "NA", "=1+1", 'a,"b"', " Müller\\"]
    names = ["=whole", 'with "gaps", too', "NA", "größe\nin mm\\"]
    table = pd.DataFrame(
        rng.normal(size=(5, 4)) * 10.0 ** rng.integers(-30, 30, (5, 4)), ids, names
    )
    table["=whole"], table.iloc[1, 1] = np.arange(5.0), np.nan
    write_features({"@a": table[:3], "b": table[3:][names[::-1]]}, file := tmp_path / "x.csv")

    cohorts = ["@a"] * 3 + ["b"] * 2
    expected = table.set_axis(
        pd.MultiIndex.from_arrays([cohorts, ids], names=["cohort", "patient"])
    )
    pd.testing.assert_frame_equal(read_features(file), expected.reset_index(), check_exact=True)
    rows = list(csv.reader(file.read_text(encoding="utf-8").splitlines(keepends=True)))
    assert (rows[0][2], *rows[3][:2], rows[2][3]) == ("'=whole", "'@a", "'=1+1", "")

    code = "cat(jsonlite::toJSON(crlmrad:::read_result_csv('x.csv', labels = 2), digits = I(17)))"
    in_r = pd.DataFrame(json.loads(subprocess.check_output(["Rscript", "-e", code], cwd=tmp_path)))
    pd.testing.assert_frame_equal(
        in_r[["cohort", "patient", *names]],
        expected.reset_index(),
        check_dtype=False,
        rtol=1e-14,
        atol=0,
    )


def test_r_reads_a_cutpoint_as_the_very_value_that_it_was_taken_from(tmp_path):
    rng = np.random.default_rng(5)
    values = pd.DataFrame(
        {"cutpoint": rng.normal(size=20_000) * 10.0 ** rng.integers(-9, 19, 20_000)}
    )
    write_features({"a": values.rename(index=str)}, tmp_path / "features.csv")
    write_csv(values, tmp_path / "cox.csv")
    code = """read <- function(...) crlmrad:::read_result_csv(...)$cutpoint
        cat(sum(read("features.csv", labels = 2) == read("cox.csv")))"""
    assert subprocess.check_output(["Rscript", "-e", code], cwd=tmp_path, text=True) == "20000"
