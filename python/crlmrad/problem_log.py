"""Collects what is wrong with one file, so that reading goes on and all is reported at once."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from crlmrad.errors import Problem
from crlmrad.messages import listed


@dataclass(frozen=True)
class ProblemLog:
    cohort: str = ""
    file: str = ""
    problems: list[Problem] = field(default_factory=list)

    def about(self, file: str) -> "ProblemLog":
        """The same list of problems, for another file."""
        return ProblemLog(self.cohort, file, self.problems)

    def error(self, problem: str, remedy: str, patients: Iterable[str] = ()) -> None:
        self._add("error", problem, remedy, list(patients))

    def warn(self, problem: str, remedy: str = "", patients: Iterable[str] = ()) -> None:
        self._add("warning", problem, remedy, list(patients))

    def exclude(self, patients: Iterable[str], problem: str, remedy: str = "") -> None:
        for patient in patients:
            self._add("excluded", problem, remedy, [patient])

    def _add(
        self,
        severity: Literal["error", "excluded", "warning"],
        problem: str,
        remedy: str,
        patients: list[str],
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
        )
        self.problems.append(found)


def of_cohort(name: str, problems: Iterable[Problem]) -> list[Problem]:
    """`problems`, marked as those of the cohort `name`."""
    return [replace(problem, cohort=name) for problem in problems]
