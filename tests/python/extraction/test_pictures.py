"""The overlay and the gallery."""

import io
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage

from crlmrad.errors import Problem
from crlmrad.imaging import overlay
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.overlay import (
    BACKGROUND_COLOUR,
    LMAX_COLOUR,
    PANEL_PIXELS,
    overlay_jpeg,
    overlay_png,
)
from crlmrad.imaging.regions import Regions
from crlmrad.report.gallery import gallery_html
from extraction.disease import disease
from imaging import phantoms as ph

TRUTH = ph.phantom()


@pytest.fixture(scope="module")
def regions(tmp_path_factory):
    return ph.regions_of(ph.write_table(tmp_path_factory.mktemp("p"), TRUTH.ct, TRUTH.masks))


def panels(png):
    return np.array(Image.open(io.BytesIO(png)).convert("RGB"))[:PANEL_PIXELS]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_overlay_shows_the_lesion_on_the_right_sides(regions):
    """The phantom's lesion is right, posterior and superior; its extents are in proportion."""
    pixels = panels(overlay_png(regions))
    extent_mm = (np.ptp(np.argwhere(TRUTH["Tumor_2"]), axis=0) + 1) * (2.5, 1.25, 1.5)
    for axis, (panel, down_and_right) in enumerate(
        zip(np.array_split(pixels, 3, axis=1), [(1, -1), (-1, -1), (-1, 1)], strict=True)
    ):
        lesion, liver = (np.argwhere((panel == c).all(2)) for c in (LMAX_COLOUR, BACKGROUND_COLOUR))
        assert tuple(np.sign(lesion.mean(0) - liver.mean(0))) == down_and_right
        height, width = np.delete(extent_mm, axis)
        assert np.divide(*np.ptp(lesion, axis=0)) == pytest.approx(height / width, rel=0.15)


def test_the_outline_lies_on_the_lesion_in_the_picture(regions):
    """With a black lesion in a white CT, the outline bounds the dark pixels of every panel."""
    ct = ph.like(TRUTH.ct, np.where(TRUTH["Tumor_2"], -1000, 1000).astype(np.int16))
    for panel in np.array_split(panels(overlay_png(replace(regions, image=ct))), 3, axis=1):
        outline = (panel == LMAX_COLOUR).all(2)
        inside = ndimage.binary_fill_holes(outline)
        just_outside = ndimage.binary_dilation(inside, iterations=2) & ~inside
        assert np.median(panel[inside & ~outline]) < 40
        assert panel[just_outside].mean(axis=1).min() > 50


def test_the_overlay_needs_no_background(regions):
    png = overlay_png(replace(regions, masks=regions.masks | {"background": Mask.empty()}))
    pixels = panels(png)
    assert [(pixels == c).all(2).any() for c in (LMAX_COLOUR, BACKGROUND_COLOUR)] == [True, False]


def test_the_gallery_puts_doubtful_patients_first_and_keeps_text_as_text(regions):
    markup = '"><script>{{ 7*7 }}</script>'
    table = pd.DataFrame(
        {
            "cohort": "a",
            "patient": ["fine", markup, "worst"],
            "lmax_ml": [1234.56, 2, 3],
            "kvp": np.nan,
            "kernel": markup,
            "warnings": ["", "Tiny.", "Flat. Far."],
        }
    )
    problems = [
        Problem(cohort="a", patient="worst", severity="warning", problem="Flat."),
        Problem(cohort="b", patient="fine", severity="excluded", problem=markup, remedy="Redo."),
    ]
    overlays = dict.fromkeys(
        (("a", patient) for patient in table["patient"]), overlay_jpeg(regions)
    )
    page = Page(gallery_html(table, overlays, problems, synthetic=True))
    places = [page.text.index(text) for text in ("worst", "Tiny.", "Redo.", "1,234.6 ml")]
    assert places == sorted(places)
    assert page.text.count(markup) == 5
    assert page.text.count("Flat.") == 1
    assert "Synthetic data" in page.text
    assert "nan" not in page.text
    assert "script" not in dict(page.tags)
    assert [a["src"][:15] for _, a in page.tags if "src" in a] == ["data:image/jpeg"] * 3
    assert all(a["href"].startswith("#") for _, a in page.tags if "href" in a)


def test_the_overlay_draws_the_measured_regions_and_an_automatic_liver():
    truth = disease(lesions=[((24, 24, 20), 8), ((24, 36, 42), 5)])
    lesions = [Mask.cropped(one) for one in truth.lesions]
    masks = {"lmax": lesions[0]} | {
        name: Mask.cropped(getattr(truth, name)) for name in ("background", "rim", "remnant")
    }
    liver = Mask.cropped(truth.liver)
    regions = Regions(truth.image(truth.hu), lesions, masks, liver, "hand", Mask.empty(), ())
    colours = {
        "lesions": overlay.LESIONS_COLOUR,
        "background": BACKGROUND_COLOUR,
        "rim": overlay.RIM_COLOUR,
        "remnant": overlay.OWN_COLOURS[0],
        "liver": overlay.LIVER_COLOUR,
    }

    def drawn(regions, shown):
        pixels = panels(overlay_png(regions, shown))
        return {name for name, colour in colours.items() if (pixels == colour).all(2).any()}

    assert drawn(regions, ["lmax", "rim"]) == {"lesions", "rim"}
    assert drawn(replace(regions, liver_drawn_by="automatic"), masks) == set(colours)
