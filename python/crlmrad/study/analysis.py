"""The keys of the study file that choose the protocol and the models."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from crlmrad.messages import suggestion
from crlmrad.models.registry import MODELS
from crlmrad.study.syntax import DISTINCT, Section, Text


class Analysis(Section):
    """How the features are modelled."""

    protocol: Literal["sound", "paper", "both"] = "sound"
    budget: Literal["quick", "standard", "paper"] = "standard"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    models: Annotated[list[Text], Field(min_length=1), *DISTINCT] | None = None
    reduced: Annotated[list[bool], Field(min_length=1), *DISTINCT] = Field(default=[False, True])
    smote: bool = False
    combat: bool = False

    @property
    def protocols(self) -> tuple[str, ...]:
        return ("paper", "sound") if self.protocol == "both" else (self.protocol,)

    @field_validator("models")
    @classmethod
    def _known_models(cls, named: list[str] | None) -> list[str] | None:
        known = [model.name for model in MODELS.values() if model.choosable]
        for name in named or ():
            if name not in known:
                raise ValueError(f"no model is called {name!r}. {suggestion(name, known)}")
        return named
