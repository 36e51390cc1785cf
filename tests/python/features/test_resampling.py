"""Resampling a part of the scan gives what PyRadiomics gets from the whole, to the last bit."""

import platform

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from crlmrad.features.fast.resample import sample_region
from crlmrad.features.fast.scan import Scan
from crlmrad.features.parameters import Settings
from crlmrad.imaging.masks import Mask
from features.scenes import ball, mask_on, needs_pyradiomics, scan

SPACINGS = [(1, 1, 3), (1, 1, 5), (0.5, 0.5, 2.5), (0.743, 0.743, 1.6), (0.9765625, 0.9765625, 2)]
# Elsewhere ITK's compiler fuses products and sums, which rounds them differently.
LAST_BIT = 0 if platform.machine() == "x86_64" else 1e-9


@needs_pyradiomics
@pytest.mark.filterwarnings("ignore:::radiomics")
@examples(max_examples=25)
@given(st.integers(0, 2**32 - 1))
def test_any_place_in_any_scan(seed):
    from radiomics.imageoperations import resampleImage

    rng = np.random.default_rng(seed)
    shape = rng.permutation([rng.integers(3, 22), rng.integers(15, 40), rng.integers(110, 140)])
    image = scan(rng.integers(-1000, 1000, shape).astype(float), SPACINGS[rng.integers(5)])
    image.SetOrigin(rng.uniform(-300, 300, 3).round(rng.integers(4)))
    # A third of the centres lie on each face of the scan.
    inside = ball(image, 5.5, (rng.integers(-shape, 2 * shape)).clip(0, shape - 1))
    settings = Settings(resampledPixelSpacing=[1, 1, 1], padDistance=4)

    values, mask = resampleImage(image, mask_on(image, inside), **dict(settings))
    found = sample_region(Scan(image, settings, None), Mask.cropped(inside))
    np.testing.assert_array_equal(found.inside, sitk.GetArrayViewFromImage(mask))
    np.testing.assert_allclose(found.image, sitk.GetArrayViewFromImage(values), 0, LAST_BIT)
    assert found.origin == values.GetOrigin()


@pytest.mark.parametrize("spacing", SPACINGS)
def test_only_the_scan_near_a_region_is_read(monkeypatch, spacing):
    image, read = scan(np.zeros((8, 300, 300), np.int16), spacing), []
    intensities = Scan.intensities

    def counted(self, box=()):
        read.append(intensities(self, box))
        return read[-1]

    monkeypatch.setattr(Scan, "intensities", counted)
    settings = Settings(resampledPixelSpacing=[1, 1, 1])
    sample_region(Scan(image, settings, -1024), Mask.cropped(ball(image, 5, (0, 150, 150))))
    assert 0 < sum(part.size for part in read) < image.GetNumberOfPixels() / 4
