"""Sort a patient's slices into series, and a series into its passes through the body."""

import itertools
from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from crlmrad.imaging.dicom.series import Series
from crlmrad.imaging.dicom.slices import Slice, grouped

_MOST_PASSES = 8
_LEAST_SLICES = 4


def stack(slices: Iterable[Slice]) -> list[Series]:
    """Sort one patient's slices into series. Copies count once; lone images are dropped."""
    distinct = {(s.series_uid, s.uid, s.frame, s.instance, s.height): s for s in slices}
    found = []
    for members in grouped(distinct.values(), _series_key).values():
        if len({one.height for one in members}) < 2:
            continue
        parts = _acquisitions(members)
        for index, part in enumerate(parts, start=1):
            label = f"CT series {part[0].series_number or 'without a number'}"
            label += f", acquisition {index}" if len(parts) > 1 else ""
            ordered = tuple(sorted(part, key=lambda one: one.height))
            found.append(Series(ordered, label, index if len(parts) > 1 else 0))
    return [series for series in found if len(series.slices) > 1]


def _series_key(one: Slice) -> Hashable:
    return one.series_uid, one.frame_of_reference, one.shape, *one.steps.round(3).flat


def _acquisitions(slices: list[Slice]) -> list[list[Slice]]:
    """Split a series that covers the same place twice, by the first header that separates it."""
    passes = max(Counter(one.height for one in slices).values())
    slices = sorted(slices, key=lambda one: (one.instance, one.frame))
    splits = [
        list(grouped(slices, dict(zip(slices, values, strict=True)).get).values())
        for values in zip(*(one.phases for one in slices), strict=True)
    ]
    distinct = [
        parts
        for parts in [*splits, _sweeps(slices)]
        if len(parts) > 1 and all(len({s.height for s in p}) == len(p) for p in parts)
    ]
    exact = (parts for parts in distinct if len(parts) == passes)
    return next(itertools.chain(exact, filter(_are_passes, distinct)), [slices])


def _are_passes(parts: list[list[Slice]]) -> bool:
    """Passes interleave, each at a spacing of its own. The blocks of one scan follow each other."""
    if len(parts) > _MOST_PASSES or min(map(len, parts)) < _LEAST_SLICES:
        return False
    heights = sorted(sorted(one.height for one in part) for part in parts)
    gaps = [np.diff(part) for part in heights]
    regular = all(np.mean(np.abs(g - np.median(g)) < 0.15) > 0.8 for g in gaps)
    return regular and any(low[-3] > high[0] for low, high in itertools.pairwise(heights))


def _sweeps(slices: list[Slice]) -> list[list[Slice]]:
    """Cut slices, in the order of their numbers, wherever the table stops or turns back."""
    sweeps = [slices[:1]]
    for before, one in itertools.pairwise(slices):
        step, sweep = one.height - before.height, sweeps[-1]
        if step == 0 or step * (before.height - sweep[0].height) < 0:
            sweeps.append([one])
        else:
            sweep.append(one)
    return sweeps
