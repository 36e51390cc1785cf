import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crlmrad.problem_log import ProblemLog
from crlmrad.tables.numbers import NumberFormat
from tables.hospital import accepted, clinical, errors, features, refused, with_cell

MEAN = "tumor_original_firstorder_Mean"


def numbers(cells):
    table, log = pd.DataFrame({"x": cells}, dtype="str").rename(index=str), ProblemLog()
    values = NumberFormat.of(table, []).read(table["x"], log)
    return values.tolist(), errors(log.problems)


@pytest.mark.parametrize("gap", ["-999", "-999.0", "NA", "n/a", "NaN", "", "#N/A", "not done"])
def test_gaps(tmp_path, gap):
    files = {
        "clinical.csv": with_cell(with_cell(clinical(), 1, "fong", gap), 2, "recurred", gap),
        "features.csv": with_cell(features(), 3, MEAN, gap),
    }
    found = accepted(tmp_path, files, missing=[-999, "Not done", ""])
    mean = found.features["lmax"]["original_firstorder_Mean"]
    for row, column in enumerate([found.predictors["fong"], found.table["recurrence_event"], mean]):
        assert list(np.flatnonzero(column.isna())) == [row + 1]
    assert list(mean.dropna()) == list(features()[MEAN].drop(3))


@pytest.mark.parametrize("code", [-999, -9999, 999, 9999])
@pytest.mark.parametrize("column", ["fong", "months", "recurred", MEAN])
def test_an_undeclared_code_stops_the_run(tmp_path, code, column):
    name, table = ("features.csv", features()) if column == MEAN else ("clinical.csv", clinical())
    message = refused(tmp_path, {name: with_cell(table, 1, column, code)})
    assert all(part in message for part in ("P02", name, column, str(code), "missing"))


def test_a_code_in_an_unused_column_is_no_concern(tmp_path):
    accepted(tmp_path, {"clinical.csv": clinical(cea=-999)})


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "1,234", "1.234,5"], [1.5, 1.234, 1234.5]),
        (["1,234,567", "1,234", "2.5"], [1234567, 1234, 2.5]),
        (["1.234.567", "1.234", "850"], [1234567, 1234, 850]),
        (["1 234,5", "\N{MINUS SIGN}2", "1e-3"], [1234.5, -2, 0.001]),
        (["12.345", "7.125", "3"], [12.345, 7.125, 3]),
        (["(0.25+0j)", "1.5"], [0.25, 1.5]),
        (["-1024", "-999", "-870", "12"], [-1024, -999, -870, 12]),
        (["99", "64", "71"], [99, 64, 71]),
    ],
)
def test_spellings_of_numbers(cells, expected):
    assert numbers(cells) == (expected, "")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234", "850"], "decimal or a thousands separator"),
        (["1.234", "850"], "decimal or a thousands separator"),
        (["1,234", "2.5"], "decimal or a thousands separator"),
        (["<5", "7"], "holds '<5'"),
        (["12 months", "7"], "holds '12 months'"),
        (["#DIV/0!", "7"], "holds '#DIV/0!'"),
        (["inf", "7"], "holds 'inf'"),
    ],
)
def test_what_is_not_surely_one_number_is_refused(cells, message):
    values, found = numbers(cells)
    assert message in found
    assert np.isnan(values[0])


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=20),
    st.sampled_from(".,"),
    st.sampled_from(["", "n/a"]),
)
def test_every_float_returns_to_the_last_bit(values, mark, gap):
    cells = pd.Series([*(repr(v).replace(".", mark) for v in [0.5, *values]), gap], dtype="str")
    found, unread = NumberFormat.of(cells.to_frame(), []).parse(cells)
    np.testing.assert_array_equal(found, [0.5, *values, np.nan])
    assert not unread.any()
