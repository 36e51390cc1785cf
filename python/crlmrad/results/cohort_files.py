"""The files that describe the patients."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from crlmrad.cohorts.cohort import FLOW_COLUMNS, Cohort, cohort_table
from crlmrad.errors import Problem
from crlmrad.results.csv_files import write_csv, write_problems


def write_cohorts(cohorts: Sequence[Cohort], problems: Sequence[Problem], folder: Path) -> None:
    """Write `cohort.csv`, `flow.csv` and `problems.csv`."""
    steps = [(c.name, *step) for c in cohorts for step in c.flow[FLOW_COLUMNS].itertuples(False)]
    write_csv(cohort_table(cohorts), folder / "cohort.csv")
    write_csv(pd.DataFrame(steps, columns=["cohort", *FLOW_COLUMNS]), folder / "flow.csv")
    write_problems(problems, folder / "problems.csv")
