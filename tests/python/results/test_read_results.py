import numpy as np
import pandas as pd
import pytest

from crlmrad import InputError, read_results
from crlmrad.results.csv_files import write_csv


def test_tables_come_back_as_they_were_written(tmp_path):
    frame = pd.DataFrame(
        {
            "cohort": ["007", "7.0", "1"],
            "patient": ["NA", "=1+1", "'quoted"],
            "reduced": [True, False, True],
            "-risk": [0.1 + 0.2, np.nan, -1e-300],
        }
    )
    written = {"predictions": frame, "features/lmax": frame.drop(columns="reduced")}
    for name, table in written.items():
        write_csv(table, tmp_path / f"{name}.csv")
    (tmp_path / "run.json").write_text('{"format_version": 1}')

    results = read_results(tmp_path)
    assert results.run == {"format_version": 1}
    assert list(results) == ["predictions", "features/lmax"]
    for name, table in results.items():
        pd.testing.assert_frame_equal(table, written[name], check_exact=True)
    with pytest.raises(KeyError, match="They have: predictions"):
        results["cox"]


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
