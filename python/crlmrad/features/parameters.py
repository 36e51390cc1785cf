"""The schema of a PyRadiomics parameter file. Names and defaults are PyRadiomics' own."""

import math
from typing import Annotated, Literal, Self

import pywt
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    field_serializer,
    field_validator,
    model_validator,
)

from crlmrad.features.names import DEPRECATED_FEATURES, FAST_FEATURES

# A whole number stays one: sigma 1 and sigma 1.0 give their features different names.
Positive = Annotated[int | float, Field(gt=0)]
Count = Annotated[int, Field(gt=0)]
Natural = Annotated[int, Field(ge=0)]
Interpolator = Literal[
    "sitkNearestNeighbor",
    "sitkLinear",
    "sitkBSpline",
    "sitkGaussian",
    "sitkLabelGaussian",
    "sitkHammingWindowedSinc",
    "sitkCosineWindowedSinc",
    "sitkWelchWindowedSinc",
    "sitkLanczosWindowedSinc",
    "sitkBlackmanWindowedSinc",
]
ImageType = Literal[
    "Original",
    "LoG",
    "Wavelet",
    "Square",
    "SquareRoot",
    "Logarithm",
    "Exponential",
    "Gradient",
    "LBP2D",
    "LBP3D",
]
FeatureClass = Literal["shape", "shape2D", "firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm"]
Spacing = Annotated[list[Annotated[float, Field(ge=0)]], Field(min_length=3, max_length=3)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ImageSettings(_Section):
    """Settings that may differ from one image type to the next."""

    binWidth: Positive = 25
    binCount: Count | None = None
    voxelArrayShift: int = 0
    gldm_a: Natural = 0
    sigma: list[Positive] = []
    wavelet: str = "coif1"
    level: Count = 1
    start_level: Natural = 0
    distances: list[Count] = [1]
    force2D: bool = False
    force2Ddimension: Literal[0, 1, 2] = 0
    symmetricalGLCM: bool = True
    weightingNorm: Literal["euclidean", "manhattan", "infinity", "no_weighting"] | None = None
    gradientUseSpacing: bool = True
    lbp2DRadius: Positive = 1
    lbp2DSamples: Count = 8
    lbp2DMethod: Literal["default", "ror", "uniform", "var"] = "uniform"
    lbp3DLevels: Count = 2
    lbp3DIcosphereRadius: Positive = 1
    lbp3DIcosphereSubdivision: Natural = 1

    @field_validator("wavelet")
    @classmethod
    def _known_wavelet(cls, name: str) -> str:
        if name not in pywt.wavelist(kind="discrete"):
            raise ValueError(f"'{name}' is not one of PyWavelets' discrete wavelets")
        return name


class Settings(ImageSettings):
    """The `setting` section."""

    normalize: bool = False
    normalizeScale: Positive = 1
    removeOutliers: Positive | None = None
    resampledPixelSpacing: Spacing | None = None
    interpolator: Interpolator | Annotated[int, Field(ge=1, le=10)] | None = "sitkBSpline"
    padDistance: Natural = 5
    preCrop: bool = False
    resegmentRange: Annotated[list[float], Field(min_length=1, max_length=2)] | None = None
    resegmentMode: Literal["absolute", "relative", "sigma"] = "absolute"
    resegmentShape: bool = False
    minimumROIDimensions: Literal[1, 2, 3] = 2
    minimumROISize: Count | None = None
    label: Count = 1
    label_channel: Natural = 0
    correctMask: bool = False
    geometryTolerance: Positive | None = None
    additionalInfo: bool = True


class VoxelSettings(_Section):
    """The `voxelSetting` section, which only feature maps read."""

    # A kernel's voxels are numbered in 16 bits.
    kernelRadius: Annotated[int, Field(gt=0, le=15)] = 1
    maskedKernel: bool = True
    initValue: Annotated[float, Field(allow_inf_nan=True)] = 0.0
    voxelBatch: Count | None = None

    @field_serializer("initValue")
    def _fit_for_json(self, value: float) -> float | str:
        return value if math.isfinite(value) else str(value)


class Parameters(_Section):
    """A whole parameter file. A feature class with no list stands for all of its features."""

    imageType: dict[ImageType, ImageSettings] = {"Original": ImageSettings()}
    featureClass: dict[FeatureClass, list[str] | None] = {}
    setting: Settings = Settings()
    voxelSetting: VoxelSettings = VoxelSettings()

    @field_validator("imageType", mode="before")
    @classmethod
    def _fill_image_types(cls, types: object) -> object:
        if not isinstance(types, dict):
            return types
        return {name: own or {} for name, own in types.items()} or {"Original": {}}

    @model_validator(mode="after")
    def _nothing_is_skipped(self) -> Self:
        if "LoG" in self.imageType and not self.settings_for("LoG").sigma:
            raise ValueError("LoG needs its widths in mm, such as `LoG: {sigma: [1.0, 3.0]}`")
        if self.setting.resampledPixelSpacing and self.setting.interpolator is None:
            raise ValueError(
                "an empty `interpolator` switches resampling off: name one, such as sitkBSpline, "
                "or remove `resampledPixelSpacing`"
            )
        if "shape2D" in self.featureClass and not self.setting.force2D:
            raise ValueError("shape2D needs `force2D: true`")
        for kind, names in self.featureClass.items():
            known = FAST_FEATURES.get(kind, ()) + DEPRECATED_FEATURES.get(kind, ())
            unknown = [name for name in names or () if known and name not in known]
            if unknown:
                raise ValueError(
                    f"{kind} has no feature {', '.join(unknown)}; it has {', '.join(known)}"
                )
        return self

    def settings_for(self, image_type: ImageType) -> Settings:
        """The general settings, overridden by those given for one image type."""
        own = self.imageType[image_type].model_dump(exclude_unset=True)
        return self.setting.model_copy(update=own)

    @property
    def features(self) -> dict[str, tuple[str, ...]]:
        """The features asked for, by class. Of shape2D, only those that the file lists."""
        classes = self.featureClass.items() or dict.fromkeys(sorted(FAST_FEATURES)).items()
        return {kind: tuple(names or FAST_FEATURES.get(kind, ())) for kind, names in classes}
