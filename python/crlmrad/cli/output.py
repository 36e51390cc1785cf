"""What several commands print."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from crlmrad.errors import Problem


def next_command(command: str, study: Path) -> str:
    return shlex.join(["crlmrad", command, str(study), "--out", str(study.with_name("results"))])


def show_problems(problems: Sequence[Problem], out: Path) -> None:
    from crlmrad.problem_log import problem_lines  # It brings in pandas, and --help must be quick.

    for line in problem_lines(problems):
        print(line)
    if problems:
        counts = Counter(problem.severity for problem in problems)
        print(
            f"{counts['excluded']} left out, {counts['warning']} warnings: {out / 'problems.csv'}"
        )
