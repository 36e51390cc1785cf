"""The block of the study file that picks a patient's structures."""

from typing import Annotated

from pydantic import Field

from crlmrad.study.syntax import Section, Text, Texts


class Structures(Section):
    """Case-insensitive whole-name globs (or label numbers) that pick a patient's structures."""

    liver: Annotated[Texts, Field(min_length=1)] = Field(default=["liver"])
    lesions: Annotated[Texts, Field(min_length=1)] = Field(
        default=["tumor*", "tumour*", "lesion*", "gtv*"]
    )
    vessels: Texts = Field(default_factory=list)
    segmentation: Text | None = None
