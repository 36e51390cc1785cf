"""From a scan and its masks to features, in the order that PyRadiomics takes the steps."""

import logging
from collections.abc import Callable, Iterator

import numpy as np
import SimpleITK as sitk

from crlmrad.features.boxes import as_image
from crlmrad.features.fast.first_order import first_order_features
from crlmrad.features.fast.glcm import glcm_features
from crlmrad.features.fast.laplacian import fits_laplacian, laplacian_of_gaussian
from crlmrad.features.fast.levels import discretise
from crlmrad.features.fast.matrices import Lattice, Texture
from crlmrad.features.fast.ngtdm import ngtdm_features
from crlmrad.features.fast.region import Region, check_size, resegment
from crlmrad.features.fast.resample import sample_region
from crlmrad.features.fast.scan import Scan
from crlmrad.features.fast.shape import shape_features
from crlmrad.features.fast.size_matrix import size_matrix_features
from crlmrad.features.fast.wavelet import wavelet_bands
from crlmrad.features.parameters import Parameters, Settings
from crlmrad.features.settings import Extraction
from crlmrad.imaging.masks import Mask

_log = logging.getLogger(__name__)


def fast_measurer(image: sitk.Image, extraction: Extraction) -> Callable[[Mask], dict[str, float]]:
    """A function from a mask on the image's grid to its features."""
    scan = Scan(image, extraction.parameters.setting, extraction.floor_hu)
    return lambda mask: _measure(sample_region(scan, as_image(mask, image)), extraction.parameters)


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

    lattice = Lattice(region.inside[region.box])
    for image_type in parameters.imageType:
        settings = parameters.settings_for(image_type)
        for image_name, values in _filter(region, image_type, settings):
            texture = Texture(lattice, discretise(values, settings))
            for kind, names in wanted.items():
                found = _class_features(kind, texture, region, settings)
                features |= {f"{image_name}_{kind}_{name}": found[name] for name in names}
    return features


def _filter(
    region: Region, image_type: str, settings: Settings
) -> Iterator[tuple[str, np.ndarray]]:
    """The name of each image of one type, and its values at the region's voxels."""
    if image_type == "Original":
        yield "original", region.values
    elif image_type == "Wavelet":
        for band, values in wavelet_bands(region, settings.wavelet):
            yield f"wavelet-{band}", values
    else:
        for sigma_mm in settings.sigma:
            if fits_laplacian(region, sigma_mm):
                name = f"log-sigma-{str(sigma_mm).replace('.', '-')}-mm-3D"
                yield name, laplacian_of_gaussian(region, sigma_mm)
            else:
                _log.warning("The image is too thin for LoG at %s mm: it is left out.", sigma_mm)


def _class_features(
    kind: str, texture: Texture, region: Region, settings: Settings
) -> dict[str, float]:
    levels = texture.levels
    match kind:
        case "firstorder":
            voxel_mm3 = float(region.spacing.prod())
            return first_order_features(levels, settings.voxelArrayShift, voxel_mm3)
        case "glcm":
            return glcm_features(texture.co_occurrences(), levels.present)
        case "ngtdm":
            return ngtdm_features(texture.tone_differences(), levels.present, levels.counts)
        case "glrlm":
            return size_matrix_features(kind, texture.run_lengths(), levels.present)
        case "glszm":
            return size_matrix_features(kind, texture.zone_sizes(), levels.present)
        case _:
            return size_matrix_features(kind, texture.dependences(settings.gldm_a), levels.present)
