"""One endpoint under one protocol: search, explain, appraise, freeze."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.evaluation.appraisal import appraise
from crlmrad.evaluation.explanation import explain, importance_rows, shap_rows, top_features
from crlmrad.evaluation.prognosis import cox_table
from crlmrad.evaluation.transfer import subgroup_auc
from crlmrad.features.ratio import unstable_ratios
from crlmrad.pipeline.inputs import Inputs
from crlmrad.prediction.frozen import risk_group
from crlmrad.protocols import paper
from crlmrad.protocols.inclusion import patients_for, plan_for
from crlmrad.protocols.patients import Patients
from crlmrad.protocols.plan import Findings, Map, Plan
from crlmrad.protocols.sound import protocol as sound
from crlmrad.results.key import KEY, Key
from crlmrad.study.settings import Study
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.stopwatch import Stopwatch

STATISTICS_CODE = ("models", "protocols", "evaluation", "rbridge", "R")
# Only the R that a protocol calls, so that restyling a figure repeats no search.
_SEARCH_CODE = (
    *("models", "protocols", "evaluation", "rbridge"),
    *("R/auc.R", "R/checks.R", "R/intervals.R", "R/prune.R"),
)
_PROTOCOLS = {"paper": paper.evaluate, "sound": sound.evaluate}


@dataclass(frozen=True)
class Analysis:
    """A protocol's findings for one endpoint, and all its rows for the results files."""

    findings: Findings
    discovery: Patients
    tables: dict[str, pd.DataFrame]


def analyse(
    study: Study, inputs: Inputs, endpoint: str, protocol: str, runner: Runner, clock: Stopwatch
) -> Analysis:
    """Run one protocol on one endpoint, through to its survival statistics."""
    run: Map = partial(runner.map, code=STATISTICS_CODE)
    search: Map = partial(runner.map, code=_SEARCH_CODE)
    plan = plan_for(study, inputs.cohorts, endpoint)
    cohorts = patients_for(study, inputs.cohorts, endpoint, protocol)
    with clock.stage("search"):
        findings = _PROTOCOLS[protocol](plan, cohorts[0], cohorts[1:], search)
    tables = dict(findings.tables)
    with clock.stage("explanation"):
        timed = patients_for(study, inputs.cohorts, endpoint, protocol, timed=True)
        tables |= _explanation(plan, findings, cohorts[0], timed, inputs, run)
    if protocol == "sound":
        with clock.stage("appraisal"):
            tables |= _appraisal(findings, cohorts, inputs.cohorts, run)
    return Analysis(findings, cohorts[0], tables)


def rows_of(table: pd.DataFrame, *keys: Key) -> pd.Series:
    """Which rows of a results table belong to one of `keys`."""
    return pd.Series(pd.MultiIndex.from_frame(table[KEY]).isin(keys), index=table.index)


def risk_cut(findings: Findings, key: Key, discovery: str) -> float:
    """The frozen cut between risk groups: the median risk of the real discovery patients."""
    rows = findings.tables["predictions"]
    real = rows_of(rows, key) & (rows["cohort"] == discovery) & ~rows["synthetic"]
    return float(rows.loc[real, "risk"].median())


def _explanation(
    plan: Plan,
    findings: Findings,
    discovery: Patients,
    timed: Sequence[Patients],
    inputs: Inputs,
    run: Map,
) -> dict[str, pd.DataFrame]:
    """SHAP on discovery, then cutpoints and Cox regression for the top features."""
    key = findings.explained
    source, label = key.feature_set, f"{key.endpoint}, {key.protocol}"
    patients = discovery.only(source, harmonised=True)
    (shap,) = run(f"{label}: SHAP", explain, [(findings.models[key], patients, plan.effort.seed)])
    importance = importance_rows(shap, findings.fold_rankings)
    background = inputs.cohorts[0].features.get("background")
    importance["unstable_ratio"] = False
    if source == "ratio" and background is not None:
        unstable = unstable_ratios(background)
        importance["unstable_ratio"] = importance["feature"].isin(unstable.index[unstable])
    importance["icc"] = importance["feature"].map((inputs.icc or {}).get(source, {}))

    top = top_features(shap)
    values = {one.cohort: one.inputs[source][top] for one in timed}
    outcomes = {one.cohort: one.outcomes[["time", "event"]] for one in timed}
    (cox,) = run(f"{label}: Cox", cox_table, [(values, outcomes, discovery.cohort)])
    return {
        "importance": key.label(importance),
        "shap": key.label(shap_rows(shap, discovery.inputs[source])),
        "cox": key.label(cox).drop(columns=["reduced", "model", "voting"]),
    }


def _appraisal(
    findings: Findings, seen: Sequence[Patients], cohorts: Sequence[Cohort], run: Map
) -> dict[str, pd.DataFrame]:
    """Calibration, net benefit, time to event and subgroups of the models that the report shows."""
    headline = list(dict.fromkeys([findings.selected, findings.explained]))
    shown = [*headline, findings.explained._replace(model="clinical_radiomics", voting="none")]
    shown += [key for key in findings.models if key.model in ("size", "clinical")]
    times = pd.concat({one.cohort: one.outcomes for one in seen}, names=["cohort", "patient"])
    scored = findings.tables["predictions"].join(times[["time", "event"]], on=["cohort", "patient"])
    scored = scored.assign(shown=rows_of(scored, *shown), group=None, cut=float("nan"))
    for key in headline:
        rows, cut = rows_of(scored, key), risk_cut(findings, key, seen[0].cohort)
        scored.loc[rows, "group"] = risk_group(scored.loc[rows, "risk"].to_numpy(), cut)
        scored.loc[rows, "cut"] = cut

    label = f"{findings.selected.endpoint}, sound"
    (tables,) = run(f"{label}: calibration and survival", appraise, [(scored, seen[0].horizon)])
    members = scored.dropna(subset=["group", "time"])
    tables["risk_group_members"] = members[
        [*KEY, "cohort", "patient", "group", "cut", "time", "event"]
    ]
    labelled = scored.dropna(subset="outcome")
    places = [(key, cohort) for key in headline for cohort in cohorts if not cohort.groups.empty]
    arguments = [
        (labelled[rows_of(labelled, key) & (labelled["cohort"] == cohort.name)], cohort.groups)
        for key, cohort in places
    ]
    subgroups = [
        key.label(table, cohort=cohort.name)
        for (key, cohort), table in zip(
            places, run(f"{label}: subgroups", subgroup_auc, arguments), strict=True
        )
    ]
    return tables | ({"subgroups": pd.concat(subgroups)} if subgroups else {})
