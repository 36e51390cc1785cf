"""The effect of each feature on a predictor's output, in random coalitions."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from crlmrad.models.attribution.scores import score_of
from crlmrad.models.combine import Vote
from crlmrad.models.neural.predictors import Network, TabNetPredictor
from crlmrad.models.predictor import Predictor
from crlmrad.models.samples import Array
from crlmrad.models.scales import Scale, scale_of

_COALITIONS = 256
_SMOOTH_FROM_WIDTH = 300
_STRETCHED_FROM_WIDTH = 40
_REACH = 0.65
_NO_COLUMNS = np.empty(0, int)


class Effects:
    """Draws whose expectation is a patient's Shapley values, on `scale`, against `background`.

    A network is `rugged` if one feature can bend it, so that a gradient misjudges that feature's
    effect. That is so for TabNet, and for any network of few features.
    """

    def __init__(self, predictor: Predictor, scale: Scale, background: Array) -> None:
        self._predictor, self._scale = predictor, scale
        parts = list(_parts(predictor))
        self._scores = [score_of(part) for part in parts if not isinstance(part, Vote)]
        narrow = background.shape[1] < _SMOOTH_FROM_WIDTH
        self.rugged = any(
            isinstance(part, TabNetPredictor) or (narrow and isinstance(part, Network))
            for part in parts
        )
        has_cut = any(isinstance(part, Vote) and part.cut is not None for part in parts)
        self._stretched = has_cut and background.shape[1] >= _STRETCHED_FROM_WIDTH
        self._is_score = len(parts) == 1 and scale == scale_of(predictor)
        self._shape = max(_COALITIONS // len(background), 2), len(background)
        self._references = np.tile(background.astype(np.float32), (self._shape[0], 1))

    def draw(self, row: Array, columns: Array | None, rng: np.random.Generator) -> Array:
        """Effects as (draws, features), each a mean of one coalition for every background row.

        With `columns`, only those features are measured, and without a network's gradient.
        """
        draws = self._shape[0]
        strata = rng.permuted(np.indices(self._shape)[0], axis=0) + rng.random(self._shape)
        q = (strata / draws).reshape(-1, 1)
        balanced = self.rugged and columns is None
        q = (np.sin(np.pi / 2 * q) ** 2 if balanced else q).clip(1e-6, 1 - 1e-6).astype(np.float32)
        present = (rng.random(self._references.shape, np.float32) < q).astype(np.float32)
        absent = 1 - present
        x = present * row + absent * self._references
        other = absent * row + present * self._references

        exact, wanted = (_NO_COLUMNS, slice(None)) if columns is None else (columns, columns)
        switches = [score.switch(x, other, exact) for score in self._scores]
        scores = [score[:, None] for score, _ in switches]
        changes = [change[:, wanted] for _, change in switches]
        if self._is_score:
            effect = changes[0]
        elif self._stretched:
            stretch = _stretch([change for _, change in switches], q)[:, wanted]
            ahead, behind = (1 + stretch) / 2, (1 - stretch) / 2
            effect = self._output(scores, changes, ahead) - self._output(scores, changes, behind)
            effect /= stretch
        else:
            effect = self._output(scores, changes, 1) - self._output(scores, [0] * len(scores), 0)
        if balanced:
            # Weights that give the gradients with and without a feature equal say at every q, as
            # the trapezoid rule asks. Drawing q from the arcsine law keeps their variance least.
            odds = np.sqrt(q / (1 - q))
            absent, present = absent * (np.pi / 2 * odds), present * (np.pi / 2 / odds)
        effect = effect * (absent - present)[:, wanted]
        return effect.reshape(*self._shape, -1).mean(axis=1).astype(float)

    def _output(self, scores: list[Array], changes: list, share: Array | float) -> Array:
        """The output with each single model's score moved by a `share` of its change."""
        risks = (
            single.risk(score + share * change)
            for single, score, change in zip(self._scores, scores, changes, strict=True)
        )
        return self._scale.of(_combined(self._predictor, risks))


def _stretch(changes: list[Array], q: Array) -> Array:
    """By how much to lengthen each feature's step, where a vote has a cut.

    Among a thousand features, one hardly ever tips a vote. A step ten times as long does so ten
    times as often, so a tenth of its effect has nearly the same mean and far less noise. That
    holds while the step is at most `_REACH` SD of the score among coalitions of this `q`.
    """
    tiny = np.float32(1e-20)
    squares = [change**2 for change in changes]
    share = sum(one / (one.sum(axis=1, keepdims=True) + tiny) for one in squares) / len(squares)
    return np.maximum(_REACH * np.sqrt(q * (1 - q) / (share + tiny)), 1)


def _parts(predictor: Predictor) -> Iterator[Predictor]:
    yield predictor
    if isinstance(predictor, Vote):
        for member in predictor.members:
            yield from _parts(member)


def _combined(predictor: Predictor, risks: Iterator[Array]) -> Array:
    """The predictor's risk from those of its single models, which come in the order of `_parts`."""
    if not isinstance(predictor, Vote):
        return next(risks)
    members = (_combined(member, risks) for member in predictor.members)
    cut = predictor.cut
    votes = (risk if cut is None else (risk >= cut).astype(np.float32) for risk in members)
    return reduce(np.add, votes) / len(predictor.members)
