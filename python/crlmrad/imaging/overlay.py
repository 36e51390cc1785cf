"""A picture of the two regions on the CT, in three planes through the largest lesion."""

import io

import numpy as np
import SimpleITK as sitk
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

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
_GAP, _LEGEND, _TEXT = 8, 64, 30


def overlay_png(regions: Regions) -> bytes:
    """Axial, coronal and sagittal views at one scale, as radiologists read them; 7 in wide."""
    grid, hu = Grid.of(regions.image), sitk.GetArrayViewFromImage(regions.image)
    lmax = Mask.cropped(sitk.GetArrayViewFromImage(regions.lmax))
    layers = [(regions.background, BACKGROUND_COLOUR), (regions.lmax, LMAX_COLOUR)]
    masks = [(sitk.GetArrayViewFromImage(mask), c) for mask, c in layers if mask is not None]
    both = union([Mask.cropped(voxels) for voxels, _ in masks])
    extent_mm = ((both.stop - both.start) * grid.spacing_mm).max() + 2 * CONTEXT_MM
    field_mm = min(extent_mm, max(grid.spacing_mm * grid.shape))
    offsets_mm = np.linspace(-field_mm / 2, field_mm / 2, PANEL_PIXELS)
    along = (both.start + both.stop - 1)[:, None] / 2 + offsets_mm / grid.spacing_mm[:, None]
    along[0] = along[0, ::-1]  # The head is at the top.

    figure = Image.new("RGB", (3 * PANEL_PIXELS + 2 * _GAP, PANEL_PIXELS + _LEGEND), "white")
    for axis, index in enumerate(_central_voxel(lmax)):
        cut = (slice(None),) * axis + (index,)
        at = np.meshgrid(*np.delete(along, axis, axis=0), indexing="ij")
        panel = _panel(hu[cut], [(voxels[cut], colour) for voxels, colour in masks], at)
        _annotate(panel, *_PLANES[axis], PANEL_PIXELS / field_mm)
        figure.paste(panel, (axis * (PANEL_PIXELS + _GAP), 0))
    _legend(figure, regions)
    png = io.BytesIO()
    figure.save(png, "PNG", dpi=(300, 300), compress_level=3)
    return png.getvalue()


def _central_voxel(mask: Mask) -> np.ndarray:
    """The voxel nearest the centroid, which itself can lie outside a curved lesion."""
    voxels = np.argwhere(mask.voxels)
    return mask.start + voxels[np.square(voxels - voxels.mean(axis=0)).sum(axis=1).argmin()]


def _panel(
    hu: np.ndarray, masks: list[tuple[np.ndarray, tuple[int, int, int]]], at: tuple[np.ndarray, ...]
) -> Image.Image:
    grey = np.interp(hu, WINDOW_HU, (0, 255))
    sampled = ndimage.map_coordinates(grey, at, order=1, mode="grid-constant")
    pixels = np.repeat(sampled[..., None], 3, axis=2)
    for mask, colour in masks:
        # Voxels are drawn as they are, steps and all: the picture is there to be checked.
        inside = ndimage.map_coordinates(mask, at, order=0, mode="grid-constant") > 0
        pixels[inside] = 0.85 * pixels[inside] + 0.15 * np.array(colour)
        pixels[inside & ~ndimage.minimum_filter(inside, size=5)] = colour
    return Image.fromarray(pixels.round().astype(np.uint8))


def _annotate(panel: Image.Image, title: str, sides: str, pixels_per_mm: float) -> None:
    draw, font = ImageDraw.Draw(panel), ImageFont.load_default(_TEXT)
    near, middle, far = 16, PANEL_PIXELS // 2, PANEL_PIXELS - 16
    bar_mm = 50 if 50 * pixels_per_mm < middle / 2 else 10
    draw.rectangle((far - bar_mm * pixels_per_mm, far - 8, far, far), "white", "black")
    for text, place, anchor in (
        (title, (near, near), "lt"),
        (sides[0], (near, middle), "lm"),
        (sides[1], (far, middle), "rm"),
        (f"{bar_mm} mm", (far, far - 16), "rs"),
    ):
        draw.text(place, text, "white", font, anchor, stroke_width=2, stroke_fill="black")


def _legend(figure: Image.Image, regions: Regions) -> None:
    draw, font = ImageDraw.Draw(figure), ImageFont.load_default(_TEXT)
    middle = PANEL_PIXELS + _LEGEND // 2
    for left, colour, text in (
        (0, LMAX_COLOUR, f"L-MAX, largest lesion: {regions.lmax_ml:,.1f} ml"),
        (1, BACKGROUND_COLOUR, f"L-BKG, liver background: {regions.background_ml:,.1f} ml"),
    ):
        x = left * (PANEL_PIXELS + _GAP) + 16
        draw.rectangle((x, middle - 13, x + 26, middle + 13), colour)
        draw.text((x + 40, middle), text, "black", font, "lm")
    window = f"Window {WINDOW_HU[0]} to {WINDOW_HU[1]} HU"
    draw.text((figure.width - 16, middle), window, "black", font, "rm")
