"""A liver that nobody drew by hand, packed small enough to cache and to send with its case."""

import hashlib
import zlib
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import SimpleITK as sitk

from crlmrad.imaging.case import Case
from crlmrad.imaging.geometry import Grid
from crlmrad.imaging.masks import Mask


@dataclass(frozen=True, eq=False)
class Outline:
    """A mask on its scan's `grid`, as the compressed bits of its bounding box."""

    grid: Grid
    start: tuple[int, ...]
    shape: tuple[int, ...]
    bits: bytes = field(repr=False)

    @classmethod
    def of(cls, image: sitk.Image) -> Self:
        mask = Mask.cropped(sitk.GetArrayViewFromImage(image))
        bits = zlib.compress(np.packbits(mask.voxels).tobytes())
        return cls(Grid.of(image), tuple(mask.start.tolist()), mask.voxels.shape, bits)

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.start, self.shape)).encode() + self.bits).hexdigest()

    def image(self) -> sitk.Image:
        """The outline as zeros and ones over the whole scan."""
        packed = np.frombuffer(zlib.decompress(self.bits), np.uint8)
        voxels = np.unpackbits(packed, count=int(np.prod(self.shape))).reshape(self.shape)
        return self.grid.mask_image(Mask(voxels.view(bool), np.array(self.start)))


@dataclass(frozen=True, kw_only=True)
class OutlinedCase(Case):
    """A case whose liver is `outline`: the network's, or one that the user has `corrected`."""

    outline: Outline
    corrected: bool = False

    @property
    def recipe(self) -> dict[str, Any]:
        return super().recipe | {"outline": [self.outline.digest, self.corrected]}
