"""The keys of the study file that hold the authors' part of the manuscript."""

from typing import Literal

from pydantic import Field

from crlmrad.study.syntax import File, Section, Text, Texts


class Authorship(Section):
    """What the authors bring. None of it changes a number."""

    title: Text = "Radiomic prediction of outcome"
    authors: Texts = Field(default_factory=list)
    synthetic: bool = False
    published: File | None = None
    sections: dict[Literal["introduction", "discussion"], File] = Field(default_factory=dict)
