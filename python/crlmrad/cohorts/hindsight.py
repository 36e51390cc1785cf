"""Clinical predictors that are themselves outcomes, of endpoints that the study does not use."""

import re

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.events import state_of
from crlmrad.cohorts.predictors import levels_of
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study
from crlmrad.tables.numbers import value_key

_OUTCOME = re.compile(
    r"\b(deaths?|dead|died|deceased|alive|vital status|mortality|surviv\w*|surv|recurrence|"
    r"recurred|relapsed?|progression|progressed|os|dfs|rfs|pfs|efs|dss|css|ttr|ttp|follow ?up|"
    r"censor\w*|recidiv\w*|récidive|rezidiv|morte|decess\w|décès|verstorben)\b|"
    r"^(status|event|outcome)$"
)
KNOWN_BEFORE = re.compile(
    r"\b(prior|previous|past|history|baseline|before|pre|preop\w*|pretreat\w*|predicted|"
    r"interval|risk|score|nomogram|chemo\w*|neoadj\w*|primary|family|expected)\b"
)


def names_an_outcome(column: str) -> bool:
    """As `vital_status` does, and `disease_free_interval` and `prior_recurrence` do not."""
    words = re.sub(r"[\W_\d]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column)).casefold()
    return bool(_OUTCOME.search(words)) and not KNOWN_BEFORE.search(words)


def check_hindsight(study: Study, discovery: Cohort, log: ProblemLog) -> None:
    """Stop on a predictor that was not known at the scan, by its values or else by its name."""
    settings = [study.cohorts[name].with_codes(study) for name in discovery.sources]
    for name in dict.fromkeys(filter(None, [*study.clinical_predictors, study.size])):
        if name not in discovery.table or any(name in one.confirmed for one in settings):
            continue
        column = discovery.table[name]
        signs = [_sign(column, discovery.table, endpoint) for endpoint in study.endpoints]
        if any(names_an_outcome(one.columns.get(name, name)) for one in settings):
            signs.append("its name is that of one")
        if sign := next(filter(None, signs), None):
            log.error(
                f"The predictor {name!r} seems to be an outcome: {sign}.",
                "A model that reads the future proves nothing, so take it out of the predictors. "
                f"If it was known at the scan, {log.how('confirmed', [name])}.",
            )


def _sign(column: pd.Series, table: pd.DataFrame, endpoint: str) -> str | None:
    event, time = table[f"{endpoint}_event"], table[f"{endpoint}_time"]
    levels = levels_of(column)
    if any((state_of(value_key(level)) or (None,))[0] is not None for level in levels or ()):
        return "it says who is alive"
    if levels is None and _shares_times(column, time):
        return f"for many patients it is the time to {endpoint}"
    counts = pd.crosstab(column, event).to_numpy() if column.nunique() == 2 else np.empty(0)
    # As recurrence in the liver implies recurrence. A strong true predictor has exceptions.
    if counts.shape == (2, 2) and not counts.min() and fisher_exact(counts).pvalue < 1e-8:
        return f"one of its values settles {endpoint} for every patient who has it"
    return None


def _shares_times(column: pd.Series, time: pd.Series) -> bool:
    """Two endpoints' times agree, in whichever unit, for all who have neither event."""
    known = (column > 0) & (time > 0)
    if time[known].nunique() < 10:
        return False
    for factor in (1, 30.4375, 30, 1 / 12):
        same = np.isclose(column[known], time[known] * factor, rtol=0.01)
        if same.mean() >= 0.15 and time[known][same].nunique() >= 8:
            return True
    return False
