"""How a file that cannot be used is reported.

The readers raise `InputError` with the cause, then one sentence of remedy. Their callers, who know
the file and the patient, add those.
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import SimpleITK as sitk

from crlmrad.errors import InputError, Problem
from crlmrad.imaging.caveats import caveat_for


class FileError(InputError):
    """An `InputError` that knows its file, by a name that is safe to print."""

    def __init__(self, file: str, message: str) -> None:
        super().__init__(file, message)
        self.file, self.message = file, message

    def __str__(self) -> str:
        return f"{self.file}: {self.message}"


@contextmanager
def reading(file: str) -> Iterator[None]:
    """Name `file` in any refusal, and turn a decoder's failure into one.

    The decoders' own errors and warnings are dropped: they quote paths and header values.
    """
    shown = sitk.ProcessObject.GetGlobalWarningDisplay()
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except FileError, MemoryError, ImportError:
        raise
    except InputError as error:
        raise FileError(file, str(error)) from None
    except Exception as error:
        if "Failed to allocate memory" in str(error):  # ITK's way of saying MemoryError.
            raise MemoryError from None
        raise FileError(
            file,
            f"It is damaged, incomplete or unreadable ({type(error).__name__}). Export it again.",
        ) from None
    finally:
        sitk.ProcessObject.SetGlobalWarningDisplay(shown)


def exclusion(patient: str, error: InputError) -> Problem:
    """The row of `problems.csv` for a patient who is left out because of `error`."""
    file, message = (error.file, error.message) if isinstance(error, FileError) else ("", error)
    cause, stop, remedy = str(message).rpartition(". ")
    if not stop:
        return Problem(patient=patient, severity="excluded", file=file, problem=remedy)
    return Problem(
        patient=patient, severity="excluded", file=file, problem=f"{cause}.", remedy=remedy
    )


def warnings_of(patient: str, file: str, findings: Iterable[str]) -> list[Problem]:
    """The rows of `problems.csv` for what the headers of a usable patient show."""
    remedy = "Look at this patient in the review gallery."
    return [
        Problem(
            patient=patient,
            severity="warning",
            file=file,
            problem=text,
            remedy=remedy,
            caveat=caveat_for(text),
        )
        for text in findings
    ]
