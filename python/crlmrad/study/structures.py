"""The block of the study file that says how a patient's images are read."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from crlmrad.study.syntax import DISTINCT, Name, Section, Texts

Trust = Literal["geometry", "sform", "qform", "units", "gaps", "frame", "placement", "outlines"]
Contours = Literal["auto", "centres", "edges"]
_TAKEN = {"patient", "image", "series", "liver", "lesions", "vessels"}


class Structures(Section):
    """Case-insensitive whole-name globs (or label numbers) that pick a patient's structures.

    `trust` lists what the user vouches for, where a file alone leaves doubt.
    """

    liver: Annotated[Texts, Field(min_length=1)] = Field(default=["liver"])
    lesions: Annotated[Texts, Field(min_length=1)] = Field(
        default=["tumor*", "tumour*", "lesion*", "gtv*"]
    )
    vessels: Texts = Field(default_factory=list)
    others: dict[Name, Annotated[Texts, Field(min_length=1)]] = Field(default_factory=dict)
    ignore: Texts = Field(default_factory=list)
    segmentation: Texts = Field(default_factory=list)
    series: Texts = Field(default_factory=list)
    contours: Contours = "auto"
    trust: Annotated[list[Trust], *DISTINCT] = Field(default_factory=list)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if taken := sorted(name for name in self.others if name.casefold() in _TAKEN):
            raise ValueError(f"{taken[0]!r} has a meaning of its own. Rename it under `others`")
        if {"sform", "qform"} <= set(self.trust):
            raise ValueError("`trust` takes `sform` or `qform`, not both")
        return self

    @property
    def patterns(self) -> dict[str, list[str]]:
        """The patterns of each role: `liver`, `lesions`, any `vessels`, and the study's own."""
        vessels = {"vessels": self.vessels} if self.vessels else {}
        return {"liver": self.liver, "lesions": self.lesions, **vessels, **self.others}
