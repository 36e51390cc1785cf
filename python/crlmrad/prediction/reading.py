"""The frozen model's record of how to read new patients' tables. It holds no patient's row."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from crlmrad.cohorts.between import profile_of
from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.competing import Deaths, death_endpoints
from crlmrad.cohorts.encoder import Encoder
from crlmrad.cohorts.profile import Profile, Spread
from crlmrad.errors import InputError
from crlmrad.messages import listed, suggestion
from crlmrad.study.clinical_table import ClinicalTable, Codes
from crlmrad.study.endpoint import Endpoint
from crlmrad.study.feature_table import FeatureTable
from crlmrad.study.settings import Study
from crlmrad.study.structures import Structures
from crlmrad.study.syntax import explain, read_lines

SET_FLAG = "--set"
Settings = Mapping[str, Any] | Sequence[str] | str
"""Keys of a cohort's block that describe a table: a mapping, or lines of YAML."""

_OWN = {"columns", "endpoints", "event_values", "competing_values"}
_PLACE = {"file", "sheet"}


class Reading(Codes):
    """The study's columns and codes, and aggregates of discovery to compare new patients with.

    `endpoints` holds the model's `endpoint`, and those of death if it competes. `discovery` is
    where the discovery table departed from the study; `table` is where the new one does.
    """

    id: str
    endpoint: str
    endpoints: dict[str, Endpoint]
    horizon: float | None = None
    deaths: Deaths | None = None
    encoder: Encoder = Encoder()
    size: str | None = None
    size_is_feature: bool = False
    discovery: ClinicalTable = ClinicalTable()
    profile: Profile = Profile()
    engine: Literal["fast", "pyradiomics"] = "fast"
    segment_liver: Literal["missing", "all"] | None = None
    structures: Structures = Structures()
    features: dict[str, Any] | None = None
    tables: dict[str, dict[str, Any]] = Field(default_factory=dict)
    recorded_settings: list[str] = Field(default_factory=list)
    table: ClinicalTable = Field(default=ClinicalTable(), exclude=True)

    @classmethod
    def of(cls, study: Study, discovery: Cohort, endpoint: str) -> Self:
        """Settings are named one by one, so that no id or path slips in."""
        settings = study.cohorts[study.discovery].with_codes(study)
        competing = f"{endpoint}_competing" in discovery.table
        used = [endpoint, *(death_endpoints(endpoint, study.endpoints) if competing else ())]
        own = settings.model_dump(include=_OWN)
        for key in _OWN - {"columns"}:
            own[key] = {name: one for name, one in own[key].items() if name in used}
        features = settings.features
        size = None if discovery.size is None else discovery.size.name
        return cls(
            id=study.id,
            missing=settings.missing,
            missing_by_column=settings.missing_by_column,
            endpoint=endpoint,
            endpoints={name: study.endpoints[name] for name in used},
            horizon=discovery.horizons[endpoint],
            deaths=Deaths.of(endpoint, study.endpoints, discovery.table) if competing else None,
            encoder=discovery.encoder,
            size=study.size,
            size_is_feature=size in discovery.features.get("lmax", ()),
            discovery=ClinicalTable.model_validate(own),
            profile=profile_of(study, discovery, [endpoint]),
            engine=study.engine,
            segment_liver=study.segment_liver,
            # To vouch for one hospital's files is not to vouch for the next one's.
            structures=settings.structures.model_copy(update={"trust": []}),
            features=features.model_dump(exclude=_PLACE) if features else None,
            tables={name: one.model_dump(exclude=_PLACE) for name, one in settings.tables.items()},
            recorded_settings=discovery.recorded_settings,
        )

    @property
    def clinical_predictors(self) -> list[str]:
        return self.encoder.columns

    @property
    def columns(self) -> list[str]:
        """Every clinical column that may be read, by its name in the study, the id first."""
        blocks = (self.endpoints, self.discovery.endpoints, self.table.endpoints)
        outcomes = [column for block in blocks for one in block.values() for column in one.columns]
        named = [self.id, *outcomes, *self.clinical_predictors, self.size]
        return list(dict.fromkeys(filter(None, named)))

    @property
    def id_column(self) -> str:
        """What the new tables are expected to call the id."""
        return (self.discovery.columns | self.table.columns).get(self.id, self.id)

    def layout(self, path: Path, table: str | None = None) -> FeatureTable | None:
        """The features at `path`, laid out as in training: or the study's own `table`."""
        known = self.tables.get(table) if table else self.features
        return None if known is None else FeatureTable(file=path, **known)

    def with_settings(self, given: Settings | None) -> Self:
        """The same, for a new table that departs from the study as `given` says."""
        if not isinstance(given, Mapping):
            given = read_lines([given] if isinstance(given, str) else given or (), SET_FLAG)
        try:
            table = ClinicalTable.model_validate(dict(given))
            table.check_endpoints(self.endpoints)
        except ValidationError as error:
            raise explain(SET_FLAG, error) from None
        except ValueError as error:
            raise InputError(f"{SET_FLAG}: {error}.") from None
        changed = self.model_copy(update={"table": table})
        for key, named in table.named_columns().items():
            if strange := [column for column in named if column not in changed.columns]:
                raise InputError(
                    f"{SET_FLAG}: `{key}` names {strange[0]!r}, which the model does not read. "
                    + suggestion(strange[0], changed.columns)
                )
        return changed

    def expected(self, sources: Sequence[str]) -> list[tuple[str, str]]:
        """Each clinical column that a model of `sources` reads, with its coding and its unit."""
        names = self.clinical_predictors if "clinical" in sources else []
        if "size" in sources and self.size and not self.size_is_feature:
            names = [*names, self.size]
        inputs = [(name, self._coding(name)) for name in dict.fromkeys(names)]
        return [(self.id, "The patient's id"), *inputs]

    def expected_outcomes(self) -> list[tuple[str, str]]:
        """The further columns that a validation takes, likewise."""
        rows = [row for name, one in self.endpoints.items() for row in _outcome_rows(name, one)]
        return list(dict.fromkeys(rows))

    def _coding(self, name: str) -> str:
        codes = [*self.missing, *self.missing_by_column.get(name, ())]
        unknown = f". Unknown: {listed(['blank', *codes])}"
        if levels := self.encoder.levels.get(name):
            return f"One of {listed([f'{levels[0]} (the reference)', *levels[1:]], 12)}{unknown}"
        return _number_coding(self.profile.columns.get(name)) + unknown

    @field_validator("features")
    @classmethod
    def _a_layout(cls, layout: dict[str, Any] | None) -> dict[str, Any] | None:
        if layout is not None:
            FeatureTable.model_validate(layout | {"file": "features.csv"})
        return layout

    @model_validator(mode="before")
    @classmethod
    def _from_version_1(cls, given: Any) -> Any:
        """It held a part of the study file, and no aggregates."""
        if not isinstance(given, dict) or "study" not in given:
            return given
        study, cohort = given["study"], given["cohort"]
        ((name, endpoint),) = study["endpoints"].items()
        codes = {key: values for key, values in cohort["event_values"].items() if key == name}
        return {key: study[key] for key in ("id", "missing", "size", "engine", "endpoints")} | {
            "endpoint": name,
            "horizon": endpoint["horizon"],
            "encoder": {"columns": study["clinical_predictors"], "levels": given["categories"]},
            "discovery": {"columns": cohort["columns"], "event_values": codes},
            "structures": cohort["structures"],
            **{key: given[key] for key in ("features", "recorded_settings", "size_is_feature")},
        }


def _number_coding(spread: Spread | None) -> str:
    if spread is None:
        return "A number"
    if spread.levels == [0, 1]:
        return "1 for yes and 0 for no"
    if spread.levels:
        return " or ".join(f"{level:g}" for level in spread.levels)
    return (
        f"A number, in the unit of the discovery cohort, where the median was {spread.median:.3g} "
        f"(interquartile range {spread.q1:.3g} to {spread.q3:.3g})"
    )


def _outcome_rows(name: str, endpoint: Endpoint) -> Iterator[tuple[str, str]]:
    values = listed(endpoint.event_values or ["1, yes, or a state that says so"])
    competing = listed(endpoint.competing_values or ())
    meanings = (
        (
            endpoint.event,
            f"The event of {name}: {values}" + f". Competing: {competing}" * bool(competing),
        ),
        (endpoint.time, f"Time to {name} or last contact, in {endpoint.time_unit}"),
        (endpoint.start_date, "The date that times start from"),
        (endpoint.event_date, f"The date of {name}, blank if there was none"),
        (endpoint.last_contact_date, "The date of last contact"),
    )
    return ((column, meaning) for column, meaning in meanings if column)
