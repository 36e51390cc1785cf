"""The pictures by which a reader judges the regions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from crlmrad.errors import Problem
from crlmrad.extraction.patients import Extracted
from crlmrad.report.gallery import gallery_html


def regions_table(extracted: Mapping[str, Extracted]) -> pd.DataFrame:
    """`regions.csv`, from each cohort's extraction."""
    frames = {cohort: each.regions for cohort, each in extracted.items()}
    return pd.concat(frames, names=["cohort", "patient"]).reset_index()


def write_review(
    extracted: Mapping[str, Extracted], problems: Sequence[Problem], folder: Path, synthetic: bool
) -> None:
    """Write `review.html`, with every patient's regions over the CT."""
    overlays = {
        (cohort, patient): jpeg
        for cohort, each in extracted.items()
        for patient, jpeg in each.overlays.items()
    }
    page = gallery_html(regions_table(extracted), overlays, problems, synthetic)
    (folder / "review.html").write_text(page, encoding="utf-8")


def typical_patient(regions: pd.DataFrame) -> str:
    """The patient whose lesion is the median, among those with no warning."""
    clean = regions[regions["warnings"] == ""]
    volumes = (regions if clean.empty else clean)["lmax_ml"].sort_values(kind="stable")
    return str(volumes.index[len(volumes) // 2])
