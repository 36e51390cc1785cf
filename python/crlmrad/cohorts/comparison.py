"""One cohort against discovery, for `run` and `predict` alike.

Real hospitals differ, and that is a caveat. Another unit or another coding is an error.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from crlmrad.cohorts.outcomes import MONTHS_A_UNIT
from crlmrad.cohorts.profile import Course, Profile, Spread
from crlmrad.messages import listed
from crlmrad.problem_log import ProblemLog
from crlmrad.study.endpoint import Endpoint
from crlmrad.tables.codes import is_code

_OTHER_UNIT, _FAR = 4.0, 2.5  # Ratios of medians.
_OTHER_UNIT_OF_TIME = 6.0
_FAR_EVENT_RATE, _MIRRORED_EVENT_RATE = 0.25, 0.15
_BARELY_OVERLAP = 0.1
_BEYOND_CHANCE = 3.3  # Standard errors: 1 in 1,000.
_LARGEST_SCORE = 20
_FEW = 10
_FEWEST_BLANK = 5
_VOLUME = re.compile(r"volume|(^|[\W_])(vol|ml|cc|[cm]m3)($|[\W_])", re.IGNORECASE)


@dataclass(frozen=True)
class Comparison:
    """How to judge and report one table. `endpoints` are as that table records them.

    `whose` names the reference. Only the `scalable` columns can be put right by a setting.
    """

    reference: Profile
    whose: str
    endpoints: Mapping[str, Endpoint]
    confirmed: Collection[str]
    scalable: Collection[str]
    log: ProblemLog
    here: str = "here"

    def check(self, found: Profile) -> None:
        """Log every way in which `found` departs from the reference."""
        for name, spread in found.columns.items():
            if name in self.reference.columns:
                self._check_values(name, spread, self.reference.columns[name])
                self._check_median(name, spread, self.reference.columns[name])
        for name, course in found.endpoints.items():
            if usual := self.reference.endpoints.get(name):
                self._check_times(name, course, usual)
                self._check_events(name, course, usual)
        for name, ranges in found.features.items():
            self._check_features(name, ranges, self.reference.features.get(name, {}))
            self._check_blank(name, found)

    def _stop(
        self, column: str, problem: str, remedy: str, unless: str = "If the values are right"
    ) -> None:
        if column in self.confirmed:
            self.log.caveat(problem)
        else:
            sure = self.log.how("confirmed", [column])
            self.log.error(problem, f"{remedy} {unless}, {sure}.")

    def _check_values(self, name: str, ours: Spread, theirs: Spread) -> None:
        if len(theirs.levels) == 2 and theirs.n >= _FEW and theirs.whole:
            strange = [value for value in ours.levels if value not in theirs.levels]
            if strange or not ours.levels:
                other = f"{strange[0]:g}" if strange else "other values"
                self._stop(
                    name,
                    f"Column {name!r} holds {theirs.levels[0]:g} and {theirs.levels[1]:g} in "
                    f"{self.whose}, but {other} {self.here}.",
                    f"If it is coded otherwise, {self.log.how('recode', {name: {'OLD': 'NEW'}})}.",
                )
        elif ours.n < _FEW and theirs.whole:
            # Too few rows to show a code by standing apart from each other.
            for value in filter(is_code, ours.levels):
                if value < 0 <= theirs.low or value > 1.7 * theirs.high > 0:
                    self._stop(
                        name,
                        f"{value:g} in {name!r} looks like a code for an unknown value: in "
                        f"{self.whose} it runs from {theirs.low:.0f} to {theirs.high:.0f}.",
                        f"If it is, {self.log.how('missing', {name: [f'{value:g}']})}.",
                    )

    def _check_median(self, name: str, ours: Spread, theirs: Spread) -> None:
        scores = all(one.whole and one.high <= _LARGEST_SCORE for one in (ours, theirs))
        if scores or min(ours.low, theirs.low) < 0 or min(ours.median, theirs.median) <= 0:
            return
        ratio = ours.median / theirs.median
        # A lesion twice as wide is eight times as large.
        apart = max(ratio, 1 / ratio) ** (1 / 3 if _VOLUME.search(name) else 1)
        log_sd = np.log(theirs.q3 / theirs.median) / 0.674
        error = 1.25 * log_sd * np.sqrt(1 / ours.n + 1 / theirs.n)
        outside = not theirs.low / 1.5 <= ours.median <= theirs.high * 1.5
        if ours.n < _FEW:  # One patient may be extreme, but not far beyond all of discovery.
            evident = outside and abs(np.log(ratio)) > 0.8 * _BEYOND_CHANCE * error
        else:
            evident = abs(np.log(ratio)) > _BEYOND_CHANCE * error
        if apart < _FAR or not evident:
            return
        problem = (
            f"The median of {name!r} is {ours.median:.3g} {self.here}, and {theirs.median:.3g} in "
            f"{self.whose}."
        )
        factor = f"{10.0 ** -np.round(np.log10(ratio)):g}" if apart >= _OTHER_UNIT else "FACTOR"
        fix = self.log.how("scale", {name: factor}) if name in self.scalable else "convert it"
        if apart >= _OTHER_UNIT:
            self._stop(name, problem, f"If the unit differs, {fix}.")
        else:
            self.log.caveat(problem, f"If the unit differs, {fix}.")

    def _check_times(self, name: str, ours: Course, theirs: Course) -> None:
        if not (ours.median and theirs.median and ours.months and theirs.months) or ours.n < _FEW:
            return
        endpoint, ratio = self.endpoints[name], ours.median / theirs.median
        if 1 / _FAR < ratio < _FAR:
            return
        column = endpoint.time or str(endpoint.last_contact_date)
        problem = (
            f"The median time to {name} or last contact (column {column!r}) is {ours.median:.3g} "
            f"months {self.here}, and {theirs.median:.3g} in {self.whose}."
        )
        # Short follow-up leaves the events per month as they are; another unit does not.
        slower = (theirs.events / theirs.months) / (max(ours.events, 0.5) / ours.months)
        limit = _OTHER_UNIT_OF_TIME
        if not endpoint.time or not (min(ratio, slower) > limit or max(ratio, slower) < 1 / limit):
            self.log.caveat(problem, "Check the unit of time, and the day that times start from.")
            return
        true_months = MONTHS_A_UNIT[endpoint.time_unit] / ratio
        unit = min(MONTHS_A_UNIT, key=lambda unit: abs(np.log(MONTHS_A_UNIT[unit] / true_months)))
        remedy = f"If these times are {unit}, {self.log.how('time_unit', unit)}."
        if unit == endpoint.time_unit:
            remedy = f"Check the `time_unit` of {self.whose}."
        self._stop(column, problem, remedy)

    def _check_events(self, name: str, ours: Course, theirs: Course) -> None:
        endpoint = self.endpoints[name]
        column = endpoint.event or str(endpoint.event_date)
        remedy = (
            "If it is coded the other way, "
            f"{self.log.how('event_values', {name: [_opposite(endpoint)]})}."
            if endpoint.event
            else ""
        )
        rates = (
            f"By column {column!r}, {ours.rate:.0%} of patients have {name} {self.here}, and "
            f"{theirs.rate:.0%} in {self.whose}."
        )
        pooled = (ours.events + theirs.events) / (ours.n + theirs.n)
        error = np.sqrt(pooled * (1 - pooled) * (1 / ours.n + 1 / theirs.n))
        far = abs(ours.rate - theirs.rate) > max(_FAR_EVENT_RATE, 2.5 * error)
        mirrored = abs(ours.rate - (1 - theirs.rate)) < _MIRRORED_EVENT_RATE
        reversal = _reversal(ours, theirs)
        if reversal > (1 if far and mirrored else _BEYOND_CHANCE):
            when = "longer" if (ours.later or 0) > 0.5 else "shorter"
            rates += f" Only {self.here} do they have {when} times than the other patients."
            if endpoint.event and mirrored:
                return self._stop(column, rates, remedy)
        return self.log.caveat(rates, remedy) if far or reversal > _BEYOND_CHANCE else None

    def _check_blank(self, name: str, found: Profile) -> None:
        """A feature that nobody has is as good as absent: the model would read a constant."""
        never = set(self.reference.blank.get(name, ()))
        if blank := [feature for feature in found.blank[name] if feature not in never]:
            problem = (
                f"{len(blank)} {name} features have values in {self.whose} and none {self.here}: "
                f"{listed(blank, 5)}."
            )
            if found.n < _FEWEST_BLANK:
                self.log.caveat(problem, "They are imputed.")
            else:
                self._stop(name, problem, "Extract them.", "To have them imputed for everyone")

    def _check_features(
        self,
        name: str,
        ours: Mapping[str, tuple[float, float]],
        theirs: Mapping[str, tuple[float, float]],
    ) -> None:
        shared = [feature for feature in ours if feature in theirs]
        ranges = np.array([[one[f] for f in shared] for one in (ours, theirs)]).reshape(2, -1, 2)
        overlap = ranges[..., 1].min(axis=0) - ranges[..., 0].max(axis=0)
        narrower = np.ptp(ranges, axis=2).min(axis=0)
        if apart := [shared[at] for at in np.flatnonzero(overlap < _BARELY_OVERLAP * narrower)]:
            self.log.caveat(
                f"For {len(apart)} of {len(shared)} {name} features, the range {self.here} barely "
                f"overlaps that in {self.whose}: {listed(apart, 5)}.",
                "Check that both were extracted with the same settings and units.",
            )


def _reversal(ours: Course, theirs: Course) -> float:
    """In standard errors, how far events come early in one cohort and late in the other; or 0."""
    if ours.later is None or theirs.later is None or (ours.later > 0.5) == (theirs.later > 0.5):
        return 0
    variance = sum((one.n + 1) / (12 * one.events * (one.n - one.events)) for one in (ours, theirs))
    return float(abs(ours.later - theirs.later) / np.sqrt(variance))


def _opposite(endpoint: Endpoint) -> str:
    return {(): "0", ("1",): "0", ("0",): "1"}.get(tuple(endpoint.event_values or ()), "VALUE")
