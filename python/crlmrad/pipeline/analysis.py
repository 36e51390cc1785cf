"""One endpoint under one protocol: include, fit and judge, explain."""

from dataclasses import replace
from functools import partial

from crlmrad.pipeline.inputs import Inputs
from crlmrad.protocols.explaining import explanation_tables
from crlmrad.protocols.inclusion import in_common, plan_for
from crlmrad.protocols.paper import protocol as paper
from crlmrad.protocols.plan import Findings, Map
from crlmrad.protocols.sound import protocol as sound
from crlmrad.study.settings import Study
from crlmrad.tasks.runner import Runner
from crlmrad.tasks.stopwatch import Stopwatch

# Only the R that does statistics, so that restyling a figure repeats no search.
_CODE = ("models", "protocols", "evaluation", "rbridge", "R/stat-*.R")
_PROTOCOLS = {"paper": paper, "sound": sound}


def analyse(
    study: Study, inputs: Inputs, endpoint: str, protocol: str, runner: Runner, clock: Stopwatch
) -> Findings:
    """Run one protocol on one endpoint, through to its survival statistics."""
    run: Map = partial(runner.map, code=_CODE)
    rules, plan = _PROTOCOLS[protocol], plan_for(study, inputs.cohorts, endpoint)
    cohorts = in_common(plan, [rules.included(study, one, endpoint) for one in inputs.cohorts])
    with clock.stage("search"):
        findings: Findings = rules.evaluate(plan, cohorts[0], cohorts[1:], run)
    with clock.stage("explanation"):
        background = inputs.cohorts[0].features.get("background")
        tables = explanation_tables(
            findings, cohorts, background, inputs.icc or {}, study.seed, run
        )
    return replace(findings, tables={**findings.tables, **tables})
