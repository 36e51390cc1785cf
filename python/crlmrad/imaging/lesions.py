"""From lesion segments to distinct lesions."""

from collections.abc import Sequence

import cc3d
import numpy as np

from crlmrad.errors import InputError
from crlmrad.imaging.masks import Mask

MAX_PARTS = 2_000


def distinct_lesions(segments: Sequence[Mask]) -> tuple[list[Mask], list[str]]:
    """The 26-connected parts of `segments`, largest first, and any warning about them.

    A part that lies mostly within a larger one is the same lesion stored again, and is dropped.
    Equal volumes are ordered by position, so that the order of segments never matters.
    """
    parts = [(owner, part) for owner, mask in enumerate(segments) for part in _parts(mask)]
    parts.sort(key=lambda item: (-item[1].count, *item[1].start))
    kept: list[tuple[int, Mask]] = []
    warnings = []
    for owner, part in parts:
        twin = next(
            (other for of, other in kept if of != owner and 2 * part.overlap(other) > part.count),
            None,
        )
        if twin is None:
            kept.append((owner, part))
        elif twin is kept[0][1] and part.overlap(twin) < twin.count:
            warnings = ["The largest lesion is outlined twice, differently; the larger is used."]
    return [part for _, part in kept], warnings


def _parts(segment: Mask) -> list[Mask]:
    labels, count = cc3d.connected_components(segment.voxels, connectivity=26, return_N=True)
    if count > MAX_PARTS:
        raise InputError(
            f"A lesion mask falls into {count:,} pieces; the limit is {MAX_PARTS:,}. "
            "Remove its stray voxels."
        )
    boxes = cc3d.statistics(labels)["bounding_boxes"]
    return [
        Mask(labels[box] == label, segment.start + np.array([side.start for side in box]))
        for label, box in enumerate(boxes[1:], start=1)
    ]
