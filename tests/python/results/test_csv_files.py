import csv
import subprocess

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.results.csv_files import write_csv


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
