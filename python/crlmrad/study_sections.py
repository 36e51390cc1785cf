"""The blocks inside a study file: an endpoint, a cohort and its sources, the stability analysis."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from crlmrad.study_syntax import File, Section, Text, Texts

EndpointKind = Literal["death", "recurrence", "recurrence_or_death"]
DateOrder = Literal["day_first", "month_first"]
Months = Annotated[float, Field(gt=0)]


class Endpoint(Section):
    """An outcome: the columns that hold it, and when it is judged. The horizon is in months."""

    event: Text | None = None
    time: Text | None = None
    time_unit: Literal["days", "months", "years"] = "months"
    horizon: Months | None = None
    event_values: Annotated[Texts, Field(min_length=1)] | None = None
    label: Text | None = None
    kind: EndpointKind | None = None
    start_date: Text | None = None
    event_date: Text | None = None
    last_contact_date: Text | None = None

    @property
    def has_times(self) -> bool:
        return bool(self.time or self.start_date)

    @property
    def date_columns(self) -> list[str]:
        return list(filter(None, (self.start_date, self.event_date, self.last_contact_date)))

    @property
    def columns(self) -> list[str]:
        return [*filter(None, (self.event, self.time)), *self.date_columns]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.event or self.event_date):
            raise ValueError("name the column that holds the outcome, as `event` or `event_date`")
        if self.date_columns:
            if self.time:
                raise ValueError("give either `time` or the date columns, not both")
            if not (self.start_date and self.last_contact_date):
                raise ValueError("times from dates need `start_date` and `last_contact_date`")
        if self.horizon and not self.has_times:
            raise ValueError("a `horizon` needs `time`, or the date columns")
        if self.event_values and not self.event:
            raise ValueError("`event_values` needs the `event` column that holds them")
        return self


class Structures(Section):
    """Case-insensitive whole-name globs (or label numbers) that pick a patient's structures."""

    liver: Annotated[Texts, Field(min_length=1)] = Field(default=["liver"])
    lesions: Annotated[Texts, Field(min_length=1)] = Field(
        default=["tumor*", "tumour*", "lesion*", "gtv*"]
    )
    vessels: Texts = Field(default_factory=list)
    segmentation: Text | None = None


class FeatureTable(Section):
    """Features extracted elsewhere: regions are told apart by prefix, or by a row for each."""

    file: File
    sheet: Text | None = None
    id: Text | None = None
    lesion_prefix: str = ""
    background_prefix: Text | None = None
    region_column: Text | None = None
    lesion_region: Texts = Field(default_factory=list)
    background_region: Texts = Field(default_factory=list)
    ignore: Texts = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_layout(self) -> Self:
        if bool(self.region_column) != bool(self.lesion_region) or (
            self.background_region and not self.region_column
        ):
            raise ValueError("a row for each region needs `region_column` and `lesion_region`")
        if self.region_column and self.background_prefix:
            raise ValueError("give either `region_column` or `background_prefix`, not both")
        if self.lesion_prefix.casefold() == (self.background_prefix or " ").casefold():
            raise ValueError("`lesion_prefix` and `background_prefix` must differ")
        return self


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


class Stability(Section):
    """Re-extraction under changed contours; features with an ICC under `min_icc` are dropped."""

    min_icc: Annotated[float, Field(ge=0, le=1)] | None = None
    patients: Annotated[int, Field(ge=3)] = 30
