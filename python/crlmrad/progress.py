"""How far the work has come: reported by tasks, shown by the process that waits for them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

_LAYOUT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left{postfix}"
_LOG_INTERVAL_S = 30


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
    except (OSError, ValueError):
        return 0.0


def progress_bar(label: str, total: float) -> Any:
    """A bar with the time left. In a log file it is redrawn only now and then."""
    return tqdm(
        desc=label,
        total=total,
        bar_format=_LAYOUT,
        smoothing=0,
        miniters=0,
        mininterval=0.2 if sys.stderr.isatty() else _LOG_INTERVAL_S,
        maxinterval=_LOG_INTERVAL_S,
    )
