"""The fast engine's maps: the same grid, filters, bins and formulas as a region's features."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import SimpleITK as sitk

from crlmrad.features.boxes import widen
from crlmrad.features.fast.classes import class_features
from crlmrad.features.fast.filters import filtered_images
from crlmrad.features.fast.levels import discretise
from crlmrad.features.fast.region import Region, check_size, resegment
from crlmrad.features.fast.resample import sample_region
from crlmrad.features.fast.scan import Scan
from crlmrad.features.maps.kernels import Kernels, footprint
from crlmrad.features.parameters import Parameters, Settings
from crlmrad.features.settings import Extraction
from crlmrad.imaging.masks import Box, Mask

# Kernels are counted this many voxels at a time, which keeps their matrices in the cache.
_BATCH_VOXELS = 27_000
_LEAST_BATCH = 32


@dataclass(frozen=True, eq=False)
class Mapper:
    """A region of `image`, resampled and ready to be mapped."""

    image: sitk.Image
    region: Region
    parameters: Parameters

    @cached_property
    def box(self) -> Box:
        """The part of the region's grid that a map covers: all that a kernel can reach."""
        radius = self.parameters.voxelSetting.kernelRadius
        return widen(self.region.box, radius, self.region.image.shape)

    @property
    def inside(self) -> np.ndarray:
        return self.region.inside[self.box]

    def as_image(self, voxels: np.ndarray) -> sitk.Image:
        """An array of the shape of `box`, placed in the scan's coordinates."""
        placed = sitk.GetImageFromArray(voxels)
        placed.SetSpacing(self.region.spacing[::-1])
        placed.SetDirection(self.image.GetDirection())
        placed.SetOrigin(self.region.origin)
        placed.SetOrigin(
            placed.TransformIndexToPhysicalPoint([int(s.start) for s in self.box[::-1]])
        )
        return placed

    def maps(self, threads: int) -> Iterator[tuple[str, sitk.Image]]:
        """Every map in turn. The values of one filtered image are held at a time."""
        centres = np.flatnonzero(self.inside)
        canvas = np.full(self.inside.shape, self.parameters.voxelSetting.initValue, np.float32)
        for name, values in self.values(self.inside, threads):
            canvas.ravel()[centres] = values
            yield name, self.as_image(canvas)

    def values(self, centres: np.ndarray, threads: int) -> Iterator[tuple[str, np.ndarray]]:
        """Each feature at the voxels of `box` where `centres` is true."""
        counted = self.region
        if not self.parameters.voxelSetting.maskedKernel:
            everything = np.zeros_like(counted.inside)
            everything[self.box] = True
            counted = replace(counted, inside=everything)
        for image_name, values, settings in filtered_images(counted, self.parameters):
            found = self._measure(values, counted.inside[self.box], centres, settings, threads)
            # Let go as they are handed over, since the caller may be keeping every map.
            for name in list(found):
                yield f"{image_name}_{name}", found.pop(name)

    def _measure(
        self,
        values: np.ndarray,
        counted: np.ndarray,
        centres: np.ndarray,
        settings: Settings,
        threads: int,
    ) -> dict[str, np.ndarray]:
        """The features at `centres`, of the image that has `values` at the voxels `counted`."""
        radii = np.minimum(self.parameters.voxelSetting.kernelRadius, np.subtract(counted.shape, 1))
        if settings.force2D:
            radii[settings.force2Ddimension] = 0
        border, shape = radii[:, None].repeat(2, axis=1), footprint(radii)
        counted, positions = np.pad(counted, border), np.flatnonzero(np.pad(centres, border))
        steps = shape.places @ counted.strides

        levels = discretise(values.astype(np.float64), settings)
        intensities, grid = np.full(counted.shape, np.inf), np.zeros(counted.shape, np.int16)
        intensities[counted], grid[counted] = values, levels.of_voxel

        wanted, voxel_mm3 = self.parameters.features, float(self.region.spacing.prod())
        keys = [f"{kind}_{name}" for kind, names in wanted.items() for name in names]
        rows = {key: np.empty(len(positions), np.float32) for key in keys}
        batch = max(_BATCH_VOXELS // len(steps), _LEAST_BATCH)

        def fill(start: int) -> None:
            some = slice(start, start + batch)
            kernels = Kernels(shape, steps[:, None] + positions[some], intensities, grid, levels)
            for kind, names in wanted.items():
                found = class_features(kind, names, kernels, settings, voxel_mm3)
                for name in names:
                    rows[f"{kind}_{name}"][some] = found[name]

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, range(0, len(positions), batch)))
        return rows


def mapper(image: sitk.Image, mask: Mask, extraction: Extraction) -> Mapper:
    """Resample the region `mask` of an image in LPS, for settings that name no shape feature."""
    settings = extraction.parameters.setting
    drawn = sample_region(Scan(image, settings, extraction.floor_hu), mask)
    check_size(drawn, settings)
    return Mapper(image, resegment(drawn, settings), extraction.parameters)
