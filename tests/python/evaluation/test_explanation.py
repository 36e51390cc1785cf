import numpy as np
import pandas as pd

from crlmrad.evaluation.explanation import (
    importance_rows,
    ranking,
    shap_rows,
    shap_table,
    top_features,
)

FEATURES = [("lmax", "mean"), ("lmax", "unused"), ("ratio", "mean")]
PATIENTS = pd.Index(["a", "b"])
SHAP = shap_table(np.array([[1.0, 0, -4], [-3, 0, 2]]), FEATURES, PATIENTS)
INPUTS = {
    "lmax": pd.DataFrame({"mean": [60, 70], "unused": [1, 2]}, index=PATIENTS),
    "ratio": pd.DataFrame({"mean": [0.5, 0.6]}, index=PATIENTS),
}


def test_features_of_one_name_are_told_apart_by_their_set():
    assert top_features(SHAP) == [("ratio", "mean"), ("lmax", "mean")]
    assert shap_rows(SHAP, INPUTS).to_numpy().tolist() == [
        ["ratio", "mean", 1, "a", 0.5, -4],
        ["ratio", "mean", 1, "b", 0.6, 2],
        ["lmax", "mean", 2, "a", 60, 1],
        ["lmax", "mean", 2, "b", 70, -3],
    ]


def test_folds_count_for_the_feature_of_their_own_set():
    folds = [[("ratio", "mean")], [("ratio", "mean"), ("lmax", "mean")], []]
    assert importance_rows(ranking(SHAP), folds).to_dict("list") == {
        "source": ["ratio", "lmax", "lmax"],
        "feature": ["mean", "mean", "unused"],
        "rank": [1, 2, 3],
        "mean_abs_shap": [3, 2, 0],
        "folds_in_top": [2, 1, 0],
    }
    assert importance_rows(ranking(SHAP), [])["folds_in_top"].isna().all()


def test_a_model_that_uses_no_feature_has_no_rows():
    assert shap_rows(SHAP * 0, INPUTS).shape == (0, 6)
