"""One feature's map over the CT, in the region's widest axial slice."""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from PIL import Image, ImageDraw, ImageFont

from crlmrad.errors import InputError
from crlmrad.features.maps.choice import can_map, narrowed
from crlmrad.features.placing import placed_mask, usable_image
from crlmrad.features.settings import Extraction
from crlmrad.imaging.masks import Mask, bounding_box
from crlmrad.imaging.overlay import WINDOW_HU

__all__ = ["MapSlice", "can_map", "colour_limits", "map_png", "map_slice"]

# The colour scale spans these percentiles, so that a few voxels do not flatten the rest.
SCALE_PERCENTILES = (2, 98)
_CONTEXT_MM = 12
_PANEL, _GAP, _TITLE, _BAR, _TEXT = 820, 16, 64, 250, 34
# Viridis (van der Walt and Smith; CC0) at even steps. It reads in grey, and without red or green.
_VIRIDIS = "440154 482878 3e4989 31688e 26828e 1f9e89 35b779 6ece58 b5de2b fde725"


@dataclass(frozen=True, eq=False)
class MapSlice:
    """A feature's `values` in one slice, NaN outside the region, and that slice of the CT.

    Both are [row, column]. A frame is the first pixel's corner and a pixel's size, each as (x, y)
    in mm. `kernel_mm` is the width of the kernel.
    """

    feature: str
    values: np.ndarray
    frame: np.ndarray
    grey: np.ndarray
    grey_frame: np.ndarray
    kernel_mm: float


def map_slice(
    image: sitk.Image, mask: sitk.Image | Mask, feature: str, extraction: Extraction
) -> MapSlice:
    """The values that `feature_maps` gives in the widest slice; no other slice is computed."""
    from crlmrad.features.maps.engine import mapper

    if not can_map(feature, extraction):
        raise InputError(f"{feature} has no map under the settings {extraction.name}.")
    image = usable_image(image)
    ready = mapper(image, placed_mask(mask, image, extraction), narrowed(extraction, [feature]))
    areas = ready.inside.sum(axis=(1, 2))
    widest = np.flatnonzero(areas == areas.max())
    plane = int(widest[len(widest) // 2])
    centres = ready.inside & (np.arange(len(areas)) == plane)[:, None, None]
    found = dict(ready.values(centres, threads=1))
    if feature not in found:
        raise InputError(f"The scan is too thin for {feature}.")
    values = np.full(centres.shape[1:], np.nan, np.float32)
    values[centres[plane]] = found[feature]

    _, rows, columns = bounding_box(centres)
    first = ready.as_image(centres.view(np.uint8)).TransformIndexToPhysicalPoint(
        [int(columns.start), int(rows.start), plane]
    )
    *index, z = image.TransformPhysicalPointToContinuousIndex(first)
    pixel_mm, hu_pixel_mm = ready.region.spacing[:0:-1], np.array(image.GetSpacing()[:2])
    frame = np.array([index * hu_pixel_mm - pixel_mm / 2, pixel_mm])
    scan = sitk.GetArrayViewFromImage(image)
    hu = scan[np.clip(round(z), 0, len(scan) - 1)]
    grey = np.interp(hu, WINDOW_HU, (0, 255)).round().astype(np.uint8)
    width = 2 * extraction.parameters.voxelSetting.kernelRadius + 1
    hu_frame = np.array([-hu_pixel_mm / 2, hu_pixel_mm])
    return MapSlice(feature, values[rows, columns], frame, grey, hu_frame, width * pixel_mm.max())


def colour_limits(slices: Sequence[MapSlice]) -> tuple[float, float]:
    """The ends of a scale that covers each slice's own percentiles, whatever its size."""
    finite = [one.values[np.isfinite(one.values)] for one in slices]
    ends = [np.percentile(values, SCALE_PERCENTILES) for values in finite if values.size]
    low, high = (float(np.min(ends)), float(np.max(ends))) if ends else (0.0, 0.0)
    margin = 0.0 if high - low > 1e-6 * abs(high) else abs(high) / 10 or 1.0
    return low - margin, high + margin


def map_png(slices: Sequence[MapSlice], titles: Sequence[str] = ()) -> bytes:
    """The slices side by side at one magnification and on one colour scale, with its bar."""
    limits, top = colour_limits(slices), _TITLE if titles else 0
    field_mm = max(_size_mm(one).max() for one in slices) + 2 * _CONTEXT_MM
    figure = Image.new(
        "RGB", (len(slices) * (_PANEL + _GAP) + _BAR, top + _PANEL + _TITLE), "white"
    )
    draw, font = ImageDraw.Draw(figure), ImageFont.load_default(_TEXT)
    for k, one in enumerate(slices):
        left = k * (_PANEL + _GAP)
        figure.paste(_panel(one, field_mm, limits), (left, top))
        if titles:
            draw.text((left + _PANEL // 2, top // 2), titles[k], "black", font, "mm")
    draw.text((0, top + _PANEL + _TITLE // 2), slices[0].feature, "black", font, "lm")
    _colour_bar(figure, len(slices) * (_PANEL + _GAP) + _GAP, top + _TEXT, limits)
    png, palette = io.BytesIO(), Image.new("P", (1, 1))
    shades = np.linspace(0, 1, 128)
    palette.putpalette(
        np.vstack([np.outer(shades, [255] * 3), _colours(shades)]).astype(np.uint8).tobytes()
    )
    figure.quantize(palette=palette, dither=Image.Dither.NONE).save(png, "PNG", dpi=(300, 300))
    return png.getvalue()


def _size_mm(one: MapSlice) -> np.ndarray:
    return one.frame[1] * one.values.shape[::-1]


def _panel(one: MapSlice, field_mm: float, limits: tuple[float, float]) -> Image.Image:
    view_mm = one.frame[0] + _size_mm(one) / 2 + np.array([[-0.5], [0.5]]) * field_mm

    def magnified(plane: np.ndarray, frame: np.ndarray, how: Image.Resampling) -> Image.Image:
        view = ((view_mm - frame[0]) / frame[1]).ravel().tolist()
        picture = Image.fromarray(plane.round().astype(np.uint8))
        return picture.transform((_PANEL, _PANEL), Image.Transform.EXTENT, view, how)

    panel = magnified(one.grey, one.grey_frame, Image.Resampling.BILINEAR).convert("RGB")
    # Opaque, since a colour mixed with the CT's grey is no longer the colour on the bar.
    colours = _colours(np.interp(np.nan_to_num(one.values), limits, (0, 1)))
    shown = magnified(255 * np.isfinite(one.values), one.frame, Image.Resampling.NEAREST)
    panel.paste(magnified(colours, one.frame, Image.Resampling.NEAREST), mask=shown)

    draw, font = ImageDraw.Draw(panel), ImageFont.load_default(_TEXT)
    near, middle, far = _GAP, _PANEL // 2, _PANEL - _GAP
    bar_mm = 50 if field_mm > 200 else 10
    draw.rectangle((far - bar_mm * _PANEL / field_mm, far - 8, far, far), "white", "black")
    for text, place, anchor in (
        ("R", (near, middle), "lm"),
        ("L", (far, middle), "rm"),
        (f"{bar_mm} mm", (far, far - _GAP), "rs"),
    ):
        draw.text(place, text, "white", font, anchor, stroke_width=2, stroke_fill="black")
    return panel


def _colours(shares: np.ndarray) -> np.ndarray:
    steps = np.frombuffer(bytes.fromhex(_VIRIDIS), np.uint8).reshape(-1, 3)
    at = np.linspace(0, 1, len(steps))
    return np.stack([np.interp(shares, at, channel) for channel in steps.T], axis=-1)


def _colour_bar(figure: Image.Image, left: int, top: int, limits: tuple[float, float]) -> None:
    (low, high), height, width = limits, _PANEL - 2 * _TEXT, 40
    shares = np.linspace(1, 0, height)[:, None].repeat(width, axis=1)
    figure.paste(Image.fromarray(_colours(shares).round().astype(np.uint8)), (left, top))
    draw, font = ImageDraw.Draw(figure), ImageFont.load_default(_TEXT)
    for value, label in _ticks(low, high):
        y = top + (high - value) / (high - low) * (height - 1)
        draw.line((left + width, y, left + width + 10, y), "black", 2)
        draw.text((left + width + 18, y), label, "black", font, "lm")


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Three to seven round values between the limits, with the digits that tell them apart."""
    power = 10.0 ** np.floor(np.log10((high - low) / 3))
    step = power * max(k for k in (1, 2, 5) if k * power <= (high - low) / 3 * (1 + 1e-9))
    values = np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
    return [(value, f"{value:,.0f}" if 1 <= step < 1e7 else f"{value:.7g}") for value in values]
