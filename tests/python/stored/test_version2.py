import pandas as pd
import pytest

import crlmrad
from stored.version1 import FIXTURES as VERSION1

FIXTURES, STUDY = VERSION1.with_name("version2"), VERSION1 / "study"
MODEL = FIXTURES / "results" / "models" / "recurrence"


def test_the_combined_model_gives_its_stored_risks_and_its_stored_gain(tmp_path):
    rows = crlmrad.predict(
        MODEL, STUDY / "theirs-features.csv", tmp_path, clinical=STUDY / "theirs.csv", report=False
    )
    stored = pd.read_csv(FIXTURES / "predicted" / "predictions.csv")
    assert rows.risk.tolist() == pytest.approx(stored.risk.tolist(), rel=1e-9)
    assert rows.risk_group.tolist() == stored.risk_group.tolist()
    now, then = (
        pd.read_csv(folder / "validation" / "comparison.csv").query("metric == 'c_index'")
        for folder in (tmp_path, FIXTURES / "predicted")
    )
    assert now.difference.tolist() == pytest.approx(then.difference.tolist())


def test_its_score_alone_gives_the_risks_in_the_results(tmp_path):
    rows = crlmrad.predict(MODEL, STUDY / "theirs-features.csv", tmp_path)
    stored = pd.read_csv(FIXTURES / "results" / "predictions.csv")
    stored = stored.query("cohort == 'theirs' and model == 'radiomic' and feature_set == 'all'")
    assert rows.risk.tolist() == pytest.approx(stored.risk.tolist(), rel=1e-9)
