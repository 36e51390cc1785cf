"""The files that describe the patients."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.cohort import FLOW_COLUMNS, Cohort, cohort_table
from crlmrad.errors import Problem
from crlmrad.results.csv_files import read_csv, write_csv, write_problems


def write_cohorts(cohorts: Sequence[Cohort], problems: Sequence[Problem], folder: Path) -> None:
    """Write `cohort.csv`, `flow.csv` and `problems.csv`."""
    steps = [(c.name, *step) for c in cohorts for step in c.flow[FLOW_COLUMNS].itertuples(False)]
    write_csv(cohort_table(cohorts), folder / "cohort.csv")
    write_csv(pd.DataFrame(steps, columns=["cohort", *FLOW_COLUMNS]), folder / "flow.csv")
    write_problems(problems, folder / "problems.csv")


def rename_measured(cohorts: Sequence[Cohort], folder: Path) -> None:
    """Give the tables of measured regions the cohorts and ids that pooling and splitting made."""
    names = {
        origin: (cohort.name, patient)
        for cohort in cohorts
        for patient, origin in cohort.origins.items()
    }
    for path in (folder / "regions.csv", folder / "each_lesion.csv") if names else ():
        if path.exists():
            table = read_csv(path)
            keys = zip(table["cohort"], table["patient"], strict=True)
            table[["cohort", "patient"]] = [names.get(key, key) for key in keys]
            write_csv(table, path)


def renamed_examples(
    cohorts: Sequence[Cohort], overlays: Sequence[dict[str, str]]
) -> list[dict[str, str]]:
    """One example overlay for each analysed cohort that has any: pooled ones keep their first."""
    pooled = dict.fromkeys(cohorts[0].sources, cohorts[0].name)
    examples: dict[str, dict[str, str]] = {}
    for overlay in overlays:
        name = pooled.get(overlay["cohort"], overlay["cohort"])
        examples.setdefault(name, overlay | {"cohort": name})
    return list(examples.values())
