"""The keys of the study file that say what is measured on the scans, and how."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from crlmrad.features.sets import FEATURE_SETS, chosen_sets, regions_for, taken_names
from crlmrad.messages import suggestion
from crlmrad.study.cohort import CohortSettings
from crlmrad.study.syntax import DISTINCT, File, Section, Text, absolute


class Stability(Section):
    """Re-extraction under changed contours; features with an ICC under `min_icc` are dropped."""

    min_icc: Annotated[float, Field(ge=0, le=1)] | None = None
    patients: Annotated[int, Field(ge=3)] = 30


class LiverDrawing(Section):
    """Whose liver the network draws, where its weights are, and the user's corrections of it."""

    segment_liver: Literal["missing", "all"] | None = None
    liver_weights: File | None = None
    corrected_livers: File | None = None


class Measurement(LiverDrawing):
    """The regions and features."""

    extraction: Text = "hounsfield"
    engine: Literal["fast", "pyradiomics"] = "fast"
    feature_sets: Annotated[list[Text], Field(min_length=1), *DISTINCT] | None = None
    stability: Stability | None = None
    save_regions: bool = False

    if TYPE_CHECKING:
        cohorts: dict[str, CohortSettings]  # The study declares them, last of its keys.

    def regions_of(self, cohort: str) -> tuple[str, ...]:
        """What the study's feature sets need from the images of `cohort`."""
        return regions_for(chosen_sets(self.feature_sets), self.cohorts[cohort].structures.others)

    @model_validator(mode="after")
    def _known_sets(self) -> Self:
        structures = {name for one in self.cohorts.values() for name in one.structures.others}
        tables = {name for one in self.cohorts.values() for name in one.tables}
        if taken := taken_names(sorted(structures | tables)):
            raise ValueError(
                f"{taken[0]!r} has a meaning of its own here. Give the structure or the table "
                "another name"
            )
        known = [*FEATURE_SETS, *sorted(structures | tables)]
        for name in self.feature_sets or ():
            if name not in known:
                raise ValueError(
                    f"feature_sets: no set is called {name!r}. {suggestion(name, known)} A set of "
                    "your own is named under a cohort's `structures: {others: ...}` or `tables`"
                )
        return self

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
