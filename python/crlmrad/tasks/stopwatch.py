"""The wall time of each stage, for `run.json`."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter


class Stopwatch:
    """Adds up the seconds spent in each named stage."""

    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Count the time inside the `with` block towards `name`."""
        start = perf_counter()
        yield
        self.seconds[name] = round(self.seconds[name] + perf_counter() - start, 3)
