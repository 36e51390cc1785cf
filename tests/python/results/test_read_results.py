import numpy as np
import pandas as pd
import pytest

from crlmrad import InputError, read_results
from crlmrad.results.csv_files import write_csv, write_features


def test_tables_come_back_as_they_were_written(tmp_path):
    frame = pd.DataFrame(
        {
            "cohort": ["007", "7.0", "1"],
            "patient": ["NA", "=1+1", "'quoted"],
            "reduced": [True, False, True],
            "-risk": [0.1 + 0.2, np.nan, -1e-300],
        }
    )
    for name in ("predictions", "features/lmax"):
        write_csv(frame, tmp_path / f"{name}.csv")
    (tmp_path / "run.json").write_text('{"format_version": 1}')

    results = read_results(tmp_path)
    assert results.run == {"format_version": 1}
    assert list(results) == ["predictions", "features/lmax"]
    for table in results.values():
        pd.testing.assert_frame_equal(table, frame, check_exact=True)
    with pytest.raises(KeyError, match="They have: predictions"):
        results["cox"]


def test_whole_valued_features_come_back_as_floats(tmp_path):
    write_features({"a": pd.DataFrame({"count": [1.0]}, ["007"])}, tmp_path / "features/lmax.csv")
    (tmp_path / "run.json").write_text('{"format_version": 2, "feature_sets": {"lmax": 1}}')
    expected = pd.DataFrame({"cohort": ["a"], "patient": ["007"], "count": [1.0]})
    pd.testing.assert_frame_equal(read_results(tmp_path)["features/lmax"], expected)


def test_an_unfinished_folder_is_refused(tmp_path):
    (tmp_path / "performance.csv").write_text("auc\n0.9")
    with pytest.raises(InputError, match=r"no readable run\.json"):
        read_results(tmp_path)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('{"format_version": 99}', "format version 99.*Upgrade crlmrad"),
        ('{"name": "another program"}', "not crlmrad's"),
        ("[]", "not crlmrad's"),
    ],
)
def test_a_folder_of_a_later_release_or_another_program_is_refused(tmp_path, record, message):
    (tmp_path / "run.json").write_text(record)
    with pytest.raises(InputError, match=message):
        read_results(tmp_path)
