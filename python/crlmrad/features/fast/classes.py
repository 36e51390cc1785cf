"""From matrices to the features of one class, for a region or for the kernels of a map."""

from collections.abc import Collection
from typing import Protocol

import numpy as np

from crlmrad.features.fast.cells import Cells
from crlmrad.features.fast.first_order import first_order_features
from crlmrad.features.fast.glcm import glcm_features
from crlmrad.features.fast.lattice import DIRECTIONS
from crlmrad.features.fast.levels import Levels
from crlmrad.features.fast.ngtdm import ngtdm_features
from crlmrad.features.fast.size_matrix import size_matrix_features
from crlmrad.features.parameters import Settings


class Samples(Protocol):
    """Sets of voxels of one image, and their matrices at distance 1 (IBSI: Zwanenburg, 2020)."""

    @property
    def levels(self) -> Levels:
        """The grey levels of the whole region."""

    def intensities(self) -> np.ndarray:
        """A row for each sample, which begins with its voxels' values."""

    def ranked(self, ranks: np.ndarray) -> np.ndarray:
        """The value that has each rank, from 0, in the sample of its row."""

    def histogram(self) -> Cells:
        """The voxels of each level."""

    def co_occurrences(self) -> Cells:
        """GLCM: in each direction, the pairs of neighbours of levels i and j, where i <= j."""

    def run_lengths(self) -> Cells:
        """GLRLM: straight runs of one level, in each direction in which two voxels line up."""

    def zone_sizes(self) -> Cells:
        """GLSZM: connected zones of one level."""

    def dependences(self, tolerance: int) -> Cells:
        """GLDM: each voxel, together with its neighbours within `tolerance` of its level."""

    def tone_differences(self) -> np.ndarray:
        """NGTDM: for each cell of the histogram, the sum of |level - neighbours' mean level|."""


def class_features(
    kind: str, names: Collection[str], samples: Samples, settings: Settings, voxel_mm3: float
) -> dict[str, np.ndarray]:
    """The features `names` of the class `kind`, each with a value for every sample."""
    match kind:
        case "firstorder":
            values, shift = samples.intensities(), settings.voxelArrayShift
            found = first_order_features(
                values, samples.ranked, samples.histogram(), shift, voxel_mm3
            )
        case "glcm":
            pairs, present = samples.co_occurrences(), samples.levels.present
            found = glcm_features(pairs, len(DIRECTIONS), present, "MCC" in names)
        case "ngtdm":
            found = ngtdm_features(samples.histogram(), samples.tone_differences())
        case "glrlm":
            found = size_matrix_features(kind, samples.run_lengths(), len(DIRECTIONS))
        case "glszm":
            found = size_matrix_features(kind, samples.zone_sizes())
        case _:
            found = size_matrix_features(kind, samples.dependences(settings.gldm_a))
    return {name: found[name] for name in names}
