"""Collects what is wrong with one file, so that reading goes on and all is reported at once."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from crlmrad.errors import Problem


def listed(items: Iterable[object], most: int = 8) -> str:
    names = [str(item)[:80] for item in items]
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def quoted(cells: pd.Series) -> str:
    """The distinct values among `cells`, for a message."""
    return listed(repr(cell[:60]) for cell in cells.unique())


@dataclass(frozen=True)
class Findings:
    cohort: str = ""
    file: str = ""
    problems: list[Problem] = field(default_factory=list)

    def about(self, file: str) -> "Findings":
        """The same list of problems, for another file."""
        return Findings(self.cohort, file, self.problems)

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
