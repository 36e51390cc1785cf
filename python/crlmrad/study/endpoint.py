"""An endpoint's block of the study file."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from crlmrad.study.syntax import Section, Text, Texts

EndpointKind = Literal["death", "recurrence", "recurrence_or_death"]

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
