"""What `extract_features` accepts, and what it refuses."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

from crlmrad import InputError, extract_features
from crlmrad.features.extract import extract_regions
from features.scenes import ball, lesion, mask_on, scan, settings


def test_values_do_not_depend_on_how_image_and_mask_were_stored():
    image, mask = lesion()
    stored = sitk.DICOMOrient(image, "RAI"), sitk.DICOMOrient(mask[2:, 1:-2, 1:] * 255, "PSL")
    pd.testing.assert_series_equal(
        extract_features(*stored), extract_features(image, mask), rtol=1e-6
    )


def test_regions_extracted_together_equal_those_extracted_alone():
    image, mask = lesion()
    masks = {"lesion": mask, "around": mask_on(image, ball(image, 9) & ~ball(image, 6))}
    for name, values in extract_regions(image, masks, "paper").items():
        assert values.equals(extract_features(image, masks[name], "paper"))


def test_the_label_chooses_among_several():
    image, mask = lesion()
    labels = mask + mask_on(image, ball(image, 8))
    chosen = extract_features(image, labels, settings(setting={"label": 2}))
    assert chosen.equals(extract_features(image, mask, settings()))
    with pytest.raises(InputError, match=r"holds \[1, 2\], not label 3"):
        extract_features(image, labels, settings(setting={"label": 3}))


def test_unusable_images_and_masks_are_refused():
    image, mask = lesion()
    voxels = sitk.GetArrayFromImage(image).astype(float)
    with pytest.raises(InputError, match="mask is empty"):
        extract_features(image, mask * 0)
    with pytest.raises(InputError, match="3-D"):
        extract_features(image[:, :, 4], mask[:, :, 4])
    with pytest.raises(InputError, match="not numbers"):
        extract_features(scan(np.where(voxels > 100, np.nan, voxels)), mask)
    with pytest.raises(InputError, match="cannot be normalised"):
        extract_features(scan(voxels * 0), mask, "paper")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"binWidth": 0.001}, "grey levels; the limit is 2,048"),
        ({"resampledPixelSpacing": [0.001] * 3}, "voxels; the limit is 150,000,000"),
    ],
)
def test_size_limits(setting, message):
    with pytest.raises(InputError, match=message):
        extract_features(*lesion(), settings(setting=setting))
