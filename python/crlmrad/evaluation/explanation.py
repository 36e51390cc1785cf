"""Which features a model leans on, by SHAP."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from crlmrad.models.combine import Vote
from crlmrad.models.risk_model import RiskModel
from crlmrad.models.shapley import shap_values, summarise_background
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.sound.inner_folds import Part, Tuned, fit_in_part

TOP = 20


def explain(model: RiskModel, patients: Patients, seed: int) -> pd.DataFrame:
    """SHAP values of a radiomic model, a row a patient and a column a feature."""
    x = model.prepared(patients.inputs, patients.batch)
    values, _ = shap_values(model.predictor, x, summarise_background(x), seed)
    names = [name for _, name in model.features]
    return pd.DataFrame(values, index=patients.outcomes.index, columns=names)


def ranking(shap: pd.DataFrame) -> pd.Series:
    """Mean absolute SHAP value of each feature, largest first."""
    return shap.abs().mean().sort_values(ascending=False, kind="stable")


def top_features(shap: pd.DataFrame) -> list[str]:
    """The leading `TOP` features. One that the model never uses is not among them."""
    importance = ranking(shap)
    return list(importance[importance > 0].index[:TOP])


def fold_ranking(
    members: Sequence[tuple[str, Tuned]], voting: str, discovery: Patients, part: Part, seed: int
) -> list[str]:
    """The top features of a model as fitted without one outer fold, on that fold's patients."""
    train = discovery.rows(part.training).sample(part.source, part.whole, synthetic=True)
    fitted = tuple(
        fit_in_part(model, tuned.parameters, tuned.thresholds["none"], train, seed)[voting]
        for model, tuned in members
    )
    predictor = fitted[0] if len(fitted) == 1 else Vote(fitted, None)
    held_out = discovery.rows(~part.training).sample(part.source, part.whole).x
    values, _ = shap_values(predictor, held_out, summarise_background(train.x), seed)
    return top_features(pd.DataFrame(values, columns=list(part.whole.preparation.outputs)))


def importance_rows(shap: pd.DataFrame, fold_rankings: Sequence[Sequence[str]]) -> pd.DataFrame:
    """Rows of `importance.csv`: every feature's rank, and how many folds had it at the top."""
    table = ranking(shap).rename_axis("feature").reset_index(name="mean_abs_shap")
    table.insert(1, "rank", np.arange(1, len(table) + 1))
    folds = sum(table["feature"].isin(top) for top in fold_rankings) if fold_rankings else None
    return table.assign(folds_in_top=pd.Series(folds, index=table.index, dtype="Int64"))


def shap_rows(shap: pd.DataFrame, raw: pd.DataFrame) -> pd.DataFrame:
    """Rows of `shap.csv`: each patient's raw value and SHAP value for the top features."""
    top, patients = top_features(shap), len(shap)
    return pd.DataFrame(
        {
            "feature": np.repeat(top, patients),
            "rank": np.repeat(np.arange(1, len(top) + 1), patients),
            "patient": np.tile(shap.index, len(top)),
            "value": raw[top].to_numpy().ravel(order="F"),
            "shap": shap[top].to_numpy().ravel(order="F"),
        }
    )
