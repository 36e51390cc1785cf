"""Features that hold the outcome, and patients whose features stand twice."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from crlmrad.cohorts.cohort import MIN_PER_CLASS, Cohort
from crlmrad.errors import Problem
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.study.settings import Study

_SAME_CORRELATION = 0.99

_FEATURES_TO_IDENTIFY = 5


def check_leaks(study: Study, cohort: Cohort, log: ProblemLog) -> None:
    # No outcome can have slipped into what crlmrad measured on the images itself.
    sources = [study.cohorts[name] for name in cohort.sources]
    typed = {
        name: table
        for name, table in cohort.features.items()
        if any(one.features or name in one.tables for one in sources)
    }
    frames = [cohort.predictors, *typed.values()]
    if cohort.size is not None and cohort.size.name not in cohort.features.get("lmax", ()):
        frames.append(cohort.size.to_frame())
    for name in study.endpoints:
        copies: dict[str, None] = {}
        for part in ("event", "outcome", "time"):
            if (target := cohort.table.get(f"{name}_{part}")) is None:
                continue
            if part != "time" and min((target == 0).sum(), (target == 1).sum()) < MIN_PER_CLASS:
                continue  # With so few in a class, one outlier could match it by chance.
            for frame in frames:
                copies |= dict.fromkeys(frame.columns[_copies(frame, target)])
        if copies:
            log.error(
                f"{listed(map(repr, copies))} equals the outcome or time of {name}, or nearly so.",
                "List it under `ignore:` beside its table's `file:`, or take it out of "
                "`clinical_predictors` or `size`.",
            )


def _copies(frame: pd.DataFrame, target: pd.Series) -> np.ndarray:
    """Which columns are a linear function of `target`, over the patients who have both."""
    known = target.notna().to_numpy()
    x, y = frame.to_numpy(dtype=float).T.compress(known, axis=1).T, target.to_numpy()[known]
    present = ~np.isnan(x)
    n = present.sum(axis=0)
    # Centring a constant such as 0.1 leaves rounding error, whose correlation can be anything.
    low, high = np.fmin.reduce(x, initial=np.inf), np.fmax.reduce(x, initial=-np.inf)
    with np.errstate(all="ignore"):
        varies = high - low > 1e-12 * np.abs(high)
        x -= np.nansum(x, axis=0) / n
        x[~present] = 0
        spread = np.einsum("i,ij->j", y**2, present) - np.einsum("i,ij->j", y, present) ** 2 / n
        correlation = y @ x / np.sqrt(np.einsum("ij,ij->j", x, x) * spread)
    return (
        (np.abs(correlation) > _SAME_CORRELATION)
        & varies
        & (spread > 1e-9)
        & (n >= max(2 * MIN_PER_CLASS, len(y) / 2))
    )


def check_repeated_rows(cohorts: Sequence[Cohort], problems: list[Problem]) -> None:
    first: dict[bytes, tuple[str, str]] = {}
    for cohort in (cohort for cohort in cohorts if cohort.features):
        repeats = defaultdict(list)
        with np.errstate(over="ignore"):  # Single precision forgives a copy's lost digits.
            rows = cohort.features["lmax"].to_numpy().astype(np.float32)
        for patient, row in zip(cohort.table.index, rows, strict=True):
            if len(np.unique(row[np.isfinite(row)])) >= _FEATURES_TO_IDENTIFY:
                twin = first.setdefault(row.tobytes(), (cohort.name, patient))
                if twin != (cohort.name, patient):
                    repeats[twin[0]].append((patient, twin[1]))
        for other, pairs in repeats.items():
            ProblemLog(cohort.name, problems=problems).error(
                f"The features equal those of {listed(twin for _, twin in pairs)} in {other}.",
                "A patient counted twice inflates every estimate: leave out one of each pair, "
                f"as with `exclude: {{{pairs[0][0]}: counted twice}}` in the cohort.",
                (patient for patient, _ in pairs),
            )
