"""Tell a mask whose edges were interpolated, such as 0/255 after resampling, from a label map."""

import numpy as np
from scipy import ndimage

from crlmrad.imaging.masks import bounding_box

_LEAST_FULL = 50
# Cubic interpolation overshoots at both ends of an edge, and ripples beyond them.
_OVERSHOOT, _RIPPLE = 0.5, 0.05


def soft_level(values: np.ndarray) -> int:
    """The value that stands for inside, such as 255, if the others are its edge; otherwise 0.

    The voxels of an edge lie on a slope, each beside a higher one. Those of a label are level.
    """
    high = float(values.max(initial=0))
    if values.ndim != 3 or not _LEAST_FULL <= high < 2**31:
        return 0
    values = values[bounding_box(values)]
    if 200 <= high <= 255 * (1 + _OVERSHOOT):
        full = 255
    else:
        levels, counts = np.unique(values[values > high / 2].round(), return_counts=True)
        full = int(levels[counts.argmax()])
    if high > full * (1 + _OVERSHOOT) or values.min() < -full * _OVERSHOOT:
        return 0
    edge = (values > full * _RIPPLE) & (values < full * (1 - _RIPPLE))
    if not edge.any():
        return 0
    on_slope = ndimage.maximum_filter(values, size=3)[edge] > values[edge]
    return full if on_slope.mean() > 0.8 else 0
