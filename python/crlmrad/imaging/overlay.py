"""A picture of the two regions on the CT, in three planes through the largest lesion."""

import io
import itertools

import numpy as np
import SimpleITK as sitk
from PIL import Image, ImageDraw, ImageFont

from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.regions import Regions

PANEL_PIXELS = 700
WINDOW_HU = (-125, 275)
CONTEXT_MM = 30
# Okabe and Ito's orange and sky blue, which stay apart in every form of colour blindness.
LMAX_COLOUR = (230, 159, 0)
BACKGROUND_COLOUR = (86, 180, 233)
# Title, then the side of the patient at the left and right, for each axis of an LPS array.
_PLANES = (("Axial", "RL"), ("Coronal", "RL"), ("Sagittal", "AP"))
_GAP, _LEGEND, _TEXT, _LINE = 8, 64, 30, 3
# A palette makes the PNG several times cheaper than RGB. It holds the greys, the same greys tinted
# for each layer, and then each layer's solid colour.
_SHADES, _BACKGROUND, _LMAX = 84, 1, 2
_BLACK, _WHITE, _SOLID = 0, _SHADES - 1, 3 * _SHADES - 1


def overlay_png(regions: Regions) -> bytes:
    """Axial, coronal and sagittal views at one scale, as radiologists read them; 7 in wide."""
    grid, hu = Grid.of(regions.image), sitk.GetArrayViewFromImage(regions.image)
    images = {_BACKGROUND: regions.background, _LMAX: regions.lmax}
    masks = {
        layer: Mask.cropped(sitk.GetArrayViewFromImage(image))
        for layer, image in images.items()
        if image is not None
    }
    both = union(list(masks.values()))
    extent_mm = ((both.stop - both.start) * grid.spacing_mm).max() + 2 * CONTEXT_MM
    field_mm = min(extent_mm, max(grid.spacing_mm * grid.shape))
    # The view's first and last edge along each axis, where voxel i spans i to i + 1.
    edges = (both.start + both.stop) / 2 + np.outer([-0.5, 0.5], field_mm / grid.spacing_mm)
    edges[:, 0] = edges[::-1, 0].copy()  # The head is at the top.

    figure = Image.new("L", (3 * PANEL_PIXELS + 2 * _GAP, PANEL_PIXELS + _LEGEND), _WHITE)
    for axis, index in enumerate(_central_voxel(masks[_LMAX])):
        start = index * (np.arange(3) == axis)
        stop = np.where(np.arange(3) == axis, index + 1, grid.shape)
        view = np.delete(edges, axis, axis=1)[:, ::-1].ravel().tolist()
        grey = np.interp(hu[(slice(None),) * axis + (index,)], WINDOW_HU, (0, _WHITE)).round()
        panel = _magnified(grey, view, Image.Resampling.BILINEAR)
        _annotate(panel, *_PLANES[axis], PANEL_PIXELS / field_mm)
        pixels = np.array(panel)
        for layer, mask in masks.items():
            # Voxels are drawn as they are, steps and all: the picture is there to be checked.
            cut = mask.within(start, stop).squeeze(axis)
            _paint(pixels, np.array(_magnified(cut, view, Image.Resampling.NEAREST)) > 0, layer)
        figure.paste(Image.fromarray(pixels), (axis * (PANEL_PIXELS + _GAP), 0))
    _legend(figure, regions)
    figure.putpalette(_palette())
    png = io.BytesIO()
    figure.save(png, "PNG", dpi=(300, 300), compress_level=1)
    return png.getvalue()


def _central_voxel(mask: Mask) -> np.ndarray:
    """The voxel nearest the centroid, which itself can lie outside a curved lesion."""
    voxels = np.argwhere(mask.voxels)
    return mask.start + voxels[np.square(voxels - voxels.mean(axis=0)).sum(axis=1).argmin()]


def _magnified(plane: np.ndarray, view: list[float], resample: Image.Resampling) -> Image.Image:
    picture, size = Image.fromarray(plane.astype(np.uint8)), (PANEL_PIXELS, PANEL_PIXELS)
    return picture.transform(size, Image.Transform.EXTENT, view, resample)


def _paint(pixels: np.ndarray, inside: np.ndarray, layer: int) -> None:
    """Tint what is `inside`, and outline it just within its border."""
    np.add(pixels, layer * _SHADES, out=pixels, where=inside)
    core = inside.copy()
    for axis, step in itertools.product((0, 1), (-_LINE, _LINE)):
        core &= np.roll(inside, step, axis)
    pixels[inside & ~core] = _SOLID + layer


def _palette() -> bytes:
    greys = np.linspace((0, 0, 0), (255, 255, 255), _SHADES)
    colours = np.array([BACKGROUND_COLOUR, LMAX_COLOUR])
    tinted = [0.85 * greys + 0.15 * colour for colour in colours]
    return np.vstack([greys, *tinted, colours]).round().astype(np.uint8).tobytes()


def _annotate(panel: Image.Image, title: str, sides: str, pixels_per_mm: float) -> None:
    draw, font = ImageDraw.Draw(panel), ImageFont.load_default(_TEXT)
    near, middle, far = 16, PANEL_PIXELS // 2, PANEL_PIXELS - 16
    bar_mm = 50 if 50 * pixels_per_mm < middle / 2 else 10
    draw.rectangle((far - bar_mm * pixels_per_mm, far - 8, far, far), _WHITE, _BLACK)
    for text, place, anchor in (
        (title, (near, near), "lt"),
        (sides[0], (near, middle), "lm"),
        (sides[1], (far, middle), "rm"),
        (f"{bar_mm} mm", (far, far - 16), "rs"),
    ):
        draw.text(place, text, _WHITE, font, anchor, stroke_width=2, stroke_fill=_BLACK)


def _legend(figure: Image.Image, regions: Regions) -> None:
    draw, font = ImageDraw.Draw(figure), ImageFont.load_default(_TEXT)
    middle = PANEL_PIXELS + _LEGEND // 2
    for left, colour, text in (
        (0, _SOLID + _LMAX, f"L-MAX, largest lesion: {regions.lmax_ml:,.1f} ml"),
        (1, _SOLID + _BACKGROUND, f"L-BKG, liver background: {regions.background_ml:,.1f} ml"),
    ):
        x = left * (PANEL_PIXELS + _GAP) + 16
        draw.rectangle((x, middle - 13, x + 26, middle + 13), colour)
        draw.text((x + 40, middle), text, _BLACK, font, "lm")
    window = f"Window {WINDOW_HU[0]} to {WINDOW_HU[1]} HU"
    draw.text((figure.width - 16, middle), window, _BLACK, font, "rm")
