"""The name of one model configuration, as every results file spells it."""

from typing import NamedTuple

import pandas as pd

CLASSICAL = ("lda", "logit", "naive_bayes", "random_forest", "gradient_boosting", "tabnet")
VOTING_MLPS = ("mlp_ga", "mlp_bayes")
MLPS = ("mlp_sklearn", *VOTING_MLPS)
PUBLISHED = (*CLASSICAL, *MLPS)
SURVIVAL = ("cox_net", "survival_forest")
BASELINES = ("size", "clinical", "clinical_mlp", "clinical_radiomics")


class Key(NamedTuple):
    """One configuration. `feature_set` is `none` for a model that uses no radiomics."""

    protocol: str
    endpoint: str
    feature_set: str
    reduced: bool
    model: str
    voting: str = "none"

    @property
    def radiomic(self) -> bool:
        """Whether the model reads radiomic features and nothing else."""
        return self.model not in BASELINES

    def label(self, frame: pd.DataFrame, **more: object) -> pd.DataFrame:
        """`frame` with this key, and then `more`, as its first columns."""
        front = pd.DataFrame({**self._asdict(), **more}, index=frame.index)
        return pd.concat([front, frame], axis=1).reset_index(drop=True)


KEY = list(Key._fields)
