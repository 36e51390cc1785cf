"""From a cross-validation to the cohorts that evaluation judges, and to rows of the results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from crlmrad.evaluation.adjusted import adjusted_rows
from crlmrad.evaluation.prediction_rows import search_rows
from crlmrad.evaluation.scored_cohort import ScoredCohort, Verdicts
from crlmrad.models.risk_model import is_feature_set
from crlmrad.models.samples import Array
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Map
from crlmrad.protocols.sound.cross_validation import CrossValidation
from crlmrad.protocols.sound.fixed import ALL
from crlmrad.protocols.sound.folds import WHOLE
from crlmrad.results.key import KEY, Key
from crlmrad.results.tables import Tables, joined, rows_of

_DIFFERENCE = ["difference", "difference_lower", "difference_upper", "p"]


def scored(
    patients: Patients, verdicts: Mapping[Key, Verdicts], folds: Array | None
) -> ScoredCohort:
    """`patients`, without their features."""
    groups = (
        pd.DataFrame(index=patients.outcomes.index) if patients.groups is None else patients.groups
    )
    return ScoredCohort(
        patients.cohort, patients.outcomes, patients.horizon, verdicts, groups, folds
    )


def scored_cohorts(crossed: CrossValidation, cohorts: Sequence[Patients]) -> list[ScoredCohort]:
    """Discovery with its out-of-fold risks, then the others with those of the frozen models."""
    ends = np.cumsum([len(one.outcomes) for one in cohorts])
    verdicts: list[dict[Key, Verdicts]] = [{} for _ in cohorts]
    for key, fits in crossed.fits.items():
        whole = fits[WHOLE]
        apparent, *risks = np.split(whole.held_out_risk, ends[:-1])
        verdicts[0][key] = crossed.verdicts(fits, apparent)
        for own, risk in zip(verdicts[1:], risks, strict=True):
            own[key] = Verdicts.frozen(risk, whole.threshold, whole.cut)
    return [
        scored(one, own, crossed.folds if one is cohorts[0] else None)
        for one, own in zip(cohorts, verdicts, strict=True)
    ]


def model_tables(
    crossed: CrossValidation,
    judged: Tables,
    discovery: ScoredCohort,
    roles: Mapping[str, Sequence[Key]],
) -> Tables:
    """The selection, the searches, the repeats and the equation; and the final comparisons."""
    keys, whole = list(crossed.fits), crossed.fixed[WHOLE]
    performance = judged["performance"].set_index(["cohort", "metric"]).sort_index(kind="stable")
    found = performance.loc[[(discovery.name, discovery.metric)]].set_index(KEY)["estimate"]
    selection = pd.DataFrame(keys).assign(
        metric=discovery.metric,
        auc=[found[key] for key in keys],
        **{role: [key in members for key in keys] for role, members in roles.items()},
        threshold=[crossed.fits[key][WHOLE].threshold for key in keys],
        weight=[whole.weights.get(key, np.nan) for key in keys],
        risk_cut=[crossed.fits[key][WHOLE].cut for key in keys],
    )
    eligible = selection["auc"].where(selection["eligible"]).fillna(-1)
    selection.insert(9, "best", selection.index == eligible.idxmax())
    tables = joined(
        [
            {"search": search_rows(key, tuned.candidates, split.fold)}
            for (key, split), tuned in crossed.searches.tuned.items()
            if split.repeat == 0
        ]
        + [{"repeats": _repeat_rows(discovery, key)} for key in keys]
    )
    fixed = [key for key in whole.equations if key.feature_set == ALL]
    printed = [key for key in [*fixed, *roles["selected"]] if key in whole.equations][-1]
    for stem, part in (("equation", "terms"), ("baseline", "baseline")):
        labelled = printed.label(getattr(whole.equations[printed], part))
        tables[stem] = labelled.drop(columns=["protocol", "feature_set", "reduced", "voting"])
    if "comparison" in judged:
        tables["comparison"] = _without_unweighted(judged["comparison"], whole.weights)
    return tables | {"selection": selection}


def score_tables(
    crossed: CrossValidation, key: Key, cohorts: Sequence[Patients], run: Map
) -> Tables:
    """The radiomic score `key` of every patient, and its adjusted ratios. Discovery is first."""
    models = {
        one.model: crossed.fits[one][WHOLE].model
        for one in crossed.fits
        if one == key or one.model == "base"
    }
    model, terms = models[key.model], crossed.fixed[WHOLE].equations[key].terms
    assert model
    slope = terms["coefficient"].item()
    scores = [crossed.score()] + [model.score(one.inputs, one.batch, slope) for one in cohorts[1:]]
    arguments = [
        (_without_features(one), score, models.get("base"), one is cohorts[0])
        for one, score in zip(cohorts, scores, strict=True)
    ]
    adjusted = run(f"{key.endpoint}, sound: adjusting", adjusted_rows, arguments)
    tables = joined(
        {
            "adjusted": rows,
            "scores": pd.DataFrame(
                {"cohort": one.cohort, "patient": one.outcomes.index, "score": score}
            ),
        }
        for one, score, rows in zip(cohorts, scores, adjusted, strict=True)
    )
    for table in tables.values():
        table.insert(0, "endpoint", key.endpoint)
    return tables


def _without_features(patients: Patients) -> Patients:
    inputs = {name: table for name, table in patients.inputs.items() if not is_feature_set(name)}
    return replace(patients, inputs=inputs)


def _repeat_rows(discovery: ScoredCohort, key: Key) -> pd.DataFrame:
    risk = discovery.verdicts[key].risk
    assert discovery.fold is not None
    rows = {
        "patient": np.tile(discovery.outcomes.index, len(risk)),
        "repeat": np.repeat(np.arange(len(risk)) + 1, risk.shape[1]),
        "fold": discovery.fold[: len(risk)].ravel(),
        "risk": risk.ravel(),
    }
    return key.label(pd.DataFrame(rows))


def _without_unweighted(comparison: pd.DataFrame, weights: Mapping[Key, float]) -> pd.DataFrame:
    """A combined model whose score got no weight is the base model, so there is no difference."""
    unweighted = [key for key, weight in weights.items() if weight == 0]
    same = rows_of(comparison, *unweighted) & (comparison["reference"] == "base")
    comparison = comparison.copy()
    comparison.loc[same, _DIFFERENCE] = np.nan
    comparison.loc[same, "beats"] = False
    return comparison
