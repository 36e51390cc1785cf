"""Name the structures that the study passes over, though they may be lesions."""

from collections.abc import Sequence

import numpy as np

from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask
from crlmrad.imaging.names import is_lesion, listing
from crlmrad.imaging.remedies import setting


def check_unused(
    unused: Sequence[tuple[str, np.ndarray]], liver: Mask | None, lesions: Mask, grid: Grid
) -> list[str]:
    """`unused` holds each structure's printable name and some points inside it.

    Without a liver to look in, only the name can suggest a lesion.
    """
    names = []
    for name, points in unused:
        indices = grid.indices(points).round().astype(int)
        if not len(indices) or lesions.holds(indices).mean() > 0.8:
            continue
        if _enclosed(indices, liver).mean() >= 0.5 if liver else is_lesion(name.strip("'")):
            names.append(name)
    if not names:
        return []
    where = "Inside the liver but not used" if liver else "Named like a lesion but not used"
    return [
        f"{where}: {listing(names)}. Add any lesion to `lesions`, and put the rest under "
        f"{setting('ignore', 'NAME')}."
    ]


def _enclosed(indices: np.ndarray, liver: Mask) -> np.ndarray:
    """Whether liver lies on both sides of each voxel: its mask may leave a hole for a lesion."""
    enclosed = liver.spans(indices)
    z, y, x = (indices[enclosed] - liver.start).T
    between = np.zeros(len(z), bool)
    for lines, at in ((liver.voxels[z, y, :], x), (liver.voxels[z, :, x], y)):
        side = np.arange(lines.shape[1]) - at[:, None]
        between |= (lines & (side <= 0)).any(axis=1) & (lines & (side >= 0)).any(axis=1)
    enclosed[enclosed] = between
    return enclosed
