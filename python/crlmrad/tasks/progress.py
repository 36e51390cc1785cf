"""How far the work has come: reported by tasks, shown by the process that waits for them."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

_LAYOUT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left{postfix}"
_LOG_LAYOUT = _LAYOUT.replace("|{bar}|", ",")
_LOG_INTERVAL_S = 30
_SHOWN_AFTER_S = 2


@dataclass
class _Task:
    file: Path
    done: float = 0.0


_running: list[_Task] = []


def advance(fraction: float) -> None:
    """Add `fraction` of the running task to the bar. Outside a task this does nothing."""
    for task in _running:
        task.done = min(task.done + fraction, 1.0)
        # A worker on another machine may not see the folder; the bar then moves by whole tasks.
        with suppress(OSError):
            task.file.write_text(repr(float(task.done)))


@contextmanager
def reporting_to(file: Path) -> Iterator[None]:
    """Send what `advance` is told to `file`, where `reported` finds it."""
    _running.append(_Task(file))
    try:
        yield
    finally:
        _running.pop()
        with suppress(OSError):
            file.unlink()


def reported(file: Path) -> float:
    """The share of its work that a task has reported to `file`."""
    try:
        return float(file.read_text())
    except OSError, ValueError:
        return 0.0


class _LogLines:
    """Takes a bar's redrawings, and prints its first, its last and a few between as lines."""

    def __init__(self) -> None:
        self._unprinted = ""
        self._due = 0.0

    def write(self, text: str) -> None:
        self._unprinted = text.strip() or self._unprinted
        if self._unprinted and (text == "\n" or time.monotonic() >= self._due):
            print(self._unprinted, file=sys.stderr, flush=True)
            self._unprinted, self._due = "", time.monotonic() + _LOG_INTERVAL_S


def progress_bar(label: str, total: float) -> Any:
    """A bar with the time left, which appears only if the work lasts."""
    terminal = sys.stderr.isatty()
    return tqdm(
        desc=label,
        total=total,
        file=sys.stderr if terminal else _LogLines(),
        bar_format=_LAYOUT if terminal else _LOG_LAYOUT,
        delay=_SHOWN_AFTER_S,
        smoothing=0,
        miniters=0,
    )
