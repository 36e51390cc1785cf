"""What a protocol is asked to do, and what it hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import pandas as pd

from crlmrad.models.equation import Equation
from crlmrad.models.registry import MODELS
from crlmrad.models.risk_model import RiskModel
from crlmrad.protocols.patients import Patients
from crlmrad.results.key import Key

FOLDS = 5


class Map(Protocol):
    """Calls a function on each tuple of arguments, wherever and whenever it likes, in order."""

    def __call__(
        self,
        label: str,
        function: Callable[..., Any],
        arguments: Sequence[tuple[Any, ...]],
        *,
        cost: Sequence[float] | None = None,
    ) -> list[Any]: ...


@dataclass(frozen=True)
class Effort:
    """The settings that change a fitted model."""

    budget: str = "standard"
    seed: int = 1
    smote: bool = False

    @property
    def inner_folds(self) -> int:
        """How many folds tune a model under `sound`."""
        return 3 if self.budget == "quick" else FOLDS

    @property
    def shuffles(self) -> int:
        """How often the shuffled-outcome control is repeated."""
        return 3 if self.budget == "quick" else 5


@dataclass(frozen=True)
class Plan:
    """One endpoint's grid. `models` is the study's: None, `all`, or those to choose among."""

    endpoint: str
    feature_sets: tuple[str, ...]
    reduced: tuple[bool, ...] = (False, True)
    models: tuple[str, ...] | Literal["all"] | None = None
    effort: Effort = Effort()

    def allows(self, model: str) -> bool:
        """Whether `model` is on the study's list, or there is no list."""
        return not isinstance(self.models, tuple) or model in self.models


@dataclass(frozen=True)
class Findings:
    """One protocol's work on one endpoint.

    `tables` are rows for the results files, by file stem. `models` holds the `selected` model and
    the `explained` one, which reads features alone, as fitted on `discovery`; `risk_cuts` divide
    their risk groups. `pruning` is by feature set. `fold_rankings` holds the top features of
    `explained` as refitted in each outer fold. Features that were picked in discovery get a p-value
    there only if they are `tested_in_sample`.
    """

    tables: Mapping[str, pd.DataFrame]
    models: Mapping[Key, RiskModel]
    selected: Key
    explained: Key
    discovery: Patients
    pruning: Mapping[str, pd.DataFrame]
    risk_cuts: Mapping[Key, float]
    fold_rankings: Sequence[Sequence[tuple[str, str]]] = ()
    equations: Mapping[Key, Equation] = field(default_factory=dict)
    tested_in_sample: bool = False


def search_cost(key: Key) -> float:
    """The rough cost of one search, against 1 for a linear model on a pruned table."""
    wide = not key.reduced and key.feature_set != "none"
    return MODELS[key.model].cost * (3 if wide else 1)


def in_turn(
    label: str,
    function: Callable[..., Any],
    arguments: Sequence[tuple[Any, ...]],
    *,
    cost: Sequence[float] | None = None,
) -> list[Any]:
    """The plainest `Map`: one call after another, in this process."""
    return [function(*call) for call in arguments]
