"""Prepared rows, as every model receives them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Sample:
    """Prepared features with their outcomes.

    `x` is (rows, features) and has no gaps. `outcome` is 1, 0, or NaN for a patient who was
    censored before the horizon. `time` and `event` are None for an endpoint without times, and NaN
    for synthetic rows. A patient with a competing event is event-free beyond everyone's time.
    """

    x: Array
    outcome: Array
    time: Array | None = None
    event: Array | None = None
    horizon: float | None = None

    def rows(self, index: Array) -> Self:
        """The sample of the rows that `index` picks."""
        time, event = (None if part is None else part[index] for part in (self.time, self.event))
        return type(self)(self.x[index], self.outcome[index], time, event, self.horizon)

    def labelled(self) -> Self:
        """The rows that belong to the binary task."""
        known = ~np.isnan(self.outcome)
        return self if known.all() else self.rows(known)


@dataclass(frozen=True)
class Fold:
    """Rows to fit on and rows to score.

    A model that stops early watches `test` if `stop_on_test` is set, and otherwise a split of
    `train` that it makes itself.
    """

    train: Sample
    test: Sample
    stop_on_test: bool = False
