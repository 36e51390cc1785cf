"""Write the chosen model of each endpoint to `models/<endpoint>/`."""

import shutil
from dataclasses import astuple
from pathlib import Path

import pandas as pd

import crlmrad
from crlmrad.extraction.provenance import recorded_extraction
from crlmrad.models.equation import Equation
from crlmrad.models.risk_model import RiskModel
from crlmrad.models.samples import Array
from crlmrad.models.shapley import summarise_background
from crlmrad.pipeline.inputs import Inputs
from crlmrad.prediction.card import model_card
from crlmrad.prediction.description import Description, Discrimination
from crlmrad.prediction.frozen import FrozenModel, raw_values
from crlmrad.prediction.novelty import Novelty
from crlmrad.prediction.reading import Reading
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Findings
from crlmrad.results.csv_files import write_csv
from crlmrad.results.key import Key
from crlmrad.results.tables import rows_of
from crlmrad.study.settings import Study
from crlmrad.tasks.runner import Runner


def freeze(study: Study, inputs: Inputs, findings: Findings, models: Path, runner: Runner) -> None:
    """Freeze the selected model, with the radiomic and the base model inside it as they apply."""
    folder = models / findings.selected.endpoint
    checksums: dict[str, str] = {}
    places = {key: folder / "base" for key in findings.models if key.model == "base"}
    places |= {findings.explained: folder / "radiomic"} | {findings.selected: folder}
    arguments = [(findings.models[key], findings.discovery) for key in places]
    summaries = runner.map(f"{folder.name}: freezing", _summarised, arguments, code=("models",))
    for (key, place), summary in zip(places.items(), summaries, strict=True):
        about = _describe(study, inputs, findings, key)
        about = about.model_copy(update=checksums if place == folder else {})
        frozen = FrozenModel(about, findings.models[key], *summary)
        checksums[f"{place.name}_checksum"] = frozen.save(place)
        (place / "README.md").write_text(model_card(frozen), encoding="utf-8")
        if equation := findings.equations.get(key):
            _write_equation(equation, key, place)
    if (key := findings.selected).model == "radiomic":
        # The score has one address, whether or not there is a base model to add it to.
        shutil.copytree(folder, folder / "radiomic")


def _summarised(model: RiskModel, discovery: Patients) -> tuple[Array, Novelty]:
    """What a frozen model keeps in place of its patients."""
    background = summarise_background(model.prepared(discovery.inputs, discovery.batch))
    return background, Novelty.of(raw_values(model, discovery.inputs))


def _write_equation(equation: Equation, key: Key, folder: Path) -> None:
    for stem, table in {"equation": equation.terms, "baseline": equation.baseline}.items():
        write_csv(key.label(table)[["endpoint", "model", *table]], folder / f"{stem}.csv")
    if key.model == "radiomic":
        write_csv(equation.coefficients, folder / "coefficients.csv")


def _describe(study: Study, inputs: Inputs, findings: Findings, key: Key) -> Description:
    model, discovery, equation = (
        findings.models[key],
        findings.discovery,
        findings.equations.get(key),
    )
    table, cohorts = findings.tables["performance"], {one.name: one for one in inputs.cohorts}
    metric = "c_index" if discovery.has_times else "auc"
    found = table[rows_of(table, key) & (table["metric"] == metric)].rename(
        columns={"estimate": "auc", "estimate_corrected": "corrected"}
    )
    found["role"] = [cohorts[name].role for name in found["cohort"]]
    found["internal"] = [cohorts[name].internal for name in found["cohort"]]
    found = found.reindex(columns=list(Discrimination.model_fields)).astype(object)
    reading = Reading.of(study, inputs.cohorts[0], key.endpoint)
    features = study.cohorts[study.discovery].features
    extraction = recorded_extraction(features.file) if features else inputs.extraction
    read = {*study.clinical_predictors, *(name for _, name in model.features)}
    return Description.model_validate(
        {
            **key._asdict(),
            "crlmrad_version": crlmrad.__version__,
            "title": study.title,
            "synthetic": study.synthetic,
            "label": study.endpoints[key.endpoint].label or key.endpoint,
            "horizon": discovery.horizon,
            "sources": list(model.preparations),
            "threshold": model.threshold,
            "risk_cut": findings.risk_cuts[key],
            "performance": found.where(pd.notna(found), None).to_dict("records"),
            "extraction": extraction and extraction.as_dict(),
            "reading": reading,
            "competing": bool(discovery.outcomes["competing"].any()),
            "baseline": equation.baseline.to_numpy().tolist()
            if equation and discovery.has_times
            else None,
            "score_slope": equation.terms["coefficient"].item()
            if equation and key.model == "radiomic"
            else None,
            "recalibration": model.recalibration and astuple(model.recalibration),
            "labels": {name: label for name, label in study.labels.items() if name in read},
            "leading": findings.tables["shap"][["source", "feature"]]
            .drop_duplicates()
            .values.tolist(),
        }
    )
