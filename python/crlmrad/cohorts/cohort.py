"""A cohort as the models see it, and the count of who left it on the way."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from crlmrad.cohorts.encoder import Encoder

FLOW_COLUMNS = ["endpoint", "step", "n", "removed"]
SPLIT_DATE = " split date"
"""Held in `Cohort.table` only until the split is made. No user's column starts with a space."""


@dataclass(frozen=True, kw_only=True)
class Cohort:
    """One row a patient, in the same order in every frame and series.

    `table` has, for each endpoint, `<name>_event`, `<name>_time` (months) and `<name>_outcome`
    (the status at the horizon), each NaN where unknown, and `<name>_competing` if some patient has
    a competing event; then the clinical columns as read. `predictors` is what `encoder` makes of
    them. `groups` has `scanner`, any `hospital` and the subgroups as text, NaN where unknown. The
    patients in `short_follow_up` leave the cohort under the `paper` protocol. In `flow`, `n`
    patients remain after a step that took out `removed`. An `internal` cohort tests the model on
    discovery's own hospital. `recorded_settings` are those that PyRadiomics left in its table.

    `predictors`, `horizons`, `encoder`, `internal` and `origins` are filled in by `settle`.
    """

    name: str
    role: str
    table: pd.DataFrame
    predictors: pd.DataFrame
    size: pd.Series | None
    groups: pd.DataFrame
    features: dict[str, pd.DataFrame]
    short_follow_up: pd.Series
    flow: pd.DataFrame
    recorded_settings: list[str] = field(default_factory=list)
    horizons: dict[str, float | None] = field(default_factory=dict)
    encoder: Encoder = field(default_factory=Encoder)
    internal: bool = False
    origins: dict[str, tuple[str, str]] = field(default_factory=dict)

    def origin(self, patient: str) -> tuple[str, str]:
        """The cohort of the study file that a patient came from, and their id there."""
        return self.origins.get(patient, (self.name, patient))

    @property
    def sources(self) -> list[str]:
        """The cohorts of the study file that the patients came from."""
        return list(dict.fromkeys(name for name, _ in self.origins.values())) or [self.name]

    def subset(self, patients: pd.Index) -> Cohort:
        """The same cohort with only `patients`, in their order. The flow is left as it is."""
        return replace(
            self,
            table=self.table.loc[patients],
            predictors=self.predictors.loc[patients],
            size=None if self.size is None else self.size.loc[patients],
            groups=self.groups.loc[patients],
            features={name: frame.loc[patients] for name, frame in self.features.items()},
            short_follow_up=self.short_follow_up.loc[patients],
        )


def cohort_table(cohorts: Sequence[Cohort]) -> pd.DataFrame:
    """The rows of `cohort.csv`."""
    if not cohorts:
        return pd.DataFrame(columns=["cohort", "patient", "role"])
    table = pd.concat({cohort.name: cohort.table for cohort in cohorts}, names=["cohort"])
    table = table.reset_index()
    table.insert(2, "role", table["cohort"].map({cohort.name: cohort.role for cohort in cohorts}))
    if any(short := [flag for cohort in cohorts for flag in cohort.short_follow_up]):
        table["short_follow_up"] = short
    numbers = table.select_dtypes("float")
    whole = numbers.columns[((numbers % 1 == 0) & (numbers.abs() < 2**53) | numbers.isna()).all()]
    return table.astype({column: "Int64" for column in whole if not column.endswith("_time")})


# Five outer folds leave six of eight for training: one for each inner fold, and SMOTE's neighbours.
MIN_PER_CLASS = 8
