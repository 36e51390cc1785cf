"""A whole CT, whose intensities are converted only where they are needed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.features.parameters import Settings
from crlmrad.imaging.masks import Box


@dataclass(frozen=True, eq=False)
class Scan:
    """An image with the floor and the normalisation that its settings ask for."""

    image: sitk.Image
    settings: Settings
    floor_hu: float | None

    @property
    def dtype(self) -> np.dtype:
        """The type that resampled values are rounded to: PyRadiomics keeps the image's own."""
        if self.settings.normalize or self.floor_hu is not None:
            return np.dtype(np.float64)
        return sitk.GetArrayViewFromImage(self.image).dtype

    def intensities(self, box: Box = ()) -> np.ndarray:
        """A float64 copy of a box of the scan, by default all of it."""
        values = self._floored(sitk.GetArrayViewFromImage(self.image)[box])
        if self.settings.normalize:
            mean, sd = self._mean_and_sd
            values -= mean
            values *= 1 / sd
            if limit := self.settings.removeOutliers:
                values.clip(-limit, limit, out=values)
            values *= self.settings.normalizeScale
        return values

    def _floored(self, stored: np.ndarray) -> np.ndarray:
        values = stored.astype(np.float64)
        return values if self.floor_hu is None else values.clip(min=self.floor_hu, out=values)

    @cached_property
    def _mean_and_sd(self) -> tuple[float, float]:
        """Of every voxel in the scan, padding included."""
        stored = sitk.GetArrayViewFromImage(self.image)
        total = squares = 0.0
        for plane in stored:
            values = self._floored(plane).ravel()
            total += values.sum()
            squares += values @ values
        variance = (squares - total * total / stored.size) / (stored.size - 1)
        if not variance > 0:
            raise InputError("The image holds one value only, so it cannot be normalised.")
        return total / stored.size, np.sqrt(variance)
