"""A cohort's block of the study file."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from crlmrad.study.endpoint import Endpoint, Months
from crlmrad.study.feature_table import FeatureTable
from crlmrad.study.structures import Structures
from crlmrad.study.syntax import File, Section, Text, Texts
from crlmrad.tables.dates import DateOrder


class CohortSettings(Section):
    """Where one cohort's files are, how its table is written, and who is included."""

    role: Literal["discovery", "validation"]
    clinical: File
    sheet: Text | None = None
    images: File | None = None
    structures: Structures = Structures()
    features: FeatureTable | None = None
    patients: File | None = None
    columns: dict[Text, Text] = Field(default_factory=dict)
    endpoints: dict[Text, Endpoint] = Field(default_factory=dict)
    event_values: dict[Text, Texts] = Field(default_factory=dict)
    date_order: DateOrder | None = None
    min_follow_up: Months | None = None
    exclude: dict[Text, Text] = Field(default_factory=dict)

    @field_validator("features", mode="before")
    @classmethod
    def _file_alone(cls, given: object) -> object:
        return {"file": given} if isinstance(given, str) else given

    @field_validator("endpoints")
    @classmethod
    def _columns_only(cls, endpoints: dict[str, Endpoint]) -> dict[str, Endpoint]:
        if any(own.horizon or own.label or own.kind for own in endpoints.values()):
            raise ValueError("`horizon`, `label` and `kind` are the study's, for all cohorts alike")
        return endpoints

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.images is None) == (self.features is None):
            raise ValueError("a cohort needs either `images` or `features`, and not both")
        return self
