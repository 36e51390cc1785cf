"""Feature maps as images in the scan's coordinates."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import loky
import SimpleITK as sitk

from crlmrad.errors import InputError
from crlmrad.features.maps.choice import (
    map_names,
    matching,
    narrowed,
    needs_pyradiomics,
    without_shape,
)
from crlmrad.features.maps.engine import mapper
from crlmrad.features.placing import placed_mask, usable_image
from crlmrad.features.reference import reference_maps
from crlmrad.features.settings import Extraction, load_extraction
from crlmrad.imaging.masks import Mask

MAX_HELD_BYTES = 8e9


def feature_maps(
    image: sitk.Image,
    mask: sitk.Image,
    extraction: str | Path | Extraction = "hounsfield",
    *,
    features: str | Sequence[str] = (),
    jobs: int | None = None,
) -> dict[str, sitk.Image]:
    """A map of each feature over one region, under PyRadiomics' names and its `voxelSetting`.

    `extraction` is `hounsfield`, `paper` or the path of a PyRadiomics parameter file. `features`
    keeps only some, by name or by a pattern such as `original_glcm_*`. Shape features have no map.
    Each map is a float32 image of the region's box, on the grid where features are computed.
    `jobs` is the number of threads, by default one a core.
    """
    patterns = [features] if isinstance(features, str) else features
    settings = load_extraction(extraction)
    return dict(each_map(image, mask, settings, patterns, jobs, most_bytes=MAX_HELD_BYTES))


def each_map(
    image: sitk.Image,
    mask: sitk.Image | Mask,
    extraction: Extraction,
    patterns: Sequence[str] = (),
    jobs: int | None = None,
    most_bytes: float = float("inf"),
) -> Iterator[tuple[str, sitk.Image]]:
    """`feature_maps` one at a time, for a caller that need not hold them all."""
    extraction, image = without_shape(extraction), usable_image(image)
    region = placed_mask(mask, image, extraction)
    if needs_pyradiomics(extraction):
        made = reference_maps(image, region, extraction)
        for name in matching(patterns or ["*"], list(made)):
            yield name, sitk.Cast(made.pop(name), sitk.sitkFloat32)
        return
    names = matching(patterns or ["*"], map_names(extraction))
    ready = mapper(image, region, narrowed(extraction, names))
    if (size := 4 * ready.inside.size * len(names)) > most_bytes:
        raise InputError(
            f"The {len(names):,} maps of this region would take {size / 1e9:,.1f} GB; the limit is "
            f"{most_bytes / 1e9:g} GB. Choose some with `features`, or write them to files with "
            "`crlmrad maps`."
        )
    lacking = set(names)
    for name, one in ready.maps(jobs or loky.cpu_count()):
        if name in lacking:
            lacking.remove(name)
            yield name, one
    if len(lacking) == len(names):
        raise InputError(f"The scan is too thin for {names[0]}. Choose a smaller sigma.")
