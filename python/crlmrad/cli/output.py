"""What several commands print."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from crlmrad.errors import Problem

_PROBLEMS_SHOWN = 20


def next_command(command: str, study: Path) -> str:
    return shlex.join(["crlmrad", command, str(study), "--out", str(study.with_name("results"))])


def show_problems(problems: Sequence[Problem], out: Path) -> None:
    for problem in sorted(problems, key=lambda problem: problem.severity)[:_PROBLEMS_SHOWN]:
        print(f"{problem.severity}: {problem}")
    if problems:
        counts = Counter(problem.severity for problem in problems)
        print(
            f"{counts['excluded']} left out, {counts['warning']} warnings: {out / 'problems.csv'}"
        )
