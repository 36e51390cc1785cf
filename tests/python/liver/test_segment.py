"""Around the network, with a stand-in that outlines bright tissue; then the network on real CT."""

import numpy as np
import pytest
import SimpleITK as sitk

from crlmrad import InputError, read_image, read_structures
from crlmrad.imaging.liver import segment
from crlmrad.imaging.liver.segment import segment_liver

LIVER_HU = 110


@pytest.fixture
def shown(monkeypatch):
    """The volumes that the stand-in was given."""
    volumes = []

    def bright(volume, _weights):
        volumes.append(volume)
        return np.float32(abs(volume * 400 - LIVER_HU) < 45)[13:-13, 13:-13, 13:-13]

    monkeypatch.setattr(segment, "liver_probability", bright)
    monkeypatch.setattr(segment, "read_weights", lambda folder: b"")
    return volumes


def trunk(top=90, bottom=-90, liver_at=(-35, 0, 0), radii=(50, 50, 55), lung=(55, 200), around=20):
    """A synthetic CT in 4 mm voxels, and its liver, which holds a dark lesion."""
    z, y, x = np.meshgrid(
        np.arange(bottom, top, 4.0), *[np.arange(-110, 110, 4.0)] * 2, indexing="ij"
    )
    offset = np.stack([x, y, z], axis=-1) - liver_at
    reach = np.linalg.norm(offset / radii, axis=-1)
    gas = (np.hypot(x, y) < 70) & (lung[0] < z) & (z < lung[1])
    parts = [reach < 0.3, reach < 1, gas, reach < 1.25, np.hypot(x, y) < 100]
    image = sitk.GetImageFromArray(
        np.int16(np.select(parts, [30, LIVER_HU, -850, around, 20], -1000))
    )
    image.SetSpacing((4, 4, 4))
    image.SetOrigin((-110, -110, bottom))
    return image, reach < 1


def dice(mask, truth):
    found = sitk.GetArrayFromImage(mask) > 0
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


@pytest.mark.parametrize("orientation", ["LPS", "RAS", "SLA", "PIR"])
def test_the_outline_lies_on_the_images_grid_however_it_is_stored(shown, orientation):
    image, liver = trunk()
    stored = sitk.DICOMOrient(image, orientation)
    mask = segment_liver(stored)
    for part in ("GetSize", "GetOrigin", "GetSpacing", "GetDirection"):
        assert getattr(mask, part)() == getattr(stored, part)()
    assert dice(sitk.DICOMOrient(mask, "LPS"), liver) > 0.95
    assert mask[mask.TransformPhysicalPointToIndex((-35, 0, 0))] == 1, "the lesion is included"
    assert np.argwhere(shown[0] > 0.2)[:, 0].mean() > 189 / 2 + 5, "the network expects RAS"


@pytest.mark.parametrize(("lung", "passes"), [((55, 250), 1), ((330, 380), 2)])
def test_a_long_scan_is_searched_below_the_lungs_and_again_if_that_cuts_the_liver(
    shown, lung, passes
):
    image, liver = trunk(top=450, bottom=-400, lung=lung, radii=(50, 50, 90))
    # Gas in the stomach, in case the lungs are out of the second view.
    image[35:45, 22:32, 95:105] = -1000
    assert dice(segment_liver(image), liver) > 0.93
    assert len(shown) == passes


@pytest.mark.parametrize(
    "unlike",
    [
        {"radii": (35, 35, 35)},
        {"radii": (17, 70, 85), "lung": (85, 200), "top": 120},
        {"liver_at": (0, 0, 0)},
        {"around": 900},
        {"lung": (0, 0)},
    ],
    ids=["small", "thin", "central", "cased in bone", "no gas in the body"],
)
def test_what_cannot_be_a_liver_gives_an_empty_mask(shown, unlike):
    image, _ = trunk(**unlike)
    mask = segment_liver(image)
    assert mask.GetSize() == image.GetSize()
    assert not sitk.GetArrayViewFromImage(mask).any()


def test_an_outline_that_follows_no_edge_is_no_liver(shown, monkeypatch):
    image, _ = trunk(lung=(75, 200))
    assert sitk.GetArrayFromImage(segment_liver(image)).any()
    outline = segment.liver_probability(shown[0], b"")
    monkeypatch.setattr(segment, "liver_probability", lambda *_: outline)
    assert not sitk.GetArrayFromImage(segment_liver(sitk.Minimum(image, 20))).any()


def test_air_gets_none_and_what_is_no_ct_is_refused(shown):
    air = sitk.Image(8, 8, 1, sitk.sitkInt16) - 1000
    assert not sitk.GetArrayFromImage(segment_liver(air)).any()
    for wrong in ("ct.nii.gz", sitk.Image(8, 8, sitk.sitkInt16)):
        with pytest.raises(InputError, match="3D SimpleITK image"):
            segment_liver(wrong)


def test_a_real_liver_stored_in_another_orientation_matches_the_experts(reference_data):
    image = read_image(reference_data / "liver/ct.nrrd")
    [drawn] = read_structures(reference_data / "liver/liver.nrrd", image).values()
    mask = segment_liver(sitk.DICOMOrient(image, "IAR"))
    assert dice(sitk.DICOMOrient(mask, "LPS"), sitk.GetArrayFromImage(drawn) > 0) >= 0.95


def test_a_real_liver_has_the_experts_volume(reference_data):
    mask = segment_liver(read_image(reference_data / "tcia/CRLM-CT-1004"))
    assert int(sitk.GetArrayFromImage(mask).sum()) == pytest.approx(405_935, rel=0.02)
