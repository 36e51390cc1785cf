"""The images that features are computed on, under PyRadiomics' names."""

import logging
from collections.abc import Iterator

import numpy as np

from crlmrad.features.fast.laplacian import fits_laplacian, laplacians_of_gaussian
from crlmrad.features.fast.region import Region
from crlmrad.features.fast.wavelet import wavelet_bands
from crlmrad.features.names import laplacian_name
from crlmrad.features.parameters import Parameters, Settings

_log = logging.getLogger(__name__)


def filtered_images(
    region: Region, parameters: Parameters
) -> Iterator[tuple[str, np.ndarray, Settings]]:
    """The name of each image, its values at the region's voxels, and its settings."""
    for image_type in parameters.imageType:
        settings = parameters.settings_for(image_type)
        if image_type == "Original":
            yield "original", region.values, settings
        elif image_type == "Wavelet":
            for band, values in wavelet_bands(region, settings.wavelet):
                yield f"wavelet-{band}", values, settings
        else:
            fitting = [sigma for sigma in settings.sigma if fits_laplacian(region, sigma)]
            for sigma_mm in settings.sigma:
                if sigma_mm not in fitting:
                    _log.warning(
                        "The image is too thin for LoG at %s mm: it is left out.", sigma_mm
                    )
            for sigma_mm, values in zip(
                fitting, laplacians_of_gaussian(region, fitting), strict=True
            ):
                yield laplacian_name(sigma_mm), values, settings
