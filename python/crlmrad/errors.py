"""What the product says about bad input."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


class InputError(ValueError):
    """The user's files or settings cannot be used. The message says why and what to do."""


@dataclass(frozen=True, kw_only=True)
class Problem:
    """One row of `problems.csv`.

    An `error` stops the study, `excluded` leaves one patient out, and a `warning` changes nothing.
    A warning that bears on a result has a `caveat`: its words for the report, with no patient's id.
    """

    cohort: str = ""
    patient: str = ""
    severity: Literal["error", "excluded", "warning"]
    file: str = ""
    problem: str
    remedy: str = ""
    caveat: str = ""

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.cohort, self.patient, self.file) if part)
        text = f"{self.problem} {self.remedy}".strip()
        return f"{place}: {text}" if place else text


def stop_on_errors(problems: Iterable[Problem]) -> None:
    """Raise one `InputError` that lists every error among `problems`."""
    errors = [str(problem) for problem in problems if problem.severity == "error"]
    if len(errors) == 1:
        raise InputError(errors[0])
    if errors:
        raise InputError("\n- ".join([f"{len(errors)} problems must be fixed first:", *errors]))
