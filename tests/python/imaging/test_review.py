"""The overlay, the gallery, and what must never appear in either."""

import io
import json
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from PIL import Image
from scipy import ndimage

from crlmrad import read_image
from crlmrad.errors import Problem
from crlmrad.imaging.cases import find_cases, list_structures
from crlmrad.imaging.overlay import BACKGROUND_COLOUR, LMAX_COLOUR, PANEL_PIXELS, overlay_png
from crlmrad.imaging.regions import load_regions
from crlmrad.report.gallery import gallery_html
from crlmrad.study.structures import Structures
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
    png = overlay_png(replace(regions, background=None, background_ml=0))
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
    overlays = dict.fromkeys((("a", patient) for patient in table["patient"]), overlay_png(regions))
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


def test_nothing_identifying_is_reported(tmp_path, capfd):
    masks = TRUTH.masks | {"Tumor SYNTHETICA_19510203": ph.like(TRUTH.ct, TRUTH["Liver"] & False)}
    for patient in ("good", "gap", "two", "unnamed", "cut", "unlinked"):
        slices = ph.ct_slices(TRUTH.ct, PatientID=patient, SeriesDescription="Exemplum portal")
        files = [ph.seg(masks, slices, SeriesDescription="Exemplum"), *slices]
        if patient == "gap":
            del files[5]
        if patient == "two":
            files.append(ph.rtstruct(masks, slices))
        if patient in ("unnamed", "unlinked"):
            files[0] = ph.seg(masks, ph.ct_slices(TRUTH.ct, PatientID=patient))
            files[0].SegmentSequence[0].SegmentLabel = "Liver" + "s" * (patient == "unnamed")
        folder = tmp_path / f"Synthetica_Exemplum_{patient}"
        for number, path in enumerate(ph.save(folder, *files)):
            if patient == "cut" and number == 3:
                path.write_bytes(path.read_bytes()[:-2000])
            path.rename(folder / (f"Exemplum{number}.dcm" if number else "19510203.dcm"))
    cases, problems = find_cases(tmp_path, Structures())
    assert {problem.patient for problem in problems} == {"gap", "two", "unnamed", "unlinked"}
    said = [*problems, list_structures(tmp_path)]
    for case in cases:
        said += [json.dumps(case.recipe), case.acquisition]
        try:
            regions = load_regions(case)
            said += [regions.warnings, regions.image]
        except ValueError as error:
            said.append(error)
    text = " ".join(map(str, [*said, *capfd.readouterr()])).lower()
    assert "damaged" in text
    assert "'tumor *_*' is empty" in text
    for secret in ("synthetica", "exemplum", "19510203", "acc998877", "1.2.3.4", "1.2.826"):
        assert secret not in text


def test_names_and_dates_in_listed_paths_are_hidden(tmp_path):
    name = "SYNTHETICA^Exemplum_19510203_03.02.1951_Liver"
    masks = TRUTH.masks | {name: TRUTH.masks["Liver"][::2]}
    table = ph.write_table(tmp_path / "synthetica", TRUTH.ct, masks, liver=name)
    assert ph.refusal_of(table).startswith("P1, *^*_*_*_Liver.nrrd: The mask's voxels")
    (table.parent / f"{name}.nrrd").unlink()
    assert ph.refusal_of(table).startswith("P1, *^*_*_*_Liver.nrrd: No mask file")


def test_fields_that_a_converter_copied_are_dropped(tmp_path):
    ct = sitk.Image(TRUTH.ct)
    ct.SetMetaData("0010|0010", "Synthetica^Exemplum")
    sitk.WriteImage(ct, tmp_path / "ct.nrrd")
    assert read_image(tmp_path / "ct.nrrd").GetMetaDataKeys() == ()
