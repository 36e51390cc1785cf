"""The frozen model: a folder of JSON and plain arrays that another hospital can apply."""

import json
import zipfile
import zlib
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
from crlmrad.models.preparation import Preparation
from crlmrad.models.recalibration import Recalibration
from crlmrad.models.risk_model import RiskModel, is_feature_set
from crlmrad.models.samples import Array
from crlmrad.models.shapley import shap_values
from crlmrad.prediction.novelty import Novelty
from crlmrad.tasks.digests import file_digest

FORMAT_VERSION = 2
_MOST_GAPS = 0.2


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Discrimination(_Record):
    """How well the model ranked one cohort of its study. `auc` holds the value of `metric`."""

    cohort: str
    role: str
    n: int
    events: int
    auc: float | None
    lower: float | None
    upper: float | None
    corrected: float | None = None
    metric: Literal["auc", "c_index"] = "auc"
    internal: bool = False


class Description(_Record):
    """`model.json`. `reading` holds the study settings by which new data are read.

    `baseline` is one patient's risk by month. `checksum` is that of the arrays, and
    `radiomic_checksum` that of the model in `radiomic/`. Version 1 lacks the fields with a default.
    """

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
    competing: bool = False
    baseline: list[tuple[float, float]] | None = None
    recalibration: tuple[float, float] | None = None
    checksum: str | None = None
    radiomic_checksum: str | None = None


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
        # By source: a missing clinical predictor must not be lost among a thousand features.
        source = pd.Index([source for source, _ in self.model.features])
        gaps = raw.isna().set_axis(source, axis=1).T.groupby(level=0).mean().max().to_numpy()
        warnings = [
            " ".join(
                ["Unlike 99% of the training patients; the risk may not hold."] * bool(is_far)
                + [f"{share:.0%} of one of the model's input tables is missing, and was filled in."]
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

    def curve(self, risk: float) -> pd.Series | None:
        """The risk by each month, given that at the horizon; None if the model has no times."""
        if not self.description.baseline:
            return None
        months, baseline = np.transpose(self.description.baseline)
        hazard = pd.Series(-np.log1p(-baseline), pd.Index(months, name="months"), name="risk")
        return 1 - (1 - risk) ** (
            hazard / (np.interp(self.description.horizon or 0, months, hazard) or np.inf)
        )

    def save(self, folder: Path) -> str:
        """Write `model.json` and `arrays.npz`, and return the checksum that ties them together."""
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
        checksum = file_digest(folder / "arrays.npz")
        text = self.description.model_copy(update={"checksum": checksum}).model_dump_json(indent=1)
        (folder / "model.json").write_text(text, encoding="utf-8")
        return checksum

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
        pd.DataFrame(step.raw(inputs[source]), columns=list(step.outputs))
        for source, step in model.preparations.items()
    ]
    if sum(map(is_feature_set, model.preparations)) > 1:  # Their features share names.
        tables = [
            table.add_prefix(f"{source}:") if is_feature_set(source) else table
            for source, table in zip(model.preparations, tables, strict=True)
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
        if version in range(1, FORMAT_VERSION + 1):
            return _rebuild(Description.model_validate(record), folder / "arrays.npz")
    except InputError:
        raise
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise damaged(ValueError(f"model.json: {field}")) from error
    except (
        OSError,
        EOFError,
        ValueError,
        KeyError,
        TypeError,
        zipfile.BadZipFile,
        zlib.error,
        NotImplementedError,
        RuntimeError,
    ) as error:
        raise damaged(error) from error
    raise InputError(
        f"{folder} has format version {version}, and this crlmrad reads up to {FORMAT_VERSION}. "
        "Upgrade crlmrad."
    )


def _rebuild(description: Description, file: Path) -> FrozenModel:
    if description.format_version > 1 and file_digest(file) != description.checksum:
        raise ValueError("arrays.npz is not the one that model.json was written with")
    groups: dict[str, dict[str, Any]] = {}
    with file.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
        for key, array in stored.items():
            group, name = key.split(".", 1)
            groups.setdefault(group, {})[name] = array
    preparations: dict[str, Preparation] = {
        source: Preparation.from_arrays(groups[source]) for source in description.sources
    }
    model = RiskModel(
        preparations,
        from_arrays(groups["predictor"]),
        description.threshold,
        Recalibration(*description.recalibration) if description.recalibration else None,
    )
    background = groups["shap"]["background"]
    model.predictor.risk(np.zeros((1, len(model.features))))
    return FrozenModel(description, model, background, Novelty(**groups["novelty"]))
