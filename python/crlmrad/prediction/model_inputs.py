"""What a frozen model reads beside the scans, and whether new patients' columns can serve it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from crlmrad.cohorts.feature_columns import Context
from crlmrad.cohorts.feature_names import match_names, select_features
from crlmrad.cohorts.own_tables import read_own_table
from crlmrad.errors import InputError
from crlmrad.features.sets import FEATURE_SETS
from crlmrad.messages import listed
from crlmrad.models.risk_model import is_feature_set
from crlmrad.prediction.frozen import FrozenModel
from crlmrad.prediction.new_clinical import NEW
from crlmrad.prediction.new_features import NewFeatures
from crlmrad.problem_log import ProblemLog
from crlmrad.study.feature_table import FeatureTable
from crlmrad.study.settings import Study
from crlmrad.tables.reading import ID_LIKE, name_key, read_header

# Blank features may move the training risks by this share of their SD.
_MOST_SHIFT = 0.1
_ROWS = 200
# Among fewer patients, a column of gaps says nothing about how the table was made.
_FEW_PATIENTS = 5


def needed_columns(frozen: FrozenModel, source: str) -> tuple[str, ...]:
    step = frozen.model.preparations[source]
    return step.inputs if step.harmonisation else step.outputs


def feature_names(frozen: FrozenModel) -> list[str]:
    """Every name that the model could look for in a table of features."""
    sources = [source for source in frozen.description.sources if source != "clinical"]
    return [name for source in sources for name in needed_columns(frozen, source)]


def with_own_tables(
    frozen: FrozenModel,
    study: Study,
    features: NewFeatures,
    named: Mapping[str, Path],
    others: Sequence[Path],
) -> NewFeatures:
    """`features` with the sets that the study took from tables of its own.

    Each comes from the file `named` for it, or else from the first of `others` with its columns.
    """
    settings, log = study.cohorts[NEW], ProblemLog(problems=list(features.problems))
    measured = (*FEATURE_SETS, *settings.structures.others, "extent")
    own = [one for one in frozen.description.sources if is_feature_set(one) and one not in measured]
    if strange := [name for name in named if name not in own]:
        raise InputError(
            f"--table: this model reads no table {strange[0]!r}. It reads: {listed(own) or 'none'}."
        )
    tables, patients = dict(features.tables), next(iter(features.tables.values())).index
    for name in (one for one in own if one in named or one not in tables):
        columns = needed_columns(frozen, name)
        file = named.get(name) or _holding(frozen, name, others)
        header = read_header(file, columns)
        ids = [settings.columns.get(study.id, study.id), study.id, "patient"]
        ids = [one for one in ids if name_key(one) in map(name_key, header)]
        ids += [one for one in header if ID_LIKE.search(one) and one not in columns]
        context = Context(
            next(iter(ids), study.id), settings.with_codes(study).missing, known=columns
        )
        tables[name] = read_own_table(FeatureTable(file=file), patients, context, log)
    return replace(features, tables=tables, problems=log.problems)


def _holding(frozen: FrozenModel, name: str, files: Sequence[Path]) -> Path:
    columns = needed_columns(frozen, name)
    steps = frozen.model.preparations
    # Features of a second scan are named as those of the first, so a name cannot find them.
    if not any(set(columns) & set(steps[other].inputs) for other in steps if other != name):
        for file in files:
            if file.is_file() and match_names(columns, read_header(file, columns)):
                return file
    raise InputError(
        f"This model also reads the table `{name}`, with the columns {listed(columns)}. Give it "
        f"with `--table {name}=FILE`."
    )


def model_columns(frozen: FrozenModel, source: str, table: pd.DataFrame) -> pd.DataFrame:
    """The columns of `table` that the model reads as `source`, in its order and spelling."""
    selected, absent = select_features(table, needed_columns(frozen, source))
    if absent:
        raise InputError(
            f"{len(absent)} of the model's features are absent from `{source}`: {listed(absent)}. "
            "Extract and name the features as they were in training."
        )
    return selected


def check_blank_features(
    frozen: FrozenModel, inputs: Mapping[str, pd.DataFrame], log: ProblemLog, *, allowed: bool
) -> None:
    """A leading feature that no new patient has would be imputed, and the model a different one."""
    # The model keeps no patients, so rows are drawn from its summary of each feature.
    picks = np.random.default_rng(0).integers(
        len(frozen.background), size=(_ROWS, frozen.background.shape[1])
    )
    rows = np.take_along_axis(frozen.background, picks, axis=0)
    model, blank, filled = frozen.model, [], rows.copy()
    gaps = {source: table.isna().all() for source, table in inputs.items()}
    imputed = np.concatenate(
        [
            (np.clip(step.median, step.lower, step.upper) - step.mean) / step.sd
            for step in model.preparations.values()
        ]
    )
    for at, (source, name) in enumerate(model.features):
        if is_feature_set(source) and source in gaps and gaps[source][name]:
            blank.append(name if len(inputs) == 1 else f"{name} ({source})")
            filled[:, at] = imputed[at]
    if not blank:
        return
    risk = model.predictor.risk(rows)
    leading = np.std(model.predictor.risk(filled) - risk) > _MOST_SHIFT * np.std(risk)
    problem = f"No new patient has a value for {listed(blank)}"
    if not leading:
        log.warn(f"{problem}. The training medians stand in, and move the risks little.")
    elif allowed or len(next(iter(inputs.values()))) < _FEW_PATIENTS:
        log.warn(
            f"{problem}, on which the model leans. The risks are less sure than its card says."
        )
    else:
        log.error(
            f"{problem}, on which the model leans.",
            "Fill them in; or pass --allow-blank, and the training medians stand in.",
        )
