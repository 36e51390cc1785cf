"""The study file as typed, validated settings. docs/study-file.md describes every key."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from crlmrad.study_syntax import (
    File,
    Name,
    Section,
    Text,
    Texts,
    absolute,
    as_list,
    explain,
    read_yaml,
    suggestion,
)

ModelName = Literal[
    "lda", "logit", "naive_bayes", "random_forest", "gradient_boosting", "tabnet", "mlp_sklearn",
    "mlp_ga", "mlp_bayes", "cox_net", "survival_forest", "average", "size", "clinical",
    "clinical_radiomics",
]  # fmt: skip
EndpointKind = Literal["death", "recurrence", "recurrence_or_death"]
DateOrder = Literal["day_first", "month_first"]
Months = Annotated[float, Field(gt=0)]

_KIND_WORDS: dict[EndpointKind, set[str]] = {
    "recurrence_or_death": {"dfs", "rfs", "pfs", "free"},
    "recurrence": {"recurrence", "relapse", "progression"},
    "death": {"os", "overall", "death", "mortality"},
}
_Choice = (BeforeValidator(as_list), AfterValidator(lambda items: list(dict.fromkeys(items))))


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
    event_values: dict[Text, Texts] = Field(default_factory=dict)
    date_order: DateOrder | None = None
    min_follow_up: Months | None = None
    exclude: dict[Text, Text] = Field(default_factory=dict)

    @field_validator("features", mode="before")
    @classmethod
    def _file_alone(cls, given: object) -> object:
        return {"file": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.images is None) == (self.features is None):
            raise ValueError("a cohort needs either `images` or `features`, and not both")
        return self


class Stability(Section):
    """Re-extraction under changed contours; features with an ICC under `min_icc` are dropped."""

    min_icc: Annotated[float, Field(ge=0, le=1)] | None = None
    patients: Annotated[int, Field(ge=3)] = 30


class Study(Section):
    """Everything that decides a study's results, besides the content of its files."""

    title: Text = "Radiomic prediction of outcome"
    authors: Texts = Field(default_factory=list)
    protocol: Literal["sound", "paper", "both"] = "sound"
    extraction: Text = "hounsfield"
    engine: Literal["fast", "pyradiomics"] = "fast"
    budget: Literal["quick", "standard", "paper"] = "standard"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    models: Annotated[list[ModelName], Field(min_length=1), *_Choice] | None = None
    feature_sets: (
        Annotated[list[Literal["lmax", "ratio"]], Field(min_length=1), *_Choice] | None
    ) = None
    reduced: Annotated[list[bool], Field(min_length=1), *_Choice] = Field(default=[False, True])
    id: Text = "patient"
    missing: Texts = Field(default_factory=list)
    endpoints: Annotated[dict[Name, Endpoint], Field(min_length=1)]
    clinical_predictors: Annotated[list[Text], *_Choice] = Field(default_factory=list)
    size: Text | None = None
    scanner: Text | None = None
    subgroups: Annotated[list[Text], *_Choice] = Field(default_factory=list)
    smote: bool = False
    combat: bool = False
    stability: Stability | None = None
    synthetic: bool = False
    published: File | None = None
    sections: dict[Literal["introduction", "discussion"], File] = Field(default_factory=dict)
    save_regions: bool = False
    cohorts: dict[Name, CohortSettings]

    @property
    def protocols(self) -> tuple[str, ...]:
        return ("paper", "sound") if self.protocol == "both" else (self.protocol,)

    @property
    def discovery(self) -> str:
        return next(name for name, cohort in self.cohorts.items() if cohort.role == "discovery")

    @property
    def columns(self) -> list[str]:
        """Every column that the study names, the id first."""
        outcomes = [column for endpoint in self.endpoints.values() for column in endpoint.columns]
        named = [self.id, *outcomes, *self.clinical_predictors, self.size, self.scanner]
        return list(dict.fromkeys([*filter(None, named), *self.subgroups]))

    def endpoint_kind(self, name: str) -> EndpointKind | None:
        """What the endpoint's event is: as stated, or as its name says."""
        words = set(re.split(r"[\W_\d]+", name.casefold()))
        kinds = [kind for kind, known in _KIND_WORDS.items() if words & known]
        if kinds == ["recurrence", "death"]:
            kinds = ["recurrence_or_death"]
        return self.endpoints[name].kind or next(iter(kinds), None)

    @field_validator("extraction")
    @classmethod
    def _name_or_file(cls, given: str, info: ValidationInfo) -> str:
        if given in {"hounsfield", "paper"}:
            return given
        if not (path := absolute(Path(given), info)).is_file():
            raise ValueError(f"{given!r} is neither 'hounsfield', 'paper' nor an existing file")
        return str(path)

    @field_validator("stability", mode="before")
    @classmethod
    def _switch(cls, given: object) -> object:
        return (
            {"true": {}, "false": None}.get(str(given).lower(), given)
            if isinstance(given, str | bool)
            else given
        )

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
        timed = any(endpoint.has_times for endpoint in self.endpoints.values())
        for name, cohort in self.cohorts.items():
            if cohort.min_follow_up and not timed:
                raise ValueError(f"cohorts.{name}: `min_follow_up` needs an endpoint with times")
            if strange := set(cohort.event_values) - set(self.endpoints):
                raise ValueError(f"cohorts.{name}.event_values: no endpoint {min(strange)!r}")
            if strange := set(cohort.columns) - set(self.columns):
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
            for endpoint in self.endpoints.values()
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
