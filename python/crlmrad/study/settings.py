"""The study file as typed, validated settings. docs/study-file.md describes every key."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from crlmrad.messages import suggestion
from crlmrad.study.analysis import Analysis
from crlmrad.study.authorship import Authorship
from crlmrad.study.clinical_table import Codes
from crlmrad.study.cohort import CohortSettings
from crlmrad.study.endpoint import Endpoint
from crlmrad.study.measurement import Measurement
from crlmrad.study.syntax import DISTINCT, Name, Section, Text, Texts, as_list, explain, read_yaml
from crlmrad.tables.reading import name_key

POOLED = "discovery"
"""What several discovery cohorts are called together."""
OUTCOME_PARTS = ("event", "time", "outcome", "competing")


def _names_alone(given: Any) -> Any:
    names = as_list(given)
    plain = isinstance(names, list) and all(isinstance(name, str) for name in names)
    return {name: [] for name in names} if plain else given


class Study(Measurement, Analysis, Authorship, Codes):
    """Everything that decides a study's results, besides the content of its files."""

    id: Text = "patient"
    endpoints: Annotated[dict[Name, Endpoint], Field(min_length=1)]
    clinical_predictors: Annotated[list[Text], *DISTINCT] = Field(default_factory=list)
    categories: Annotated[dict[Text, Texts], BeforeValidator(_names_alone)] = Field(
        default_factory=dict
    )
    size: Text | None = None
    scanner: Text | None = None
    hospital: Text | None = None
    subgroups: Annotated[list[Text], *DISTINCT] = Field(default_factory=list)
    cohorts: dict[Name, CohortSettings]

    @property
    def discoveries(self) -> list[str]:
        """The cohorts with `role: discovery`, which are pooled if there are several."""
        return [name for name, cohort in self.cohorts.items() if cohort.role == "discovery"]

    @property
    def discovery(self) -> str:
        """The first discovery cohort of the study file, whose way of writing tables leads."""
        return self.discoveries[0]

    @property
    def columns(self) -> list[str]:
        """Every column that the study names, the id first."""
        outcomes = [column for endpoint in self.endpoints.values() for column in endpoint.columns]
        named = [self.id, *outcomes, *self.clinical_predictors, self.size, self.scanner]
        named += [self.hospital, *self.subgroups, *self.describe]
        named += [cohort.split.date for cohort in self.cohorts.values() if cohort.split]
        return list(dict.fromkeys(filter(None, named)))

    @property
    def scanner_column(self) -> str | None:
        """The clinical column that names the scanner, if the DICOM headers are not to."""
        return self.scanner or ("scanner" if "scanner" in self.subgroups else None)

    @property
    def hospital_column(self) -> str | None:
        return self.hospital or ("hospital" if "hospital" in self.subgroups else None)

    def as_recorded_in(self, cohort: str) -> Self:
        """The study as one cohort's table holds it: with its own endpoints and no other cohort."""
        settings = self.cohorts[cohort].with_codes(self)
        own = {"endpoints": settings.recorded(self.endpoints), "cohorts": {cohort: settings}}
        return self.model_copy(update=own)

    @field_validator("endpoints", "cohorts")
    @classmethod
    def _distinct_file_names(cls, named: dict[str, Section]) -> dict[str, Section]:
        if len({name.casefold() for name in named}) < len(named):
            raise ValueError("names that differ only in letter case would share a file. Rename one")
        return named

    @model_validator(mode="after")
    def _consistent_cohorts(self) -> Self:
        if not self.discoveries:
            raise ValueError("at least one cohort needs `role: discovery`")
        names = [POOLED] if len(self.discoveries) > 1 else self.discoveries
        names += [name for name in self.cohorts if name not in self.discoveries]
        names += [test for name, one in self.cohorts.items() if (test := one.test_name(name))]
        folded = [name.casefold() for name in names]
        if twice := [name for name in names if folded.count(name.casefold()) > 1]:
            raise ValueError(
                f"the results would have two cohorts called {twice[0]!r}, since pooled and split "
                "cohorts get names too. Rename one"
            )
        scanned = [cohort for cohort in self.cohorts.values() if cohort.images]
        if len({bool(cohort.structures.vessels) for cohort in scanned}) > 1:
            raise ValueError("backgrounds must be alike: name `vessels` in every cohort or in none")
        timed = any(endpoint.has_times for endpoint in self.endpoints.values())
        for name, cohort in self.cohorts.items():
            if cohort.min_follow_up and not timed:
                raise ValueError(f"cohorts.{name}: `min_follow_up` needs an endpoint with times")
            try:
                cohort.check_endpoints(self.endpoints)
            except ValueError as error:
                raise ValueError(f"cohorts.{name}: {error}") from None
        return self

    @model_validator(mode="after")
    def _known_columns(self) -> Self:
        used = {name: self.as_recorded_in(name).columns for name in self.cohorts}
        anywhere = [*self.columns, *(column for columns in used.values() for column in columns)]
        places = {
            "missing": (list(self.missing_by_column), anywhere),
            "categories": (list(self.categories), [*self.clinical_predictors, *self.describe]),
        }
        for name, cohort in self.cohorts.items():
            for key, named in cohort.named_columns().items():
                places[f"cohorts.{name}.{key}"] = named, used[name]
        for place, (named, known) in places.items():
            if strange := [column for column in named if column not in known]:
                order = "Write `name in the study: name in this table`. "
                raise ValueError(
                    f"{place}: the study uses no such column as {strange[0]!r}. "
                    + order * place.endswith(".columns")
                    + suggestion(strange[0], list(dict.fromkeys(known)))
                )
        return self

    @model_validator(mode="after")
    def _usable_predictors(self) -> Self:
        for name, cohort in self.cohorts.items():
            # The start date is known at surgery; every other column of an endpoint is its future.
            future = [self.id] + [
                column
                for endpoint in cohort.recorded(self.endpoints).values()
                for column in endpoint.columns
                if column != endpoint.start_date
            ]
            taken = {name_key(cohort.columns.get(column, column)) for column in future}
            for column in filter(None, [*self.clinical_predictors, self.size]):
                if name_key(cohort.columns.get(column, column)) in taken:
                    raise ValueError(
                        f"{column!r} is the id or an outcome in {name}, so it cannot be a predictor"
                    )
        ours = {"cohort", "patient", "role", "short_follow_up"}
        ours |= {f"{name}_{part}" for name in self.endpoints for part in OUTCOME_PARTS}
        shown = [*self.clinical_predictors, self.size, *self.subgroups, *self.describe]
        if clash := ours.intersection(shown):
            raise ValueError(
                f"the results have a column {min(clash)!r} of their own. Use another name in the "
                "study, and map it to the table's under each cohort's `columns`"
            )
        if self.id in self.describe:
            raise ValueError(f"describe: {self.id!r} is the id, and would print every patient's")
        if self.size in self.categories:
            raise ValueError(f"categories: {self.size!r} is the `size`, which must be a number")
        return self


def load_study(path: str | Path) -> Study:
    """Read and check a study file. Its paths are made absolute, from the file's own folder."""
    path = Path(path)
    try:
        return Study.model_validate(read_yaml(path), context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise explain(path, error) from None
