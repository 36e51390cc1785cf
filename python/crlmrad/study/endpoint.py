"""An endpoint's block of the study file."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from crlmrad.study.syntax import Section, Text, Texts

EndpointKind = Literal["death", "death_from_disease", "recurrence", "recurrence_or_death"]
DEATHS = ("death", "death_from_disease")
TimeUnit = Literal["days", "months", "years"]

Months = Annotated[float, Field(gt=0)]

_RECURRENCE = {"recurrence", "recurred", "relapse", "progression"}
_EITHER = {"dfs", "rfs", "pfs", "efs", "free"}
_DEATH = {"os", "death", "deaths", "dead", "died", "mortality", "survival"}
_DISEASE = {"cancer", "disease", "specific", "tumor", "tumour", "crc"}
_ANY_CAUSE = {"overall", "all", "any", "cause", "of", "from", "in", "by", "at", "status"}
_ANY_CAUSE |= {"y", "yr", "year", "years", "m", "month", "months", "two", "three", "five"}


class Endpoint(Section):
    """An outcome: the columns that hold it, and when it is judged. The horizon is in months."""

    event: Text | None = None
    time: Text | None = None
    time_unit: TimeUnit = "months"
    horizon: Months | None = None
    event_values: Annotated[Texts, Field(min_length=1)] | None = None
    competing_values: Texts | None = None
    competing: bool = True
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
        dates = (self.start_date, self.event_date, self.last_contact_date)
        return list(dict.fromkeys(filter(None, dates)))

    @property
    def columns(self) -> list[str]:
        return [*filter(None, (self.event, self.time)), *self.date_columns]

    def kind_as(self, name: str) -> EndpointKind | None:
        """What the event is: as stated, or as the endpoint's `name` says."""
        words = _words(name)
        if self.kind:
            return self.kind
        if words & _EITHER or (words & _RECURRENCE and words & _DEATH):
            return "recurrence_or_death"
        if words & _RECURRENCE:
            return "recurrence"
        if words & {"dss", "css"} or (words & _DEATH and words & _DISEASE):
            return "death_from_disease"
        return "death" if words & _DEATH or words == {"overall"} else None

    def counts_every_death(self, name: str) -> bool:
        """Whether it surely does. `liver_death` is a death, but perhaps of one cause only."""
        plain = bool(self.kind) or _words(name) <= _DEATH | _ANY_CAUSE
        return self.kind_as(name) == "death" and plain

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not (self.event or self.event_date):
            raise ValueError("name the column that holds the outcome, as `event` or `event_date`")
        if self.date_columns:
            if self.time:
                raise ValueError("give either `time` or the date columns, not both")
            if not (self.start_date and self.last_contact_date):
                raise ValueError("times from dates need `start_date` and `last_contact_date`")
            if not self.event and self.event_date == self.last_contact_date:
                raise ValueError("with one date for the event and last contact, name the `event`")
        if self.horizon and not self.has_times:
            raise ValueError("a `horizon` needs `time`, or the date columns")
        if (self.event_values or self.competing_values) and not self.event:
            raise ValueError("`event_values` and `competing_values` need the `event` column")
        if self.competing_values and not self.has_times:
            raise ValueError("`competing_values` needs `time`, or the date columns")
        return self


def _words(name: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return set(re.split(r"[\W_\d]+", spaced.casefold())) - {""}
