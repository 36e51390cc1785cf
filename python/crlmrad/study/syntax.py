"""What all parts of a study file share: its YAML, its kinds of value and its error messages."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from crlmrad.errors import InputError
from crlmrad.messages import suggestion
from crlmrad.tables.text import read_text

MAX_STUDY_MB = 1
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def absolute(path: Path, info: ValidationInfo) -> Path:
    """`path`, taken from the folder of the study file; Windows separators are accepted."""
    folder = (info.context or {}).get("folder", Path.cwd())
    return (folder / Path(str(path).replace("\\", "/")).expanduser()).resolve()


def _safe_name(name: str) -> str:
    if not re.fullmatch(r"[^\W_][\w-]{0,49}", name) or _WINDOWS_DEVICES.fullmatch(name):
        raise ValueError(
            f"{name!r} cannot be a file name, and results are saved under it. Use up to 50 "
            "letters, digits, '_' and '-', starting with a letter or digit"
        )
    if name.upper() in {"NA", "NAN", "NULL", "NONE", "ALL"}:
        raise ValueError(f"{name!r} has a meaning of its own in the results. Choose another name")
    return name


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Texts = Annotated[list[Text], BeforeValidator(as_list)]
DISTINCT = (BeforeValidator(as_list), AfterValidator(lambda items: list(dict.fromkeys(items))))
Name = Annotated[str, AfterValidator(_safe_name)]
File = Annotated[Path, AfterValidator(absolute)]


class Section(BaseModel):
    """A block of the study file. A key left empty takes its default."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = list(cls.model_fields)
        unknown = [
            f"unknown key {key!r}. {suggestion(str(key), known)}"
            for key in given
            if key not in known
        ]
        if unknown:
            raise ValueError(" Also: ".join(unknown))
        return {key: value for key, value in given.items() if value is not None}


class _ScalarsAsText(SafeConstructor):
    """Leaves types to the models, so that the patient id 007 does not become the number 7."""


for _tag in ("int", "float", "bool", "timestamp"):
    _ScalarsAsText.add_constructor(f"tag:yaml.org,2002:{_tag}", SafeConstructor.construct_scalar)


def parse_yaml(path: Path, kind: str, parser: YAML) -> Any:
    """The content of a file that should be a `kind`, such as "study file"."""
    # Text pasted from a web page has no-break spaces, which YAML would take for letters.
    text = read_text(path, MAX_STUDY_MB).replace("\N{NO-BREAK SPACE}", " ")
    try:
        return parser.load(text)
    except MarkedYAMLError as error:
        if isinstance(error, DuplicateKeyError):
            cause = f"{error.problem.split(' with value')[0]}. Keep only one of them."
        else:
            cause = (
                f"{error.problem}. Indent with spaces, and put single quotes around text that "
                "holds ': ' or a backslash, or starts with '*'."
            )
        line = error.problem_mark.line + 1
        raise InputError(f"{path}, line {line}: {cause} As it is, it is not a {kind}.") from error
    except (YAMLError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a {kind} in YAML: {error}") from error


def _text_parser() -> YAML:
    parser = YAML(typ="safe", pure=True)
    parser.Constructor = _ScalarsAsText
    return parser


def read_yaml(path: Path) -> dict[str, Any]:
    content = parse_yaml(path, "study file", _text_parser())
    if not isinstance(content, dict):
        raise InputError(
            f"{path} is not a study file: it needs `endpoints:` and `cohorts:`. "
            "`crlmrad init` drafts one."
        )
    return content


def read_lines(lines: Sequence[str], flag: str) -> dict[str, Any]:
    """Lines of a study file that were given one by one to `flag`. Those of one key add up."""
    content: dict[str, Any] = {}
    for line in lines:
        try:
            pairs = _text_parser().load(line)
        except YAMLError, RecursionError, TypeError, ValueError:
            pairs = None
        if not isinstance(pairs, dict):
            raise InputError(
                f"{flag} takes a line such as 'scale: {{size: 0.1}}', with a space after each "
                f"colon, and not {line[:80]!r}."
            )
        for key, value in pairs.items():
            earlier = content.get(key)
            if isinstance(earlier, dict) and isinstance(value, dict):
                value = earlier | value
            elif earlier is not None and key in {"missing", "confirmed"}:
                parts = (earlier, value)
                value = [
                    item for one in parts for item in (one if isinstance(one, list) else [one])
                ]
            content[key] = value
    return content


def explain(path: Path | str, error: ValidationError) -> InputError:
    lines = [_explain_one(detail) for detail in error.errors()]
    return InputError(
        f"{path}: {lines[0]}" if len(lines) == 1 else "\n- ".join([f"{path}:", *lines])
    )


def _explain_one(detail: ErrorDetails) -> str:
    place = ".".join(part for part in detail["loc"] if isinstance(part, str) and part != "[key]")
    given = detail["input"]
    if detail["type"] == "value_error":
        cause = str(detail["ctx"]["error"])
    elif detail["type"] == "missing":
        cause = "this key is required"
    elif detail["type"] in {"model_type", "dict_type"}:
        cause = "expected `key: value` pairs here"
    else:
        cause = detail["msg"] + (f", not {given[:80]!r}" if isinstance(given, str) else "")
    cause += "" if cause.endswith((".", "?")) else "."
    return f"{place}: {cause}" if place else cause
