"""Write the chosen model of each endpoint to `models/<endpoint>/`."""

from pathlib import Path
from typing import Any

import pandas as pd

import crlmrad
from crlmrad.cohorts.feature_tables import recorded_settings
from crlmrad.extraction.provenance import recorded_extraction
from crlmrad.features.settings import Extraction
from crlmrad.models.shapley import summarise_background
from crlmrad.pipeline.analysis import Analysis, risk_cut, rows_of
from crlmrad.pipeline.inputs import Inputs
from crlmrad.prediction.card import model_card
from crlmrad.prediction.frozen import Description, Discrimination, FrozenModel, raw_values
from crlmrad.prediction.new_clinical import reading_record
from crlmrad.prediction.novelty import Novelty
from crlmrad.results.key import Key
from crlmrad.study.settings import Study


def freeze(study: Study, inputs: Inputs, analysis: Analysis, models: Path) -> None:
    """Freeze the chosen model and, if that is a baseline, the best radiomic one beside it."""
    findings = analysis.findings
    folder = models / findings.selected.endpoint
    places = {findings.explained: folder / "radiomic"} | {findings.selected: folder}
    for key, place in places.items():
        model, discovery = findings.models[key], analysis.discovery
        frozen = FrozenModel(
            _describe(study, inputs, analysis, key),
            model,
            summarise_background(model.prepared(discovery.inputs, discovery.batch)),
            Novelty.of(raw_values(model, discovery.inputs)),
        )
        frozen.save(place)
        (place / "README.md").write_text(model_card(frozen), encoding="utf-8")


def _describe(study: Study, inputs: Inputs, analysis: Analysis, key: Key) -> Description:
    model, endpoint = analysis.findings.models[key], study.endpoints[key.endpoint]
    table = analysis.tables["performance"]
    auc = table[rows_of(table, key) & (table["metric"] == "auc")].rename(
        columns={"estimate": "auc", "estimate_corrected": "corrected"}
    )
    auc["role"] = [study.cohorts[name].role for name in auc["cohort"]]
    auc = auc.reindex(columns=list(Discrimination.model_fields)).astype(object)
    extraction, reading = _provenance(study, inputs, key.endpoint)
    return Description.model_validate(
        {
            **key._asdict(),
            "crlmrad_version": crlmrad.__version__,
            "title": study.title,
            "synthetic": study.synthetic,
            "label": endpoint.label or key.endpoint,
            "horizon": endpoint.horizon,
            "sources": list(model.preparations),
            "threshold": model.threshold,
            "risk_cut": risk_cut(analysis.findings, key, study.discovery),
            "performance": auc.where(pd.notna(auc), None).to_dict("records"),
            "extraction": extraction and extraction.as_dict(),
            "reading": reading,
        }
    )


def _provenance(
    study: Study, inputs: Inputs, endpoint: str
) -> tuple[Extraction | None, dict[str, Any]]:
    """The settings that made the discovery features, where known, and how its tables were read."""
    settings, discovery = study.cohorts[study.discovery], inputs.cohorts[0]
    table, id_column = settings.features, settings.columns.get(study.id, study.id)
    size = None if discovery.size is None else discovery.size.name
    reading = reading_record(study, discovery, endpoint) | {
        "recorded_settings": recorded_settings(table, id_column) if table else [],
        "size_is_feature": size in discovery.features["lmax"],
    }
    return recorded_extraction(table.file) if table else inputs.extraction, reading
