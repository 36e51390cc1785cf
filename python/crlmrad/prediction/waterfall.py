"""The steps from an average patient's risk to one patient's."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from crlmrad.models.risk_model import is_feature_set
from crlmrad.models.samples import Array
from crlmrad.models.scales import LOG_ODDS, scale_of
from crlmrad.prediction.frozen import FrozenModel
from crlmrad.prediction.wording import kind_of, place_name, term_name, value_name

# A set of the user's own is listed column by column if it is no wider than this.
_MOST_SINGLY = 10


@dataclass(frozen=True)
class Step:
    """A clinical term or a family of features. `risk` is what the steps so far have led to.

    `feature` and `value` are for `shap.csv`; `name`, `shown` and `note` are for the reader.
    """

    feature: str
    value: float
    name: str
    shown: str
    note: str
    shap: float
    risk: float


@dataclass(frozen=True)
class _Group:
    source: str
    name: str
    is_family: bool


class Waterfall:
    """Groups a model's columns once, and then gives each patient's steps."""

    def __init__(self, frozen: FrozenModel, base: float) -> None:
        self._about, self._model, self.base = frozen.description, frozen.model, base
        self.scale = scale_of(frozen.model.predictor)
        self._levels = self._about.reading.encoder.levels
        features = frozen.model.features
        self._names = [name for _, name in features]
        category_of = {
            f"{column}={level}": column for column, all_ in self._levels.items() for level in all_
        }
        own = Counter(source for source, name in features if not kind_of(name))
        groups: dict[_Group, list[int]] = defaultdict(list)
        for at, (source, name) in enumerate(features):
            if not is_feature_set(source):
                group = _Group(source, category_of.get(name, name), False)
            elif kind := kind_of(name):
                group = _Group(source, f"{place_name(source)}: {kind}", True)
            elif own[source] > _MOST_SINGLY:
                group = _Group(source, place_name(source), True)
            else:
                group = _Group(source, name, False)
            groups[group].append(at)
        self._groups = {group: np.array(columns) for group, columns in groups.items()}
        self._repeated = Counter(group.name for group in self._groups)

    @property
    def ratio_of(self) -> str | None:
        """What a step multiplies, or None if it adds. Recalibration turns odds into a hazard."""
        if self._model.recalibration:
            return "hazard" if self.scale is LOG_ODDS else None
        return self.scale.ratio_of

    def ratio(self, step: Step) -> float:
        """The factor by which a step multiplies `ratio_of`."""
        slope = self._model.recalibration.slope if self._model.recalibration else 1
        return float(np.exp(np.clip(slope * step.shap, -700, 700)))

    def risk(self, output: float) -> float:
        """The risk that belongs to a point on the model's scale."""
        risk = self.scale.risk(np.array(output))
        return float(self._model.recalibration(risk) if self._model.recalibration else risk)

    def steps(self, shap: Array, raw: Array) -> list[Step]:
        """Clinical terms and then features, each from the largest step down."""
        sums = {group: float(shap[columns].sum()) for group, columns in self._groups.items()}
        steps, output = [], self.base
        for group in sorted(sums, key=lambda one: (is_feature_set(one.source), -abs(sums[one]))):
            output += sums[group]
            words = self._words(group, shap, raw)
            steps.append(Step(*words, shap=sums[group], risk=self.risk(output)))
        return steps

    def _words(self, group: _Group, shap: Array, raw: Array) -> tuple[str, float, str, str, str]:
        columns = self._groups[group]
        if group.is_family:
            leading = self._names[columns[np.abs(shap[columns]).argmax()]]
            note = f"{len(columns):,} features, led by {leading}" if len(columns) > 1 else leading
            note = note if shap[columns].any() else "No effect on this risk"
            return group.name, np.nan, group.name, "", note
        value, name = float(raw[columns[0]]), term_name(self._about, group.name)
        shown: float | str = value
        if group.source == "clinical" and group.name in self._levels and not np.isnan(value):
            held = [self._names[at].removeprefix(f"{group.name}=") for at in columns if raw[at]]
            value, shown = np.nan, held[0] if held else self._levels[group.name][0]
        feature, words = group.name, value_name(self._about, group.name, shown)
        if self._repeated[group.name] > 1 and is_feature_set(group.source):
            feature, name = f"{group.source}:{feature}", f"{place_name(group.source)}: {name}"
        return feature, value, name, words, ""
