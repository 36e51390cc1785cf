"""The block of the study file that describes a table of features."""

from typing import Self

from pydantic import Field, model_validator

from crlmrad.study.syntax import File, Section, Text, Texts


class FeatureTable(Section):
    """Features extracted elsewhere: regions are told apart by prefix, or by a row for each."""

    file: File
    sheet: Text | None = None
    id: Text | None = None
    transposed: bool = False
    lesion_prefix: str = ""
    background_prefix: Text | None = None
    region_column: Text | None = None
    lesion_region: Texts = Field(default_factory=list)
    background_region: Texts = Field(default_factory=list)
    missing: Texts = Field(default_factory=list)
    confirmed: Texts = Field(default_factory=list)
    include: Texts = Field(default_factory=list)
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
