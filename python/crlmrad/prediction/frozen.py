"""The frozen model: a folder of JSON and plain arrays that another hospital can apply."""

import json
import zipfile
import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError

from crlmrad.errors import InputError
from crlmrad.messages import listed
from crlmrad.models.combat import NEW_HOSPITAL
from crlmrad.models.predictor import damaged, from_arrays, to_arrays
from crlmrad.models.preparation import Preparation
from crlmrad.models.recalibration import Recalibration
from crlmrad.models.risk_model import RiskModel, is_feature_set
from crlmrad.models.samples import Array
from crlmrad.models.shapley import shap_values
from crlmrad.prediction.description import FORMAT_VERSION, Description
from crlmrad.prediction.novelty import Novelty
from crlmrad.tasks.digests import file_digest

_MOST_GAPS = 0.2
SCORE_ALONE = "From the radiomic score alone: the combined model's other inputs were not given."
Tables = pd.DataFrame | Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class FrozenModel:
    """A fitted model with all that is needed to apply and explain it, and no patient's data.

    Its methods take a table for each of `description.sources`, indexed by patient; a model with
    one feature set takes that table alone. A combined model that is given features alone hands them
    to its `radiomic` score. Its `base` is itself without the score.
    """

    description: Description
    model: RiskModel
    background: Array
    novelty: Novelty
    radiomic: FrozenModel | None = None
    base: FrozenModel | None = None

    def able_with(self, sources: Collection[str]) -> FrozenModel:
        """This model or, if `sources` lack what it reads beside the features, its score alone."""
        whole = all(name in sources or is_feature_set(name) for name in self.description.sources)
        return self if whole else self.radiomic or self

    def predict(self, tables: Tables) -> pd.DataFrame:
        """Each patient's `risk`, `predicted` class, `risk_group`, any `warning`, the `model`."""
        used, inputs = self._inputs(tables)
        verdict = used._verdict(inputs)
        if used is not self:
            verdict["warning"] = (f"{SCORE_ALONE} " + verdict["warning"]).str.strip()
        return verdict.assign(model=used.description.model)

    def risk(self, inputs: Mapping[str, pd.DataFrame]) -> pd.Series:
        """The risks alone, from a table for each source. Every gap is filled in."""
        raw = inputs[self.description.sources[0]]
        return pd.Series(self.model.risk(inputs, _batch(raw)), raw.index)

    def score(self, inputs: Mapping[str, pd.DataFrame]) -> pd.Series | None:
        """The radiomic model's score, in discovery's SD. Other models have none."""
        if not (slope := self.description.score_slope):
            return None
        raw = inputs[self.description.sources[0]]
        return pd.Series(self.model.score(inputs, _batch(raw), slope), raw.index)

    def explain(self, tables: Tables) -> tuple[pd.DataFrame, float]:
        """SHAP values by patient and feature, and their base, on the model's own scale."""
        used, inputs = self._inputs(tables)
        first = inputs[used.description.sources[0]]
        x = used.model.prepared(inputs, _batch(first))
        values, base = shap_values(used.model.predictor, x, used.background, 0)
        return pd.DataFrame(values, first.index, _column_names(used.model), copy=False), base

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

    def _inputs(self, tables: Tables) -> tuple[FrozenModel, Mapping[str, pd.DataFrame]]:
        if isinstance(tables, pd.DataFrame):
            tables = {
                min(self.description.sources, key=lambda name: not is_feature_set(name)): tables
            }
        used = self.able_with(tables)
        first, *others = sources = used.description.sources
        if set(sources) - set(tables):
            example = ", ".join(f"{name!r}: ..." for name in sources)
            raise InputError(f"This model needs a table for each of its sources: {{{example}}}.")
        if not all(tables[other].index.equals(tables[first].index) for other in others):
            raise InputError("The tables must list the same patients in the same order.")
        return used, tables

    def _verdict(self, inputs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        raw = raw_values(self.model, inputs)
        gaps = raw.isna()
        if (empty := gaps.all(axis=1)).any():
            raise InputError(
                f"{listed(raw.index[empty])}: every value that the model reads is missing, so "
                "there is no risk to give. Fill them in, or leave the patient out."
            )
        risk = self.model.risk(inputs, _batch(raw))
        far = self.novelty.distance(raw) > self.novelty.limit
        sparse = (share := gaps.mean(axis=1).to_numpy()) > _MOST_GAPS
        # One clinical predictor can count for as much as a thousand features, so each is named.
        terms = gaps.loc[:, [not is_feature_set(source) for source, _ in self.model.features]]
        warnings = [
            " ".join(
                ["Unlike 99% of the training patients; the risk may not hold."] * bool(far[at])
                + [f"{share[at]:.0%} of the model's inputs are missing, and were filled in."]
                * bool(sparse[at])
                + [f"Unknown, and taken as discovery's median: {listed(terms.columns[unknown])}."]
                * bool(unknown.any())
            )
            for at, unknown in enumerate(terms.to_numpy(dtype=bool))
        ]
        verdict = {
            "risk": risk,
            "predicted": (risk >= self.model.threshold).astype(int),
            "risk_group": np.where(risk > self.description.risk_cut, "high", "low"),
            "unusual": far | sparse,
            "warning": warnings,
        }
        return pd.DataFrame(verdict, index=raw.index.rename("patient"))


def _batch(raw: pd.DataFrame) -> pd.Series:
    return pd.Series(NEW_HOSPITAL, index=raw.index)


def raw_values(model: RiskModel, inputs: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The columns that `model` reads, before any preparation."""
    values = np.hstack([step.raw(inputs[source]) for source, step in model.preparations.items()])
    patients = inputs[next(iter(model.preparations))].index
    return pd.DataFrame(values, patients, _column_names(model), copy=False)


def _column_names(model: RiskModel) -> list[str]:
    shared = sum(map(is_feature_set, model.preparations)) > 1  # Their features share names.
    return [
        f"{source}:{name}" if shared and is_feature_set(source) else name
        for source, name in model.features
    ]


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
            return _with_parts(
                _rebuild(Description.model_validate(record), folder / "arrays.npz"), folder
            )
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


def _with_parts(frozen: FrozenModel, folder: Path) -> FrozenModel:
    parts: dict[str, Any] = {}
    for name in ("radiomic", "base") if frozen.description.model == "combined" else ():
        if (folder / name).exists():
            parts[name] = load_model(folder / name)
            if parts[name].description.checksum != getattr(frozen.description, f"{name}_checksum"):
                raise ValueError(f"its `{name}` folder is from another run")
    return replace(frozen, **parts)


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
