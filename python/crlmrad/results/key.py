"""The name of one model configuration, as every results file spells it."""

from typing import NamedTuple

import pandas as pd

from crlmrad.models.registry import MODELS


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
        return MODELS[self.model].radiomic

    @property
    def source(self) -> str:
        """The input table of a model that reads only one."""
        if self.feature_set != "none":
            return self.feature_set
        return "size" if self.model == "size" else "clinical"

    def label(self, frame: pd.DataFrame, **more: object) -> pd.DataFrame:
        """`frame` with this key, and then `more`, as its first columns."""
        front = pd.DataFrame({**self._asdict(), **more}, index=frame.index)
        return pd.concat([front, frame], axis=1).reset_index(drop=True)


KEY = list(Key._fields)
