"""Collects what is wrong with one file, so that reading goes on and all is reported at once."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from crlmrad.errors import Problem
from crlmrad.messages import flow_yaml, listed

_SHOWN = {"warning": 30, "excluded": 10}


@dataclass(frozen=True)
class ProblemLog:
    """`flag` is the option that takes a cohort's settings, for a command with no study file."""

    cohort: str = ""
    file: str = ""
    problems: list[Problem] = field(default_factory=list)
    flag: str = ""

    def about(self, file: str) -> ProblemLog:
        """The same list of problems, for another file."""
        return replace(self, file=file)

    def how(self, key: str, value: object) -> str:
        """The words that tell the user to give this table a setting. Text `value` is YAML."""
        line = f"{key}: {value if isinstance(value, str) else flow_yaml(value)}"
        if self.flag:
            return f"pass {self.flag} {shlex.quote(line)}"
        return f"add `{line}` to the cohort {self.cohort}".rstrip()

    def error(self, problem: str, remedy: str, patients: Iterable[str] = ()) -> None:
        self._add("error", problem, remedy, list(patients))

    def warn(self, problem: str, remedy: str = "", patients: Iterable[str] = ()) -> None:
        self._add("warning", problem, remedy, list(patients))

    def caveat(self, problem: str, remedy: str = "", patients: Iterable[str] = ()) -> None:
        """A warning that bears on a result, and so is printed in the report. It names no id."""
        self._add("warning", problem, remedy, list(patients), caveat=problem)

    def exclude(self, patients: Iterable[str], problem: str, remedy: str = "") -> None:
        for patient in patients:
            self._add("excluded", problem, remedy, [patient])

    def _add(
        self,
        severity: Literal["error", "excluded", "warning"],
        problem: str,
        remedy: str,
        patients: list[str],
        caveat: str = "",
    ) -> None:
        if len(patients) > 1:
            problem = f"{problem} Patients: {listed(patients, 20)}."
        patient = patients[0] if len(patients) == 1 else ""
        found = Problem(
            cohort=self.cohort,
            patient=patient,
            severity=severity,
            file=self.file,
            problem=problem,
            remedy=remedy,
            caveat=caveat,
        )
        self.problems.append(found)


def of_cohort(name: str, problems: Iterable[Problem]) -> list[Problem]:
    """`problems`, marked as those of the cohort `name`."""
    return [replace(problem, cohort=name) for problem in problems]


def problem_lines(problems: Iterable[Problem]) -> list[str]:
    """What a command prints: caveats first, then other warnings, then who was left out."""
    distinct = list(dict.fromkeys(problems))
    lines = [f"warning: {problem}" for problem in distinct if problem.caveat]
    for severity in ("warning", "excluded"):
        rest = [one for one in distinct if one.severity == severity and not one.caveat]
        lines += [f"{severity}: {problem}" for problem in rest[: _SHOWN[severity]]]
        if (more := len(rest) - _SHOWN[severity]) > 0:
            lines.append(f"{severity}: {more} more are in problems.csv.")
    return lines
