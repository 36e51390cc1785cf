"""The evenly spaced stacks that slices at given heights can be read as."""

from dataclasses import dataclass

import numpy as np

from crlmrad.errors import InputError
from crlmrad.imaging.geometry import ROUNDING_MM

_MOST_STACKS = 4
_MOST_GROWTH = 10


@dataclass(frozen=True, eq=False)
class Stack:
    """Planes from `start_mm`, `step_mm` apart.

    `sources` holds each plane's place among the slices, with a fraction if it lies between two.
    `gaps` are the heights of each pair of neighbouring slices that are not neighbouring planes.
    """

    start_mm: float
    step_mm: float
    sources: np.ndarray
    gaps: tuple[tuple[float, float], ...] = ()

    def describe(self, gap: tuple[float, float]) -> str:
        return (
            f"A slice is missing or the spacing is uneven: slices jump from {gap[0]:g} to "
            f"{gap[1]:g} mm (elsewhere {round(self.step_mm, 3):g} mm apart)"
        )


def stacks_of(heights: np.ndarray) -> list[Stack]:
    """One stack if the ascending `heights` are even; else one for each even run, longest first."""
    steps = np.diff(heights)
    if steps.min() < 0.01:
        raise InputError(
            "Slice positions repeat, and no header tells the acquisitions apart. "
            "Export each acquisition as a series of its own."
        )
    tolerance = min(ROUNDING_MM, 0.3 * float(np.median(steps)))
    if np.abs(heights - np.linspace(heights[0], heights[-1], len(heights))).max() <= tolerance:
        return [_even(heights, tolerance)]
    runs, first = [], 0
    for last in range(1, len(steps) + 1):
        if last == len(steps) or abs(steps[last] - steps[first:last].mean()) > tolerance:
            runs.append(np.arange(first, last + 1))
            first = last
    longest = sorted((run for run in runs if len(run) > 2), key=len, reverse=True)[:_MOST_STACKS]
    stacks = {s.gaps: s for run in longest if (s := _extended(heights, run, tolerance))}
    if not stacks:
        raise InputError(
            "The spacing is uneven throughout. Export the whole series, or exclude the patient."
        )
    return list(stacks.values())


def _even(heights: np.ndarray, tolerance: float) -> Stack:
    """Rounded positions give 0.6253 mm for 0.625, which would move voxels across a 5 mm margin."""
    planes = np.arange(len(heights), dtype=float)
    step = (heights[-1] - heights[0]) / planes[-1]
    nominal = round(step * 40) / 40
    starts = heights - planes * nominal
    if np.ptp(starts) < min(tolerance, np.ptp(heights - planes * step)):
        return Stack((starts.min() + starts.max()) / 2, nominal, planes)
    return Stack(heights[0], step, planes)


def _extended(heights: np.ndarray, run: np.ndarray, tolerance: float) -> Stack | None:
    """The spacing of `run`, carried on over the whole series."""
    step, start = np.polyfit(run - run[0], heights[run], 1)
    for _ in range(3):
        planes = ((heights - start) / step).round()
        on_plane = np.abs(heights - start - planes * step) <= tolerance
        if on_plane.sum() < 2:
            return None
        step, start = np.polyfit(planes[on_plane], heights[on_plane], 1).round(9)
    low = np.ceil((heights[0] - tolerance - start) / step)
    high = np.floor((heights[-1] + tolerance - start) / step)
    if high - low > _MOST_GROWTH * len(heights):
        return None
    sources = np.interp(start + np.arange(low, high + 1) * step, heights, np.arange(len(heights)))
    on_plane &= (planes >= low) & (planes <= high)
    sources[(planes[on_plane] - low).astype(int)] = np.flatnonzero(on_plane)
    regular = on_plane[:-1] & on_plane[1:] & (np.diff(planes) == 1)
    gaps = tuple((float(heights[i]), float(heights[i + 1])) for i in np.flatnonzero(~regular))
    return Stack(start + low * step, step, sources, gaps)
