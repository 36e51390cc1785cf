"""The study file as typed, validated settings. docs/study-file.md describes every key."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from crlmrad.messages import suggestion
from crlmrad.study.analysis import Analysis
from crlmrad.study.authorship import Authorship
from crlmrad.study.cohort import CohortSettings
from crlmrad.study.endpoint import Endpoint, EndpointKind
from crlmrad.study.measurement import Measurement
from crlmrad.study.syntax import (
    DISTINCT,
    Name,
    Section,
    Text,
    as_list,
    explain,
    read_yaml,
)

_KIND_WORDS: dict[EndpointKind, set[str]] = {
    "recurrence_or_death": {"dfs", "rfs", "pfs", "free"},
    "recurrence": {"recurrence", "relapse", "progression"},
    "death": {"os", "overall", "death", "mortality"},
}


class Study(Measurement, Analysis, Authorship):
    """Everything that decides a study's results, besides the content of its files."""

    id: Text = "patient"
    missing: Annotated[list[str], BeforeValidator(as_list)] = Field(default_factory=list)
    endpoints: Annotated[dict[Name, Endpoint], Field(min_length=1)]
    clinical_predictors: Annotated[list[Text], *DISTINCT] = Field(default_factory=list)
    size: Text | None = None
    scanner: Text | None = None
    subgroups: Annotated[list[Text], *DISTINCT] = Field(default_factory=list)
    cohorts: dict[Name, CohortSettings]

    @property
    def discovery(self) -> str:
        return next(name for name, cohort in self.cohorts.items() if cohort.role == "discovery")

    @property
    def columns(self) -> list[str]:
        """Every column that the study names, the id first."""
        outcomes = [column for endpoint in self.endpoints.values() for column in endpoint.columns]
        named = [self.id, *outcomes, *self.clinical_predictors, self.size, self.scanner]
        return list(dict.fromkeys([*filter(None, named), *self.subgroups]))

    @property
    def scanner_column(self) -> str | None:
        """The clinical column that names the scanner, if the DICOM headers are not to."""
        return self.scanner or ("scanner" if "scanner" in self.subgroups else None)

    def as_recorded_in(self, cohort: str) -> Self:
        """The study, with the columns of any endpoint that `cohort` records in its own way."""
        endpoints = dict(self.endpoints)
        for name, own in self.cohorts[cohort].endpoints.items():
            meaning = endpoints[name].model_dump(include={"horizon", "label", "kind"})
            endpoints[name] = own.model_copy(update=meaning)
        return self.model_copy(update={"endpoints": endpoints})

    def endpoint_kind(self, name: str) -> EndpointKind | None:
        """What the endpoint's event is: as stated, or as its name says."""
        words = set(re.split(r"[\W_\d]+", name.casefold()))
        kinds = [kind for kind, known in _KIND_WORDS.items() if words & known]
        if kinds == ["recurrence", "death"]:
            kinds = ["recurrence_or_death"]
        return self.endpoints[name].kind or next(iter(kinds), None)

    @field_validator("endpoints", "cohorts")
    @classmethod
    def _distinct_file_names(cls, named: dict[str, Section]) -> dict[str, Section]:
        if len({name.casefold() for name in named}) < len(named):
            raise ValueError("names that differ only in letter case would share a file. Rename one")
        return named

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        roles = [cohort.role for cohort in self.cohorts.values()]
        if (count := roles.count("discovery")) != 1:
            raise ValueError(f"exactly one cohort needs `role: discovery`, and {count} have it")
        scanned = [cohort for cohort in self.cohorts.values() if cohort.images]
        if len({bool(cohort.structures.vessels) for cohort in scanned}) > 1:
            raise ValueError("backgrounds must be alike: name `vessels` in every cohort or in none")
        timed = any(endpoint.has_times for endpoint in self.endpoints.values())
        for name, cohort in self.cohorts.items():
            if cohort.min_follow_up and not timed:
                raise ValueError(f"cohorts.{name}: `min_follow_up` needs an endpoint with times")
            if strange := {*cohort.event_values, *cohort.endpoints} - set(self.endpoints):
                raise ValueError(f"cohorts.{name}: the study has no endpoint {min(strange)!r}")
            for endpoint, own in cohort.endpoints.items():
                if own.has_times != self.endpoints[endpoint].has_times:
                    raise ValueError(
                        f"cohorts.{name}.endpoints.{endpoint}: an endpoint has times in every "
                        "cohort, or in none"
                    )
            if strange := set(cohort.columns) - set(self.as_recorded_in(name).columns):
                raise ValueError(
                    f"cohorts.{name}.columns: the study uses no column {min(strange)!r}. Write "
                    "`name in the study: name in this table`. "
                    + suggestion(min(strange), self.columns)
                )
        return self

    @model_validator(mode="after")
    def _usable_predictors(self) -> Self:
        # The start date is known at surgery; every other column of an endpoint is its future.
        outcomes = {
            column.casefold()
            for cohort in self.cohorts
            for endpoint in self.as_recorded_in(cohort).endpoints.values()
            for column in endpoint.columns
            if column != endpoint.start_date
        }
        for column in [*self.clinical_predictors, self.size or ""]:
            if column.casefold() in outcomes | {self.id.casefold()}:
                raise ValueError(f"{column!r} is the id or an outcome, so it cannot be a predictor")
        parts = ("event", "time", "outcome")
        ours = {"cohort", "patient", "role"} | {f"{e}_{p}" for e in self.endpoints for p in parts}
        if clash := ours.intersection([*self.clinical_predictors, self.size, *self.subgroups]):
            raise ValueError(
                f"the results have a column {min(clash)!r} of their own. Use another name in the "
                "study, and map it to the table's under each cohort's `columns`"
            )
        return self


def load_study(path: str | Path) -> Study:
    """Read and check a study file. Its paths are made absolute, from the file's own folder."""
    path = Path(path)
    try:
        return Study.model_validate(read_yaml(path), context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise explain(path, error) from None
