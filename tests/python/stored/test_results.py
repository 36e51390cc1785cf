import pandas as pd
import pytest

import crlmrad
from stored.version1 import FIXTURES


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["results", "predicted", "predicted/validation"])
def test_a_results_folder_gives_every_stored_table(name, version):
    folder = FIXTURES.with_name(f"version{version}") / name
    results = crlmrad.read_results(folder)
    files = [*folder.glob("*.csv"), *folder.glob("features/*.csv")]
    assert results.run["format_version"] == version
    assert len(results) == len(files) > 1
    for file in files:
        table = results[str(file.relative_to(folder).with_suffix(""))]
        expected = pd.read_csv(file, dtype={"patient": str})
        assert len(table) == len(expected)
        for column in expected.dropna(axis=1, how="all"):
            assert table[column].dropna().tolist() == expected[column].dropna().tolist()
