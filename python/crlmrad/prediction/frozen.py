"""The frozen model: a folder of JSON and plain arrays that another hospital can apply."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from crlmrad.errors import InputError
from crlmrad.models.combat import NEW_HOSPITAL
from crlmrad.models.predictor import damaged, from_arrays, to_arrays
from crlmrad.models.preparation import Preparation, feature_matrix
from crlmrad.models.risk_model import RiskModel
from crlmrad.models.samples import Array
from crlmrad.models.shapley import shap_values
from crlmrad.prediction.novelty import Novelty

FORMAT_VERSION = 1
_MOST_GAPS = 0.2


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Discrimination(_Record):
    """The model's AUC in one cohort of its study."""

    cohort: str
    role: str
    n: int
    events: int
    auc: float | None
    lower: float | None
    upper: float | None
    corrected: float | None = None


class Description(_Record):
    """`model.json`. `reading` holds the study settings by which new data are read."""

    format_version: int = FORMAT_VERSION
    crlmrad_version: str
    title: str
    synthetic: bool
    protocol: Literal["sound", "paper"]
    endpoint: str
    label: str
    horizon: float | None
    feature_set: str
    reduced: bool
    model: str
    voting: str
    sources: list[str]
    threshold: float
    risk_cut: float
    performance: list[Discrimination]
    extraction: dict[str, Any] | None
    reading: dict[str, Any]


@dataclass(frozen=True)
class FrozenModel:
    """A fitted model with all that is needed to apply and explain it, and no patient's data.

    Its methods take a table for each of `description.sources`, indexed by patient; a model with
    one source takes that table alone.
    """

    description: Description
    model: RiskModel
    background: Array
    novelty: Novelty

    def predict(self, tables: pd.DataFrame | Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """Each patient's `risk`, `predicted` class, `risk_group`, and any `warning`."""
        inputs = self._inputs(tables)
        raw = raw_values(self.model, inputs)
        if (empty := raw.isna().all(axis=1)).any():
            raise InputError(
                f"{', '.join(map(str, raw.index[empty][:10]))}: every value that the model reads "
                "is missing, so there is no risk to give. Fill them in, or leave the patient out."
            )
        risk = self.model.risk(inputs, self._batch(raw))
        far = self.novelty.distance(raw) > self.novelty.limit
        gaps = raw.isna().mean(axis=1).to_numpy()
        warnings = [
            " ".join(
                ["Unlike 99% of the training patients; the risk may not hold."] * bool(is_far)
                + [f"{share:.0%} of the model's inputs are missing, and were filled in."]
                * bool(share > _MOST_GAPS)
            )
            for is_far, share in zip(far, gaps, strict=True)
        ]
        verdict = {
            "risk": risk,
            "predicted": (risk >= self.model.threshold).astype(int),
            "risk_group": risk_group(risk, self.description.risk_cut),
            "unusual": far | (gaps > _MOST_GAPS),
            "warning": warnings,
        }
        return pd.DataFrame(verdict, index=raw.index.rename("patient"))

    def explain(
        self, tables: pd.DataFrame | Mapping[str, pd.DataFrame]
    ) -> tuple[pd.DataFrame, float]:
        """SHAP values by patient and feature, and the base risk that they add to."""
        inputs = self._inputs(tables)
        raw = raw_values(self.model, inputs)
        x = self.model.prepared(inputs, self._batch(raw))
        values, base = shap_values(self.model.predictor, x, self.background, 0)
        return pd.DataFrame(values, index=raw.index, columns=raw.columns), base

    def save(self, folder: Path) -> None:
        """Write `model.json` and `arrays.npz`."""
        groups = {
            "predictor": to_arrays(self.model.predictor),
            "shap": {"background": self.background},
            "novelty": vars(self.novelty),
            **{source: step.to_arrays() for source, step in self.model.preparations.items()},
        }
        folder.mkdir(parents=True, exist_ok=True)
        arrays = {
            f"{group}.{name}": array
            for group, named in groups.items()
            for name, array in named.items()
        }
        np.savez_compressed(folder / "arrays.npz", allow_pickle=False, **arrays)
        text = self.description.model_dump_json(indent=1)
        (folder / "model.json").write_text(text, encoding="utf-8")

    def _inputs(
        self, tables: pd.DataFrame | Mapping[str, pd.DataFrame]
    ) -> Mapping[str, pd.DataFrame]:
        sources: list[str] = list(self.description.sources)
        first, *others = sources
        inputs = {first: tables} if isinstance(tables, pd.DataFrame) else tables
        if set(sources) - set(inputs):
            raise InputError(f"This model needs a table for each of: {', '.join(sources)}.")
        if not all(inputs[other].index.equals(inputs[first].index) for other in others):
            raise InputError("The tables must list the same patients in the same order.")
        return inputs

    @staticmethod
    def _batch(raw: pd.DataFrame) -> pd.Series:
        return pd.Series(NEW_HOSPITAL, index=raw.index)


def raw_values(model: RiskModel, inputs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The columns that `model` reads, before any preparation."""
    tables = [
        pd.DataFrame(feature_matrix(inputs[source], step.outputs), columns=list(step.outputs))
        for source, step in model.preparations.items()
    ]
    return pd.concat(tables, axis=1).set_axis(inputs[next(iter(model.preparations))].index)


def risk_group(risk: Array, cut: float) -> Array:
    """`high` strictly above the cut, and otherwise `low`."""
    return np.where(risk > cut, "high", "low")


def load_model(path: str | Path) -> FrozenModel:
    """Open a `models/<endpoint>` folder. Nothing in it is run as code."""
    folder = Path(path).expanduser()
    if not (folder / "model.json").is_file():
        inside = [str(found.parent) for found in sorted(folder.glob("*/**/model.json"))]
        hint = (
            f"Did you mean {' or '.join(inside)}?" if inside else "Give a models/<endpoint> folder."
        )
        raise InputError(f"{folder} is not a frozen model: it has no model.json. {hint}")
    try:
        record = json.loads((folder / "model.json").read_bytes())
        version = record["format_version"]
        if version == FORMAT_VERSION:
            return _rebuild(Description.model_validate(record), folder / "arrays.npz")
    except InputError:
        raise
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise damaged(ValueError(f"model.json: {field}")) from error
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise damaged(error) from error
    raise InputError(
        f"{folder} has format version {version}, and this crlmrad reads version {FORMAT_VERSION}. "
        "Upgrade crlmrad."
    )


def _rebuild(description: Description, file: Path) -> FrozenModel:
    groups: dict[str, dict[str, Any]] = {}
    with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
        for key, array in stored.items():
            group, name = key.split(".", 1)
            groups.setdefault(group, {})[name] = array
    preparations: dict[str, Preparation] = {
        source: Preparation.from_arrays(groups[source]) for source in description.sources
    }
    model = RiskModel(preparations, from_arrays(groups["predictor"]), description.threshold)
    background = groups["shap"]["background"]
    model.predictor.risk(np.zeros((1, len(model.features))))
    return FrozenModel(description, model, background, Novelty(**groups["novelty"]))
