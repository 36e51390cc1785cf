"""A picture of the measured regions on the CT, in three planes through the largest lesion."""

import io
import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk
from PIL import Image, ImageDraw, ImageFont

from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.regions import Regions

Colour = tuple[int, int, int]

PANEL_PIXELS = 700
WINDOW_HU = (-125, 275)
LUNG_WINDOW_HU = (-1000, 400)
CONTEXT_MM = 30
# Okabe and Ito's colours, which stay apart in every form of colour blindness.
LMAX_COLOUR = (230, 159, 0)
BACKGROUND_COLOUR = (86, 180, 233)
LESIONS_COLOUR = (240, 228, 66)
RIM_COLOUR = (0, 158, 115)
LIVER_COLOUR = (204, 121, 167)
OWN_COLOURS = ((0, 114, 178), (213, 94, 0), (190, 190, 190))
# Title, then the side of the patient at the left and right, for each axis of an LPS array.
_PLANES = (("Axial", "RL"), ("Coronal", "RL"), ("Sagittal", "AP"))
_GAP, _LEGEND_ROW, _TEXT, _LINE = 8, 52, 30, 3
_TINT = 0.15
_AIR_HU = -400
_JPEG_SCALE = 2 / 3


@dataclass(frozen=True)
class _Layer:
    mask: Mask
    colour: Colour
    legend: str
    tint: float = _TINT


def overlay_png(regions: Regions, shown: Collection[str] = ("lmax", "background")) -> bytes:
    """The picture for a manuscript, 7 in wide."""
    png = io.BytesIO()
    _overlay(regions, shown, PANEL_PIXELS).save(png, "PNG", dpi=(300, 300))
    return png.getvalue()


def overlay_jpeg(regions: Regions, shown: Collection[str] = ("lmax", "background")) -> bytes:
    """The picture for a page, at a tenth of the PNG's size: a cache holds hundreds of them."""
    jpeg, picture = io.BytesIO(), _overlay(regions, shown, round(PANEL_PIXELS * _JPEG_SCALE))
    picture.save(jpeg, "JPEG", quality=80, subsampling=0)
    return jpeg.getvalue()


def _layers(regions: Regions, shown: Collection[str]) -> Iterator[_Layer]:
    """In the legend's order. The smaller lesions are always drawn, since they are counted."""

    def layer(mask: Mask, colour: Colour, name: str, tint: float = _TINT) -> _Layer:
        return _Layer(mask, colour, f"{name}: {regions.volume_ml(mask):,.1f} ml", tint)

    masks = {name: mask for name, mask in regions.masks.items() if name in shown and mask.count}
    masks.pop("lmax", None)
    yield layer(regions.masks["lmax"], LMAX_COLOUR, "L-MAX, largest lesion")
    if smaller := regions.lesions[1:]:
        name = f"{len(smaller)} other lesion{'s' * (len(smaller) > 1)}"
        yield layer(union(smaller), LESIONS_COLOUR, name)
    if "rim" in masks:
        yield layer(masks.pop("rim"), RIM_COLOUR, "Rim")
    if "background" in masks:
        yield layer(masks.pop("background"), BACKGROUND_COLOUR, "L-BKG, liver background")
    for (name, mask), colour in zip(masks.items(), itertools.cycle(OWN_COLOURS)):
        yield layer(mask, colour, name, tint=0)
    if regions.liver is not None and regions.liver_drawn_by != "hand":
        yield layer(regions.liver, LIVER_COLOUR, f"Liver, {regions.liver_drawn_by}", tint=0)


def _overlay(regions: Regions, shown: Collection[str], size: int) -> Image.Image:
    """Axial, coronal and sagittal views of `size` pixels at one scale, as radiologists read."""
    grid, hu = regions.grid, sitk.GetArrayViewFromImage(regions.image)
    layers, scale = list(_layers(regions, shown)), size / PANEL_PIXELS
    first = np.min([layer.mask.start for layer in layers], axis=0)
    last = np.max([layer.mask.stop for layer in layers], axis=0)
    extent_mm = ((last - first) * grid.spacing_mm).max() + 2 * CONTEXT_MM
    field_mm = min(extent_mm, max(grid.spacing_mm * grid.shape))
    # The view's first and last edge along each axis, where voxel i spans i to i + 1.
    edges = (first + last) / 2 + np.outer([-0.5, 0.5], field_mm / grid.spacing_mm)
    edges[:, 0] = edges[::-1, 0].copy()  # The head is at the top.

    window, gap = _window(regions), round(_GAP * scale)
    legend = _legend(layers, window, size + gap, scale)
    figure = Image.new("RGB", (3 * size + 2 * gap, size + legend.height), "white")
    figure.paste(legend, (0, size))
    for axis, index in enumerate(_central_voxel(regions.masks["lmax"])):
        start = index * (np.arange(3) == axis)
        stop = np.where(np.arange(3) == axis, index + 1, grid.shape)
        view = np.delete(edges, axis, axis=1)[:, ::-1].ravel().tolist()
        grey = np.interp(hu[(slice(None),) * axis + (index,)], window, (0, 255)).round()
        panel = _magnified(grey, view, size, Image.Resampling.BILINEAR).convert("RGB")
        for layer in reversed(layers):
            # Voxels are drawn as they are, steps and all: the picture is there to be checked.
            cut = layer.mask.within(start, stop).squeeze(axis)
            inside = np.array(_magnified(cut, view, size, Image.Resampling.NEAREST)) > 0
            panel.paste(layer.colour, mask=_opacity(inside, layer.tint, round(_LINE * scale)))
        _annotate(panel, *_PLANES[axis], size / field_mm, scale)
        figure.paste(panel, (axis * (size + gap), 0))
    return figure


def _window(regions: Regions) -> tuple[int, int]:
    """For soft tissue, unless there is no liver and the lesion lies in lung, which it blackens."""
    if regions.liver is not None:
        return WINDOW_HU
    lmax = regions.masks["lmax"]
    around = sitk.GetArrayViewFromImage(regions.image)[lmax.box][~lmax.voxels]
    return LUNG_WINDOW_HU if 3 * np.count_nonzero(around < _AIR_HU) > around.size else WINDOW_HU


def _central_voxel(mask: Mask) -> np.ndarray:
    """The voxel nearest the centroid, which itself can lie outside a curved lesion."""
    voxels = np.argwhere(mask.voxels)
    return mask.start + voxels[np.square(voxels - voxels.mean(axis=0)).sum(axis=1).argmin()]


def _magnified(
    plane: np.ndarray, view: list[float], size: int, resample: Image.Resampling
) -> Image.Image:
    picture = Image.fromarray(plane.astype(np.uint8))
    return picture.transform((size, size), Image.Transform.EXTENT, view, resample)


def _opacity(inside: np.ndarray, tint: float, line: int) -> Image.Image:
    """A tint for what is `inside`, and an outline just within its border."""
    core = inside.copy()
    for axis, step in itertools.product((0, 1), (-line, line)):
        core &= np.roll(inside, step, axis)
    return Image.fromarray(inside * np.uint8(255) - core * np.uint8(255 * (1 - tint)))


def _annotate(
    panel: Image.Image, title: str, sides: str, pixels_per_mm: float, scale: float
) -> None:
    draw, font = ImageDraw.Draw(panel), ImageFont.load_default(_TEXT * scale)
    near, middle = 16 * scale, panel.width / 2
    far = panel.width - near
    bar_mm = 50 if 50 * pixels_per_mm < middle / 2 else 10
    draw.rectangle((far - bar_mm * pixels_per_mm, far - near / 2, far, far), "white", "black")
    for text, place, anchor in (
        (title, (near, near), "lt"),
        (sides[0], (near, middle), "lm"),
        (sides[1], (far, middle), "rm"),
        (f"{bar_mm} mm", (far, far - near), "rs"),
    ):
        draw.text(place, text, "white", font, anchor, stroke_width=2, stroke_fill="black")


def _legend(layers: list[_Layer], window: tuple[int, int], pitch: int, scale: float) -> Image.Image:
    """An entry under each panel, in as many rows as it takes; the window comes last."""
    height = round(_LEGEND_ROW * scale)
    legend = Image.new("RGB", (3 * pitch, (len(layers) // 3 + 1) * height), "white")
    draw, font = ImageDraw.Draw(legend), ImageFont.load_default(_TEXT * scale)
    half = 13 * scale
    for place, layer in enumerate(layers):
        x, y = place % 3 * pitch + half, (place // 3 + 0.5) * height
        draw.rectangle((x, y - half, x + 2 * half, y + half), layer.colour)
        draw.text((x + 3 * half, y), layer.legend, "black", font, "lm")
    corner = (legend.width - 2 * half, legend.height - height / 2)
    draw.text(corner, f"Window {window[0]} to {window[1]} HU", "black", font, "rm")
    return legend
