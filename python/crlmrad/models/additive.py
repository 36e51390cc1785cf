"""A model with one term for each feature."""

from dataclasses import dataclass

from crlmrad.models.linked_sum import Scored
from crlmrad.models.samples import Array


@dataclass(frozen=True, eq=False)
class Additive(Scored):
    """Each feature adds `linear * x`, and in naive Bayes also `quadratic * x**2`."""

    linear: Array
    quadratic: Array | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.linear.ndim != 1 or (
            self.quadratic is not None and self.quadratic.shape != self.linear.shape
        ):
            raise ValueError("an additive model needs one coefficient for each feature")

    def terms(self, x: Array) -> Array:
        """What each feature adds, as (rows, features)."""
        return x * (self.linear if self.quadratic is None else self.linear + self.quadratic * x)

    def total(self, x: Array) -> Array:
        return x @ self.linear if self.quadratic is None else self.terms(x).sum(axis=1)
