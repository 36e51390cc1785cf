"""From a scan and its masks to features, in the order that PyRadiomics takes the steps."""

from collections.abc import Callable

import SimpleITK as sitk

from crlmrad.features.fast.classes import class_features
from crlmrad.features.fast.filters import filtered_images
from crlmrad.features.fast.lattice import Lattice
from crlmrad.features.fast.levels import discretise
from crlmrad.features.fast.matrices import Texture
from crlmrad.features.fast.region import Region, check_size, resegment
from crlmrad.features.fast.resample import sample_region
from crlmrad.features.fast.scan import Scan
from crlmrad.features.fast.shape import shape_features
from crlmrad.features.parameters import Parameters
from crlmrad.features.settings import Extraction
from crlmrad.imaging.masks import Mask


def fast_measurer(image: sitk.Image, extraction: Extraction) -> Callable[[Mask], dict[str, float]]:
    """A function from a mask on the image's grid to its features."""
    scan = Scan(image, extraction.parameters.setting, extraction.floor_hu)
    return lambda mask: _measure(sample_region(scan, mask), extraction.parameters)


def _measure(drawn: Region, parameters: Parameters) -> dict[str, float]:
    general = parameters.setting
    check_size(drawn, general)
    region = resegment(drawn, general)

    wanted = parameters.features
    features = {}
    if names := wanted.pop("shape", None):
        outline = region if general.resegmentShape else drawn
        shape = shape_features(outline.inside[outline.box], outline.spacing)
        features = {f"original_shape_{name}": shape[name] for name in names}
    if not wanted:
        return features

    lattice, voxel_mm3 = Lattice(region.inside[region.box]), float(region.spacing.prod())
    for image_name, values, settings in filtered_images(region, parameters):
        texture = Texture(lattice, discretise(values, settings))
        for kind, names in wanted.items():
            for name, value in class_features(kind, names, texture, settings, voxel_mm3).items():
                features[f"{image_name}_{kind}_{name}"] = value[0]
    return features
