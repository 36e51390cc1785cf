"""The keys of the study file that choose the protocol and the models."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from crlmrad.messages import suggestion
from crlmrad.models.registry import MODELS
from crlmrad.study.syntax import DISTINCT, Section, as_list


class Analysis(Section):
    """How the features are modelled."""

    protocol: Literal["sound", "paper", "both"] = "sound"
    budget: Literal["quick", "standard", "paper"] = "standard"
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 1
    models: list[str] | Literal["all"] | None = None
    reduced: Annotated[list[bool], Field(min_length=1), *DISTINCT] = Field(default=[False, True])
    smote: bool = False
    combat: bool = False

    @property
    def protocols(self) -> tuple[str, ...]:
        return ("paper", "sound") if self.protocol == "both" else (self.protocol,)

    @property
    def compared(self) -> Literal["all"] | None:
        """`all` where every family is fitted beside the fixed models, and none is chosen."""
        implied = self.models is None and self.protocol == "both"
        return "all" if implied or self.models == "all" else None

    @field_validator("models", mode="before")
    @classmethod
    def _known_models(cls, given: object) -> object:
        if given is None:
            return None
        if not isinstance(named := as_list(given), list) or not named:
            raise ValueError("expected `all`, or a list of the models to choose among")
        named = list(dict.fromkeys(str(name).strip().casefold() for name in named))
        if named == ["all"]:
            return "all"
        known = [model.name for model in MODELS.values() if model.choosable]
        for name in named:
            if name not in known:
                raise ValueError(f"no model is called {name!r}. {suggestion(name, known)}")
        return named
