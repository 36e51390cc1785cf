"""Which features a model responds to, by SHAP."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from crlmrad.models.risk_model import RiskModel
from crlmrad.models.samples import Array
from crlmrad.models.shapley import shap_values, summarise_background
from crlmrad.protocols.patients import Patients

TOP = 20

Feature = tuple[str, str]
"""A feature's source and name. The name alone is not enough: feature sets share their names."""


def shap_table(
    values: Array, features: Sequence[Feature], patients: pd.Index | None = None
) -> pd.DataFrame:
    """SHAP values with a row a patient, and columns indexed by `source` and `feature`."""
    columns = pd.MultiIndex.from_tuples(features, names=["source", "feature"])
    return pd.DataFrame(values, index=patients, columns=columns, copy=False)


def explain(model: RiskModel, patients: Patients, rows: Array | slice, seed: int) -> pd.DataFrame:
    """The `shap_table` of a model on some `rows` of the patients, against the background of all."""
    x = model.prepared(patients.inputs, patients.batch)
    values, _ = shap_values(model.predictor, x[rows], summarise_background(x), seed)
    return shap_table(values, model.features, patients.outcomes.index[rows])


def ranking(shap: pd.DataFrame) -> pd.Series:
    """Mean absolute SHAP value of each feature, largest first."""
    return shap.abs().mean().sort_values(ascending=False, kind="stable")


def top_features(shap: pd.DataFrame) -> list[Feature]:
    """The leading `TOP` features. One that the model never uses is not among them."""
    importance = ranking(shap)
    return list(importance[importance > 0].index[:TOP])


def condensed(shap: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """All that the results keep: the `ranking`, and the values of the `top_features`."""
    return ranking(shap), shap[top_features(shap)]


def importance_rows(
    importance: pd.Series, fold_rankings: Sequence[Sequence[Feature]]
) -> pd.DataFrame:
    """Rows of `importance.csv`, from a `ranking`: with how many folds had a feature at the top."""
    table = importance.reset_index(name="mean_abs_shap")
    table.insert(2, "rank", np.arange(1, len(table) + 1))
    folds = sum(importance.index.isin(top) for top in fold_rankings) if fold_rankings else None
    return table.assign(folds_in_top=pd.Series(folds, index=table.index, dtype="Int64"))


def shap_rows(shap: pd.DataFrame, inputs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Rows of `shap.csv`: each patient's raw value and SHAP value for the top features.

    `inputs` holds each source's raw table, with its rows in the order of `shap`.
    """
    top, patients = top_features(shap), len(shap)
    return pd.DataFrame(
        {
            "source": np.repeat([source for source, _ in top], patients),
            "feature": np.repeat([name for _, name in top], patients),
            "rank": np.repeat(np.arange(1, len(top) + 1), patients),
            "patient": np.tile(shap.index, len(top)),
            "value": np.ravel([inputs[source][name] for source, name in top]),
            "shap": np.ravel([shap[feature] for feature in top]),
        }
    )
