"""Extraction settings: `hounsfield`, `paper`, or any PyRadiomics parameter file."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError
from ruamel.yaml import YAML

from crlmrad.errors import InputError
from crlmrad.features.names import FAST_FEATURES
from crlmrad.features.parameters import ImageSettings, Parameters, Settings, VoxelSettings
from crlmrad.messages import suggestion
from crlmrad.study.syntax import parse_yaml

Engine = Literal["fast", "pyradiomics"]

AIR_HU = -1024.0
_PAPER_FILE = Path(__file__).with_name("paper.yaml")
_UNION_MEMBER = re.compile(r"int|float|constrained-.*|.*\]")
_FAST_IMAGE_TYPES = ("Original", "LoG", "Wavelet")
_FAST_IMAGE_SETTINGS = ("binWidth", "binCount", "voxelArrayShift", "gldm_a", "sigma", "wavelet")
# These find and place the mask, which is done before either engine runs.
MASK_SETTINGS = frozenset({"label", "label_channel", "correctMask", "geometryTolerance"})
_NO_EFFECT_ON_VALUES = MASK_SETTINGS | {"additionalInfo", "minimumROIDimensions", "minimumROISize"}


@dataclass(frozen=True)
class Extraction:
    """Everything that decides the value of a feature.

    With `floor_hu`, the image is taken as float64 and lower values are raised to it, so that
    a scanner's padding outside the field of view changes nothing.
    """

    name: str
    parameters: Parameters
    floor_hu: float | None = None

    def as_dict(self) -> dict[str, Any]:
        """The parameter file's sections, with `name` and `floor_hu`, fit for JSON."""
        sections = self.parameters.model_dump(exclude_unset=True)
        return {"name": self.name, "floor_hu": self.floor_hu, **sections}

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Self:
        """Undo `as_dict`."""
        sections = dict(saved)
        name, floor_hu = sections.pop("name", None), sections.pop("floor_hu", None)
        if not isinstance(name, str) or not isinstance(floor_hu, int | float | None):
            raise InputError("The saved extraction settings are damaged. Run the study again.")
        return cls(name, _validate(sections, name), floor_hu)

    def __reduce__(self) -> tuple[Any, ...]:
        # Pydantic would pickle sets, whose order, and so whose digest, differs between processes.
        return Extraction.from_dict, (self.as_dict(),)

    def of_binary_masks(self) -> Self:
        """These settings for 0/1 masks, whatever label they name."""
        saved = self.as_dict()
        setting = saved.get("setting", {}) | {"label": 1, "label_channel": 0}
        return self.from_dict(saved | {"setting": setting})

    def beyond_fast_engine(self) -> list[str]:
        """What these settings ask for that only PyRadiomics can do."""
        parameters = self.parameters
        lacking: list[str] = [t for t in parameters.imageType if t not in _FAST_IMAGE_TYPES]
        for image_type in parameters.imageType:
            settings = parameters.settings_for(image_type)
            lacking += [
                key
                for key, field in ImageSettings.model_fields.items()
                if key not in _FAST_IMAGE_SETTINGS and getattr(settings, key) != field.default
            ]
        for kind, names in parameters.features.items():
            known = FAST_FEATURES.get(kind)
            lacking += [name for name in names if name not in known] if known else [kind]
        return list(dict.fromkeys(lacking))

    def engine_for(self, requested: str) -> Engine:
        """The engine that will run: PyRadiomics if it is asked for, or needed."""
        if requested not in ("fast", "pyradiomics"):
            raise InputError(f"There is no engine '{requested}'. Choose fast or pyradiomics.")
        return "fast" if requested == "fast" and not self.beyond_fast_engine() else "pyradiomics"

    def conflicts(self, diagnostics_settings: str) -> list[str]:
        """How PyRadiomics' `diagnostics_Configuration_Settings` text differs from these settings.

        Text that cannot be read shows no conflict.
        """
        try:
            recorded = ast.literal_eval(diagnostics_settings)
        except ValueError, SyntaxError, TypeError, RecursionError:
            return []
        if not isinstance(recorded, dict):
            return []
        ours = self.parameters.setting.model_dump(exclude=set(_NO_EFFECT_ON_VALUES))
        theirs = Settings().model_dump() | recorded
        if not ours["normalize"] and not theirs["normalize"]:
            del ours["normalizeScale"], ours["removeOutliers"]
        # Widths show in the features' names, and usually stand under the image type.
        del ours["sigma"]
        return [
            f"{key} is {theirs[key]}, not {value}"
            for key, value in ours.items()
            if theirs[key] != value
        ]


def load_extraction(name_or_path: str | Path | Extraction) -> Extraction:
    """The settings called `hounsfield` or `paper`, or those of a YAML or JSON parameter file."""
    if isinstance(name_or_path, Extraction):
        return name_or_path
    if name_or_path == "paper":
        return Extraction("paper", _validate(_read(_PAPER_FILE), "paper"))
    if name_or_path == "hounsfield":
        sections = _read(_PAPER_FILE)
        sections["setting"]["normalize"] = False
        del sections["setting"]["normalizeScale"]
        return Extraction("hounsfield", _validate(sections, "hounsfield"), AIR_HU)
    path = Path(name_or_path)
    return Extraction(path.name, _validate(_read(path), str(path)))


def _read(path: Path) -> Any:
    if not path.exists():
        raise InputError(
            f"The extraction must be hounsfield, paper or a PyRadiomics parameter file, and {path} "
            "does not exist."
        )
    return parse_yaml(path, "PyRadiomics parameter file", YAML(typ="safe", pure=True))


def _validate(sections: object, source: str) -> Parameters:
    try:
        return Parameters.model_validate(sections)
    except ValidationError as error:
        # A value that fits no member of a union has a fault for each; the first says enough.
        by_place = {_place(fault): fault for fault in reversed(error.errors())}
        faults = "\n- ".join(map(_describe, reversed(by_place.values())))
        raise InputError(
            f"{source}: the extraction settings cannot be used:\n- {faults}"
        ) from error


def _place(fault: Mapping[str, Any]) -> str:
    return ".".join(str(part) for part in fault["loc"] if not _UNION_MEMBER.fullmatch(str(part)))


def _describe(fault: Mapping[str, Any]) -> str:
    place = _place(fault)
    if fault["type"] in ("model_type", "dict_type"):
        return f"{place}: expected `key: value` pairs".removeprefix(": ")
    if fault["type"] != "extra_forbidden":
        cause = fault["msg"].removeprefix("Value error, ")
        if isinstance(fault["input"], str) and fault["type"] != "value_error":
            cause += f", not {fault['input'][:80]!r}"
        return f"{place}: {cause}".removeprefix(": ")
    key = str(fault["loc"][-1])
    for name, section in (("setting", Settings), ("voxelSetting", VoxelSettings)):
        if key in section.model_fields:
            return f"{place} has no effect there: move it under `{name}`"
    known = [*Settings.model_fields, *VoxelSettings.model_fields, *Parameters.model_fields]
    return f"{place} is not a known setting. {suggestion(key, known)}"
