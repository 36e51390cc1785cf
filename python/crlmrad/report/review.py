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
        (cohort, patient): png
        for cohort, each in extracted.items()
        for patient, png in each.overlays.items()
    }
    page = gallery_html(regions_table(extracted), overlays, problems, synthetic)
    (folder / "review.html").write_text(page, encoding="utf-8")


def write_example(
    cohort: str, extracted: Extracted, patients: pd.Index, folder: Path
) -> dict[str, str]:
    """Write the overlay of a typical patient: the median lesion among those with no warning."""
    regions = extracted.regions.loc[patients]
    clean = regions[regions["warnings"] == ""]
    volumes = (regions if clean.empty else clean)["lmax_ml"].sort_values(kind="stable")
    file = f"overlays/{cohort}.png"
    (folder / "overlays").mkdir(exist_ok=True)
    (folder / file).write_bytes(extracted.overlays[volumes.index[len(volumes) // 2]])
    return {"cohort": cohort, "file": file}
