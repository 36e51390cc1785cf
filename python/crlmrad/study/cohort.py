"""A cohort's block of the study file."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from crlmrad.study.clinical_table import ClinicalTable
from crlmrad.study.endpoint import Months
from crlmrad.study.feature_table import FeatureTable
from crlmrad.study.structures import Structures
from crlmrad.study.syntax import File, Name, Section, Text

_FILE_ALONE = BeforeValidator(lambda given: {"file": given} if isinstance(given, str) else given)
_SHARE_ALONE = BeforeValidator(
    lambda given: {"test": given} if isinstance(given, str | float) else given
)


class Split(Section):
    """Patients set aside as an internal test: a random share, or the latest by a `date` column."""

    test: Annotated[float, Field(gt=0, lt=1)] | None = None
    date: Text | None = None
    since: datetime.date | None = None
    name: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _whole_year(cls, given: object) -> object:
        if isinstance(given, dict) and str(year := given.get("since")).isdigit():
            return given | {"since": f"{year}-01-01"}
        return given

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if (self.test is None) == (self.since is None):
            raise ValueError("give either `test`, a share such as 0.3, or `since`, a date")
        if self.since and not self.date:
            raise ValueError("`since` needs `date`, the column that it is compared with")
        return self


class CohortSettings(ClinicalTable):
    """Where one cohort's files are, how its table is written, and who is included."""

    role: Literal["discovery", "validation"]
    clinical: File
    images: File | None = None
    structures: Structures = Structures()
    features: Annotated[FeatureTable, _FILE_ALONE] | None = None
    tables: dict[Name, Annotated[FeatureTable, _FILE_ALONE]] = Field(default_factory=dict)
    patients: File | None = None
    min_follow_up: Months | None = None
    exclude: dict[Text, Text] = Field(default_factory=dict)
    hospital: Text | None = None
    internal: bool | None = None
    split: Annotated[Split, _SHARE_ALONE] | None = None

    def test_name(self, name: str) -> str | None:
        """What the patients split off from the cohort `name` are called."""
        return (self.split.name or f"{name}-test") if self.split else None

    def shares_table(self, other: Self) -> bool:
        """Whether both cohorts read one clinical table. A sheet left unsaid may be any."""
        sheets = {sheet.casefold() for sheet in (self.sheet, other.sheet) if sheet}
        return self.clinical == other.clinical and len(sheets) < 2

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.images is None) == (self.features is None):
            raise ValueError("a cohort needs either `images` or `features`, and not both")
        if self.split and self.role != "discovery":
            raise ValueError("only a cohort with `role: discovery` can have a `split`")
        if self.internal is not None and self.role != "validation":
            raise ValueError("`internal` is said of a cohort with `role: validation`")
        return self
