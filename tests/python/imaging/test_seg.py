import highdicom as hd
import numpy as np
import pytest
from pydicom import uid
from pydicom.sr.codedict import codes

from crlmrad import InputError, read_structures
from imaging import phantoms as ph

TRUTH = ph.phantom(shape=(14, 40, 48))


def written_by_highdicom(folder, pixels, kind, **options):
    descriptions = [
        hd.seg.SegmentDescription(number, name, codes.SCT.Tissue, codes.SCT.Tissue, "MANUAL")
        for number, name in enumerate(TRUTH.masks, start=1)
    ]
    identity = (hd.UID(), 100, hd.UID(), 1, "Synthetic", "One", "1", "1")
    slices = ph.ct_slices(TRUTH.ct)
    seg = hd.seg.Segmentation(slices, pixels, kind, descriptions, *identity, **options)
    return ph.save(folder, seg, *slices)[0]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("BINARY", {}),
        ("BINARY", {"omit_empty_frames": False}),
        ("FRACTIONAL", {"max_fractional_value": 100}),
        ("FRACTIONAL", {"transfer_syntax_uid": uid.RLELossless}),
    ],
)
def test_overlapping_segments_give_a_mask_each(tmp_path, kind, options):
    pixels = np.stack([TRUTH[name] for name in TRUTH.masks], axis=-1)
    if kind == "FRACTIONAL":
        pixels = np.where(pixels, 0.55, 0.45)
    masks = read_structures(written_by_highdicom(tmp_path, pixels, kind, **options), TRUTH.ct)
    assert list(masks) == list(TRUTH.masks)
    for name, mask in masks.items():
        ph.assert_same_image(mask, TRUTH.masks[name])


def test_label_map(tmp_path):
    labels = (1 * TRUTH["Liver"] + TRUTH["Tumor_1"] + 2 * TRUTH["Tumor_2"]).astype(np.uint8)
    path = written_by_highdicom(tmp_path, labels, "LABELMAP")
    assert list(read_structures(path, TRUTH.ct)) == list(TRUTH.masks)
    regions = ph.regions_of(tmp_path)
    ph.assert_regions(regions, TRUTH)
    assert regions.warnings == ()


def test_a_seg_cropped_to_one_frame(tmp_path):
    lesion = TRUTH.masks["Tumor_2"]
    (path,) = ph.save(tmp_path, ph.seg({"T": lesion[3:30, 9:, 8:9]}, ph.ct_slices(TRUTH.ct)))
    expected = TRUTH["Tumor_2"] & (np.arange(14) == 8)[:, None, None]
    np.testing.assert_array_equal(ph.array(read_structures(path, TRUTH.ct)["T"]), expected)


def test_tcia_segments(tmp_path):
    """The remnant is not the liver, vessels stay unless named, and a repeated tumour is one."""
    vessel = TRUTH["Liver"] & (np.arange(48) == 26)
    remnant = TRUTH["Liver"] & (np.arange(48) > 20)
    more = {"Liver Remnant": remnant, "Portal": vessel, "Tumor_3": TRUTH["Tumor_2"]}
    slices = ph.ct_slices(TRUTH.ct)
    ph.save(tmp_path, *slices, ph.seg(TRUTH.with_masks(**more).masks, slices))
    regions = ph.regions_of(tmp_path, liver="Liver", lesions="Tumor_*")
    ph.assert_regions(regions, TRUTH)
    assert (regions.lesion_count, regions.warnings) == (2, ())
    without = TRUTH.with_masks(Liver=TRUTH["Liver"] & ~vessel)
    ph.assert_regions(ph.regions_of(tmp_path, vessels="Portal"), without)
    assert "vessels (Hepatic)" in ph.refusal_of(tmp_path, vessels="Hepatic")
    assert "liver and lesions" in ph.refusal_of(tmp_path, lesions="*")
    assert "2 structures are named as the liver" in ph.regions_of(tmp_path, liver="L*").warnings[0]


def test_two_segments_of_one_name_are_both_kept(tmp_path):
    masks = [(name.partition("_")[0], mask) for name, mask in TRUTH.masks.items()]
    slices = ph.ct_slices(TRUTH.ct)
    path = ph.save(tmp_path, ph.seg(masks, slices), *slices)[0]
    assert list(read_structures(path, TRUTH.ct)) == ["Liver", "Tumor", "Tumor (2)"]
    ph.assert_regions(ph.regions_of(tmp_path), TRUTH)


def test_a_seg_cut_short_is_refused(tmp_path):
    (path,) = ph.save(tmp_path, ph.seg(TRUTH.masks, ph.ct_slices(TRUTH.ct)))
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        read_structures(path, TRUTH.ct)


@pytest.mark.parametrize("keyword", ["ReferencedSeriesSequence", "PatientName", "StudyID"])
def test_a_seg_stripped_by_an_anonymiser_is_read(tmp_path, keyword):
    seg = ph.seg(TRUTH.masks, ph.ct_slices(TRUTH.ct))
    delattr(seg, keyword)
    masks = read_structures(ph.save(tmp_path, seg)[0], TRUTH.ct)
    ph.assert_same_image(masks["Liver"], TRUTH.masks["Liver"])
