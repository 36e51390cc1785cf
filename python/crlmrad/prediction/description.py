"""`model.json`: all that a frozen model says of itself."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from crlmrad.prediction.reading import Reading
from crlmrad.study.authorship import Label

FORMAT_VERSION = 2
NEW = "new-patients"
"""What the results call the patients that a frozen model is applied to."""


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Discrimination(_Record):
    """How well the model ranked one cohort of its study. `auc` holds the value of `metric`."""

    cohort: str
    role: str
    n: int
    events: int
    auc: float | None
    lower: float | None
    upper: float | None
    corrected: float | None = None
    metric: Literal["auc", "c_index"] = "auc"
    internal: bool = False


class Description(_Record):
    """`model.json`. `reading` holds the study settings by which new data are read.

    `baseline` is one patient's risk by month. `checksum` is that of the arrays, and
    the other two are those of the models in `radiomic/` and `base/`. `score_slope` is the radiomic
    model's log ratio per SD of its score. `leading` holds the source and name of the report's top
    features. Version 1 lacks the fields with a default.
    """

    format_version: int = FORMAT_VERSION
    crlmrad_version: str
    title: str
    synthetic: bool
    protocol: Literal["sound", "paper"]
    endpoint: str
    label: str
    horizon: float | None
    feature_set: str
    reduced: bool
    model: str
    voting: str
    sources: list[str]
    threshold: float
    risk_cut: float
    performance: list[Discrimination]
    extraction: dict[str, Any] | None
    reading: Reading
    competing: bool = False
    baseline: list[tuple[float, float]] | None = None
    recalibration: tuple[float, float] | None = None
    labels: dict[str, Label] = {}
    leading: list[tuple[str, str]] = []
    checksum: str | None = None
    radiomic_checksum: str | None = None
    base_checksum: str | None = None
    score_slope: float | None = None
