import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import crlmrad
from stored.version1 import FIXTURES, KINDS, write_phantoms

STUDY = FIXTURES / "study"


def stored(path):
    return pd.read_csv(path, dtype={"patient": str})


def assert_stored_risks(rows, kind):
    expected = stored(FIXTURES / "models" / kind / "risks.csv")
    columns = ["patient", "risk", "predicted", "risk_group", "unusual"]
    assert_frame_equal(rows[columns], expected[columns], check_dtype=False, rtol=1e-9)


@pytest.mark.parametrize("kind", [*KINDS, "images"])
def test_a_study_file_opens_with_its_settings(kind):
    study = crlmrad.load_study(STUDY / f"{kind}.yml")
    assert study.synthetic
    assert study.models == {"combat": ["logit"], "images": ["logit"], "both": ["logit"],
                            "vote": ["mlp_bayes"]}.get(kind, [kind])  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_of_tables_gives_its_stored_risks(kind, tmp_path):
    # With no outcomes in the table, no validation is waited for.
    clinical = pd.read_csv(STUDY / "theirs.csv", dtype=str).drop(columns=["recurred", "months"])
    clinical.to_csv(tmp_path / "clinical.csv", index=False)
    rows = crlmrad.predict(
        FIXTURES / "models" / kind,
        STUDY / "theirs-features.csv",
        tmp_path / "out",
        clinical=tmp_path / "clinical.csv",
    )
    assert_stored_risks(rows, kind)
    assert len(list((tmp_path / "out" / "explanations").glob("*.html"))) == len(rows)


def test_a_model_of_images_gives_its_stored_risks(tmp_path):
    images = write_phantoms(tmp_path, range(100, 103))
    rows = crlmrad.predict(FIXTURES / "models" / "images", images, tmp_path / "out", jobs=1)
    assert_stored_risks(rows, "images")


def test_a_model_is_still_validated(tmp_path):
    crlmrad.predict(
        FIXTURES / "models" / "both",
        STUDY / "theirs-features.csv",
        tmp_path,
        clinical=STUDY / "theirs.csv",
        report=False,
    )
    now, then = (
        stored(folder / "validation" / "performance.csv").set_index("metric").estimate["auc"]
        for folder in (tmp_path, FIXTURES / "predicted")
    )
    # One allows for the censored patients, whom the other left out.
    assert now == pytest.approx(then, abs=0.03)
