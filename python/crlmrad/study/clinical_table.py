"""The keys that say how a clinical table is written. A cohort and `predict` share them."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from crlmrad.study.endpoint import Endpoint, TimeUnit
from crlmrad.study.syntax import DISTINCT, Section, Text, Texts, as_list
from crlmrad.tables.dates import DateOrder

_MEANING = {"horizon", "label", "kind", "competing"}


class Codes(Section):
    """Which values stand for "unknown", and the columns whose values the user vouches for."""

    missing: Annotated[list[str], BeforeValidator(as_list)] = Field(default_factory=list)
    missing_by_column: dict[Text, Texts] = Field(default_factory=dict)
    confirmed: Annotated[list[Text], *DISTINCT] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _codes_by_column(cls, given: Any) -> Any:
        """`missing: {fong: 9}` and `missing: [-999, {fong: 9}]` give codes for one column."""
        codes = given.get("missing") if isinstance(given, dict) else None
        items = [codes] if isinstance(codes, dict) else codes
        if not isinstance(items, list):
            return given
        named = [
            item for item in (given.get("missing_by_column"), *items) if isinstance(item, dict)
        ]
        return given | {
            "missing": [item for item in items if not isinstance(item, dict)],
            "missing_by_column": {column: own for one in named for column, own in one.items()},
        }


class ClinicalTable(Codes):
    """How one table departs from the study's names, codes and units."""

    sheet: Text | None = None
    columns: dict[Text, Text] = Field(default_factory=dict)
    endpoints: dict[Text, Endpoint] = Field(default_factory=dict)
    event_values: dict[Text, Texts] = Field(default_factory=dict)
    competing_values: dict[Text, Texts] = Field(default_factory=dict)
    time_unit: TimeUnit | None = None
    date_order: DateOrder | None = None
    scale: dict[Text, Annotated[float, Field(gt=0)]] = Field(default_factory=dict)
    recode: dict[Text, dict[str, Text]] = Field(default_factory=dict)

    @field_validator("endpoints")
    @classmethod
    def _columns_only(cls, endpoints: dict[str, Endpoint]) -> dict[str, Endpoint]:
        if any(
            own.model_dump(include=_MEANING, exclude_defaults=True) for own in endpoints.values()
        ):
            raise ValueError(
                "`horizon`, `label`, `kind` and `competing` are the study's, for all cohorts alike"
            )
        return endpoints

    def with_codes(self, shared: Codes) -> Self:
        """These settings, with the codes that hold for every table of the study."""
        by_column = {
            column: [*shared.missing_by_column.get(column, ()), *own]
            for column, own in self.missing_by_column.items()
        }
        return self.model_copy(
            update={
                "missing": [*shared.missing, *self.missing],
                "missing_by_column": shared.missing_by_column | by_column,
                "confirmed": [*shared.confirmed, *self.confirmed],
            }
        )

    def recorded(self, endpoints: Mapping[str, Endpoint]) -> dict[str, Endpoint]:
        """The study's `endpoints`, with this table's own columns, codes and unit of time."""
        recorded = {}
        for name, shared in endpoints.items():
            own = shared.model_dump(include=_MEANING)
            if name in self.event_values:  # Another coding: the study's competing codes go too.
                own |= {"event_values": self.event_values[name], "competing_values": None}
            if name in self.competing_values:
                own["competing_values"] = self.competing_values[name]
            if self.time_unit:
                own["time_unit"] = self.time_unit
            recorded[name] = self.endpoints.get(name, shared).model_copy(update=own)
        return recorded

    def check_endpoints(self, endpoints: Mapping[str, Endpoint]) -> None:
        """Raise `ValueError` unless these settings fit the study's `endpoints`."""
        named = {*self.event_values, *self.competing_values, *self.endpoints}
        if strange := named - set(endpoints):
            raise ValueError(f"the study has no endpoint {min(strange)!r}")
        for name, own in self.endpoints.items():
            if own.has_times != endpoints[name].has_times:
                raise ValueError(f"the endpoint {name} has times in every cohort, or in none")

    def named_columns(self) -> dict[str, list[str]]:
        """The columns that each key speaks of, by their names in the study."""
        return {
            "columns": list(self.columns),
            "missing": list(self.missing_by_column),
            "scale": list(self.scale),
            "recode": list(self.recode),
        }
