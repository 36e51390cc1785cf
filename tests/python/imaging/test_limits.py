"""Files past the size limits. Those on voxels are tested with each format."""

import numpy as np
import pytest
import SimpleITK as sitk

from crlmrad import InputError, read_structures
from crlmrad.imaging.lesions import distinct_lesions
from crlmrad.imaging.masks import Mask
from imaging import phantoms as ph

TRUTH = ph.phantom()


@pytest.mark.parametrize(
    ("claimed", "cause"),
    [
        ({"NumberOfFrames": 50_001}, "50,001 frames; the limit is 50,000"),
        ({"Rows": 60_000, "Columns": 60_000}, "pixels; the limit is 8,000,000,000"),
    ],
)
def test_a_seg_is_refused_on_what_its_header_claims(tmp_path, claimed, cause):
    (path,) = ph.save(tmp_path, ph.seg(TRUTH.masks, ph.ct_slices(TRUTH.ct), **claimed))
    with pytest.raises(InputError, match=cause):
        read_structures(path, TRUTH.ct)


def test_too_many_structures(tmp_path):
    rois = {f"roi {number}": [] for number in range(1001)}
    (path,) = ph.save(tmp_path, ph.rtstruct(rois, ph.ct_slices(TRUTH.ct)))
    with pytest.raises(InputError, match="1,001 structures; the limit is 1,000"):
        read_structures(path, TRUTH.ct)


def test_too_many_labels(tmp_path):
    labels = np.arange(14 * 37 * 43, dtype=np.uint16).reshape(14, 37, 43)
    sitk.WriteImage(ph.like(TRUTH.ct, labels), tmp_path / "labels.nrrd")
    with pytest.raises(InputError, match="labels; the limit is 1,000"):
        read_structures(tmp_path / "labels.nrrd", TRUTH.ct)


def test_a_lesion_mask_of_dust():
    dust = np.random.default_rng(0).random((14, 100, 100)) < 0.03
    with pytest.raises(InputError, match="pieces; the limit is 2,000"):
        distinct_lesions([("dust", Mask.cropped(dust))])
