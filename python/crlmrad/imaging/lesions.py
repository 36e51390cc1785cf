"""From lesion segments to distinct lesions."""

import itertools
from collections.abc import Collection, Sequence

import numpy as np
from scipy import ndimage

from crlmrad.errors import InputError
from crlmrad.imaging.limits import MAX_PARTS
from crlmrad.imaging.masks import Mask, union
from crlmrad.imaging.plausibility import MIN_LESION_VOXELS
from crlmrad.imaging.remedies import doubt, setting

_RINGS_SOUGHT = 50


def distinct_lesions(
    segments: Sequence[tuple[str, Mask]], trust: Collection[str] = ()
) -> tuple[list[Mask], list[str]]:
    """The 26-connected parts of the named `segments`, largest first, and any warning about them.

    A part that lies mostly within a larger one is the same lesion stored again, and is dropped.
    Equal volumes are ordered by position, so that the order of segments never matters.
    """
    parts = [(owner, part) for owner, (_, mask) in enumerate(segments) for part in parts_of(mask)]
    parts.sort(key=lambda item: (-item[1].count, *item[1].start))
    kept: list[tuple[int, Mask]] = []
    within: dict[int, list[tuple[int, Mask]]] = {}
    for owner, part in parts:
        twins = (i for i, (of, other) in enumerate(kept) if of != owner and _within(part, other))
        if (twin := next(twins, None)) is None:
            kept.append((owner, part))
        else:
            within.setdefault(twin, []).append((owner, part))
    warnings = []
    for index, inner in within.items():
        (owner, outer), (of, largest) = kept[index], inner[0]
        if _surrounds(outer, union([part for _, part in inner])):
            warnings += _margin(segments[owner][0], segments[of][0], trust)
        elif index == 0 and largest.overlap(outer) < outer.count:
            warnings.append(
                "The largest lesion is outlined twice, differently; the larger is used."
            )
    for (owner, outer), (of, core) in itertools.permutations(kept[:_RINGS_SOUGHT], 2):
        if owner != of and _rings(outer, core):
            warnings += _margin(segments[owner][0], segments[of][0], trust)
    return [part for _, part in kept], warnings


def parts_of(segment: Mask) -> list[Mask]:
    labels, count = ndimage.label(segment.voxels, np.ones((3, 3, 3)))
    if count > MAX_PARTS:
        raise InputError(
            f"A lesion mask falls into {count:,} pieces; the limit is {MAX_PARTS:,}. "
            "Remove its stray voxels."
        )
    return [
        Mask(labels[box] == label, segment.start + np.array([side.start for side in box]))
        for label, box in enumerate(ndimage.find_objects(labels), start=1)
    ]


def _margin(outer: str, inner: str, trust: Collection[str]) -> list[str]:
    cause = f"The outline of {outer} surrounds that of {inner}, so it may be only a margin."
    remedy = f"Leave one out with {setting('ignore', 'NAME')} or in the table of images"
    return doubt(cause, remedy, "outlines", trust)


def _rings(outer: Mask, core: Mask) -> bool:
    """Whether `outer` is a shell around `core`."""
    if (outer.start > core.start).any() or (outer.stop < core.stop).any():
        return False
    rim = core.rim()
    return core.count >= MIN_LESION_VOXELS and rim.overlap(outer) > 0.6 * rim.count


def _within(part: Mask, other: Mask) -> bool:
    return 2 * part.overlap(other) > part.count


def _surrounds(outer: Mask, inner: Mask) -> bool:
    """Two readers' outlines cross each other; a margin holds all of its lesion and much more."""
    enclosed = inner.overlap(outer) >= 0.95 * inner.count
    return enclosed and inner.count >= MIN_LESION_VOXELS and outer.count > 1.25 * inner.count
