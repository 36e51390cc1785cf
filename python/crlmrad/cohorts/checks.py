"""What is refused before any fitting, since it would give a plausible but empty result."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from crlmrad.cohorts.cohort import Cohort
from crlmrad.cohorts.findings import Findings, listed
from crlmrad.cohorts.ids import match_ids
from crlmrad.cohorts.predictors import MAX_LEVELS
from crlmrad.errors import Problem
from crlmrad.study import Study

# Five outer folds leave six of eight for training: one for each inner fold, and SMOTE's neighbours.
MIN_PER_CLASS = 8
_SAME_CORRELATION = 0.99
_FEATURES_TO_IDENTIFY = 5


def check_cohorts(study: Study, cohorts: Sequence[Cohort]) -> list[Problem]:
    """Every reason not to fit. Checks on features wait for the cohorts that have none yet."""
    problems: list[Problem] = []
    for cohort in cohorts:
        findings = Findings(cohort.name, problems=problems)
        if cohort.table.empty:
            findings.error("No patient is left.", "See the cohort's other problems.")
            continue
        _check_classes(study, cohort, findings)
        _check_gaps(cohort, findings)
        if cohort.role == "discovery":
            _check_leaks(study, cohort, findings)
        for column in cohort.groups.columns.drop("scanner"):
            if (levels := cohort.groups[column].nunique()) > MAX_LEVELS:
                findings.error(
                    f"Subgroup {column!r} has {levels} values; the limit is {MAX_LEVELS}.",
                    "Make a column of categories from it, and name that under `subgroups`.",
                )
    _check_shared_images(study, cohorts, problems)
    _check_repeated_rows(cohorts, problems)
    return problems


def _check_classes(study: Study, cohort: Cohort, findings: Findings) -> None:
    needed = MIN_PER_CLASS if cohort.role == "discovery" else 1
    for name in study.endpoints:
        outcome = cohort.table[f"{name}_outcome"]
        counts = min(
            (
                (int((kept == 1).sum()), int((kept == 0).sum()))
                for kept in (
                    outcome[~cohort.short_follow_up] if protocol == "paper" else outcome
                    for protocol in study.protocols
                )
            ),
            key=min,
        )
        state = f"{name} has {counts[0]} patients with the event and {counts[1]} without"
        remedy = "Check `event_values`, `horizon` and `min_follow_up`, or add patients."
        if max(counts) == 0:
            findings.error(f"No patient has a known outcome for {name}.", remedy)
        elif min(counts) == 0:
            findings.error(f"{state}: one class only.", remedy)
        elif min(counts) < needed:
            findings.error(f"{state}: too few for the folds, which need {needed} of each.", remedy)
        elif min(counts) < 10:
            findings.warn(f"{state}, so its estimates will be very uncertain.")


def _check_gaps(cohort: Cohort, findings: Findings) -> None:
    measured = cohort.predictors
    if cohort.size is not None:
        measured = measured.assign(**{str(cohort.size.name): cohort.size})
    for column, share in measured.isna().mean().items():
        if share == 1:
            findings.error(f"{column!r} has no values.", "Fill it in, or take it out of the study.")
        elif share > 0.3:
            findings.warn(f"{column!r} is unknown for {share:.0%} of patients, and is imputed.")
    if cohort.features:
        gaps = cohort.features["lmax"].isna()
        if (sparse := gaps.mean(axis=1) > 0.3).any():
            findings.warn(
                "Over 30% of the features are missing, and are imputed.",
                "Check that the row is complete.",
                gaps.index[sparse],
            )
        if (empty := gaps.all()).any():
            findings.warn(f"These features have no values: {listed(gaps.columns[empty])}.")
        if "ratio" in cohort.features:
            usable = cohort.features["ratio"].dropna(axis=1, how="all").columns
            if len(lost := gaps.columns[~empty].difference(usable)):
                findings.warn(f"The background gives these features no ratio: {listed(lost)}.")


def _check_leaks(study: Study, cohort: Cohort, findings: Findings) -> None:
    frames = [cohort.predictors, *cohort.features.values()]
    if cohort.size is not None:
        frames.append(cohort.size.to_frame())
    for name in study.endpoints:
        copies: dict[str, None] = {}
        for part in ("event", "outcome", "time"):
            target = cohort.table[f"{name}_{part}"]
            if part != "time" and min((target == 0).sum(), (target == 1).sum()) < MIN_PER_CLASS:
                continue  # With so few in a class, one outlier could match it by chance.
            for frame in frames:
                copies |= dict.fromkeys(frame.columns[_copies(frame, target)])
        if copies:
            findings.error(
                f"{listed(map(repr, copies))} equals the outcome or time of {name}, or nearly so.",
                "List it under `ignore:`, or take it out of the predictors.",
            )


def _copies(frame: pd.DataFrame, target: pd.Series) -> np.ndarray:
    """Which columns are a linear function of `target`, over the patients who have both."""
    known = target.notna().to_numpy()
    x, y = frame.to_numpy(dtype=float)[known], target.to_numpy()[known]
    present = ~np.isnan(x)
    n = present.sum(axis=0)
    with np.errstate(all="ignore"):
        x -= np.nansum(x, axis=0) / n
        x[~present] = 0
        spread = np.einsum("i,ij->j", y**2, present) - np.einsum("i,ij->j", y, present) ** 2 / n
        correlation = y @ x / np.sqrt(np.einsum("ij,ij->j", x, x) * spread)
    return (
        (np.abs(correlation) > _SAME_CORRELATION)
        & (spread > 1e-9)
        & (n >= max(2 * MIN_PER_CLASS, len(y) / 2))
    )


def _check_shared_images(study: Study, cohorts: Sequence[Cohort], problems: list[Problem]) -> None:
    for at, cohort in enumerate(cohorts):
        ours = study.cohorts[cohort.name]
        for earlier in cohorts[:at]:
            theirs = study.cohorts[earlier.name]
            same = ours.images and ours.images == theirs.images
            if same and (shared := match_ids(cohort.table.index, earlier.table.index)):
                Findings(cohort.name, problems=problems).error(
                    f"The same scan is also in {earlier.name}.",
                    "Give each cohort its own `patients` list.",
                    shared,
                )


def _check_repeated_rows(cohorts: Sequence[Cohort], problems: list[Problem]) -> None:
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
            Findings(cohort.name, problems=problems).error(
                f"The features equal those of {listed(twin for _, twin in pairs)} in {other}.",
                "A patient counted twice inflates every estimate: exclude one of each pair.",
                (patient for patient, _ in pairs),
            )
