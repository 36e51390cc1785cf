"""A one-page explanation of each new patient's risk."""

import base64
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from urllib.parse import quote

import jinja2
import numpy as np
import pandas as pd

from crlmrad.prediction.frozen import FrozenModel, raw_values
from crlmrad.prediction.new_patients import NewPatients
from crlmrad.results.csv_files import write_csv

_NAMED = 12


@dataclass(frozen=True)
class _Bar:
    """One step of the waterfall. `left` and `width` are percentages of its axis."""

    name: str
    value: float | None
    change: float
    left: float
    width: float


def write_patient_pages(
    frozen: FrozenModel, patients: NewPatients, risks: pd.DataFrame, folder: Path
) -> None:
    """Write `patient-<id>.html` for each patient, and `shap.csv` with the bars of every page."""
    shap, base = frozen.explain(patients.inputs)
    raw = raw_values(frozen.model, patients.inputs)
    source = resources.files(__package__).joinpath("patient.html.jinja").read_text("utf-8")
    page = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(source)
    folder.mkdir()
    rows = []
    for patient in risks.index:
        bars, axis = _waterfall(shap.loc[patient], raw.loc[patient], base)
        rows += [(patient, bar.name, bar.value, bar.change, base) for bar in bars]
        html = page.render(
            about=frozen.description,
            patient=patient,
            verdict=risks.loc[patient],
            base=base,
            bars=bars,
            axis=axis,
            overlay=base64.b64encode(patients.overlays.get(str(patient), b"")).decode(),
            doubts=[one.problem for one in patients.problems if one.patient == patient],
        )
        (folder / f"patient-{quote(str(patient), safe='')}.html").write_text(html, encoding="utf-8")
    columns = ["patient", "feature", "value", "shap", "base"]
    write_csv(pd.DataFrame(rows, columns=columns), folder / "shap.csv")


def _waterfall(
    shap: pd.Series, raw: pd.Series, base: float
) -> tuple[list[_Bar], tuple[float, ...]]:
    """Steps from the base risk to the patient's, largest first, and the ends of their axis."""
    order = np.argsort(-shap.abs().to_numpy(), kind="stable")
    named, rest = order[:_NAMED], order[_NAMED:]
    steps = [(str(shap.index[at]), raw.iloc[at], shap.iloc[at]) for at in named]
    if len(rest):
        steps.append((f"{len(rest)} other features", None, shap.iloc[rest].sum()))
    edges = base + np.cumsum([0, *(change for _, _, change in steps)])
    low, high = np.floor(edges.min() * 20) / 20, np.floor(edges.max() * 20 + 1) / 20
    scale = 100 / (high - low)
    bars = [
        _Bar(name, value, change, (min(start, start + change) - low) * scale, abs(change) * scale)
        for (name, value, change), start in zip(steps, edges, strict=False)
    ]
    return bars, (low, high)
