"""The keys of the study file that say what is measured on the scans, and how."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from crlmrad.features.sets import FEATURE_SETS
from crlmrad.messages import suggestion
from crlmrad.study.syntax import DISTINCT, Section, Text, absolute


class Stability(Section):
    """Re-extraction under changed contours; features with an ICC under `min_icc` are dropped."""

    min_icc: Annotated[float, Field(ge=0, le=1)] | None = None
    patients: Annotated[int, Field(ge=3)] = 30


class Measurement(Section):
    """The regions and features."""

    extraction: Text = "hounsfield"
    engine: Literal["fast", "pyradiomics"] = "fast"
    feature_sets: Annotated[list[Text], Field(min_length=1), *DISTINCT] | None = None
    stability: Stability | None = None
    save_regions: bool = False

    @field_validator("feature_sets")
    @classmethod
    def _known_sets(cls, named: list[str] | None) -> list[str] | None:
        for name in named or ():
            if name not in FEATURE_SETS:
                raise ValueError(
                    f"no set is called {name!r}. {suggestion(name, list(FEATURE_SETS))}"
                )
        return named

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
