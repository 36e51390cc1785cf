"""A one-page explanation of each new patient's risk."""

import base64
from dataclasses import dataclass
from importlib import resources
from itertools import compress
from pathlib import Path
from urllib.parse import quote

import jinja2
import numpy as np
import pandas as pd

from crlmrad.extraction.leading_maps import case_slices, leading_mappable, mapped_region
from crlmrad.features.maps.picture import MapSlice, map_png
from crlmrad.features.settings import Extraction
from crlmrad.models.risk_model import is_feature_set
from crlmrad.prediction import wording
from crlmrad.prediction.frozen import FrozenModel, raw_values
from crlmrad.prediction.new_patients import NewPatients
from crlmrad.prediction.waterfall import Step, Waterfall
from crlmrad.results.csv_files import write_csv
from crlmrad.tasks.runner import Runner

# Few training patients are followed for longer, so a curve would say little there.
_CURVE_MONTHS = 60


@dataclass(frozen=True)
class _Maps:
    feature: str
    place: str
    slices: dict[str, MapSlice]


def write_patient_pages(
    frozen: FrozenModel, patients: NewPatients, risks: pd.DataFrame, folder: Path, runner: Runner
) -> None:
    """Write `patient-<id>.html` for each patient, and `shap.csv` with the bars of every page."""
    shap, base = frozen.explain(patients.inputs)
    values, raw = shap.to_numpy(), raw_values(frozen.model, patients.inputs).to_numpy()
    waterfall, maps = Waterfall(frozen, base), _maps(frozen, patients, values, runner)
    source = resources.files(__package__).joinpath("patient.html.jinja").read_text("utf-8")
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters |= {"percent": _percent, "base64": lambda data: base64.b64encode(data).decode()}
    page = pages.from_string(
        source,
        {
            "about": frozen.description,
            "wording": wording,
            "waterfall": waterfall,
            "average": _curve(frozen, waterfall.risk(base)),
            "maps": maps,
            "map_png": map_png,
        },
    )
    folder.mkdir()
    rows = []
    for at, patient in enumerate(shap.index):
        steps, verdict = waterfall.steps(values[at], raw[at]), risks.loc[patient]
        rows += [(patient, one.feature, one.value, one.shap, base, one.risk) for one in steps]
        html = page.render(
            patient=patient,
            verdict=verdict,
            curve=_curve(frozen, verdict["risk"]),
            bars=_bars(steps),
            overlay=patients.overlays.get(str(patient)),
            doubts=[one.problem for one in patients.problems if one.patient == patient],
        )
        (folder / f"patient-{quote(str(patient), safe='')}.html").write_text(html, encoding="utf-8")
    table = pd.DataFrame(rows, columns=["patient", "feature", "value", "shap", "base", "risk"])
    write_csv(table.assign(scale=waterfall.scale.name), folder / "shap.csv")


def _maps(
    frozen: FrozenModel, patients: NewPatients, shap: np.ndarray, runner: Runner
) -> _Maps | None:
    """Maps of the study's leading feature. Version 1 does not record it, so these patients rank."""
    about, features = frozen.description, frozen.model.features
    if not patients.features.cases or about.extraction is None:
        return None
    here = [features[at] for at in np.argsort(-np.abs(shap).mean(axis=0), kind="stable")]
    # A combined model may have given its score no weight, and then no feature leads.
    read = {one for one in compress(features, np.abs(shap).sum(axis=0)) if is_feature_set(one[0])}
    extraction = Extraction.from_dict(about.extraction)
    leading = leading_mappable((one for one in [*about.leading, *here] if one in read), extraction)
    if leading is None:
        return None
    source, feature = leading
    slices = case_slices(patients.features.cases, source, feature, extraction, runner)
    return _Maps(feature, wording.place_name(mapped_region(source)), slices)


def _curve(frozen: FrozenModel, risk: float) -> list[tuple[float, float]]:
    """Months and risks, or nothing for a model without times."""
    curve = frozen.curve(risk)
    if curve is None:
        return []
    shown = curve[curve.index <= max(_CURVE_MONTHS, frozen.description.horizon or 0)]
    return list(zip(shown.index, shown, strict=True))


def _bars(steps: list[Step]) -> list[tuple[Step, float, float]]:
    """Each step with the left edge and width of its bar, as percentages of the bars' track."""
    edges = np.cumsum([0, *(step.shap for step in steps)])
    edges = 100 * (edges - edges.min()) / (np.ptp(edges) or 1)
    return list(zip(steps, np.minimum(edges[:-1], edges[1:]), np.abs(np.diff(edges)), strict=True))


def _percent(risk: float) -> str:
    """A model is never so sure that a page should print 0% or 100%."""
    return "under 1%" if risk < 0.01 else "over 99%" if risk > 0.99 else f"{risk:.0%}"
