"""The keys of the study file that hold the authors' part of the manuscript."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from crlmrad.study.syntax import DISTINCT, File, Section, Text, Texts, as_list


def _short_for(key: str) -> BeforeValidator:
    """Lets plain text stand for `{key: text}`."""

    def expand(given: Any) -> Any:
        return {key: given} if isinstance(given, str) else given

    return BeforeValidator(expand)


class Author(Section):
    name: Text
    affiliations: Texts = Field(default_factory=list)


class Label(Section):
    """The words that the manuscript prints for a column, and for its values."""

    label: Text | None = None
    values: dict[Text, Text] = Field(default_factory=dict)


class Authorship(Section):
    """What the authors bring. None of it changes a number."""

    title: Text = "Radiomic prediction of outcome"
    authors: Annotated[list[Annotated[Author, _short_for("name")]], BeforeValidator(as_list)] = (
        Field(default_factory=list)
    )
    synthetic: bool = False
    published: File | None = None
    sections: dict[Literal["introduction", "methods", "discussion"], File] = Field(
        default_factory=dict
    )
    labels: dict[Text, Annotated[Label, _short_for("label")]] = Field(default_factory=dict)
    describe: Annotated[list[Text], *DISTINCT] = Field(default_factory=list)
    bibliography: File | None = None
    csl: File | None = None
