"""The check that a study makes: it must stop on a real fault, and only on one."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

from crlmrad.features import reference
from crlmrad.features.agreement import check_agreement, relative_difference
from crlmrad.features.fast import classes
from features.scenes import lesion, needs_pyradiomics, scan, settings

RESAMPLED = {"resampledPixelSpacing": [1, 1, 1]}
PLAIN = settings(setting=RESAMPLED)
FILTERED = settings(
    imageType={"Original": {}, "LoG": {"sigma": [2.0]}}, setting=RESAMPLED, floor_hu=-1024
)


def flat_lesion():
    image, mask = lesion()
    return scan(np.full_like(sitk.GetArrayViewFromImage(image), 63)), mask


def spoil(monkeypatch, function, factor, names=None):
    """Make the fast engine wrong by `factor` in some features of one class, by default all."""
    right = getattr(classes, function)

    def wrong(*arguments):
        values = right(*arguments)
        return values | {name: values[name] * factor for name in names or values}

    monkeypatch.setattr(classes, function, wrong)


@needs_pyradiomics
@pytest.mark.parametrize("factor", [1.002, np.nan])
def test_one_wrong_feature_is_a_disagreement(monkeypatch, factor):
    # On an integer image, whose features all move when it is merely converted to float.
    spoil(monkeypatch, "glcm_features", factor, ["Contrast"])
    found = check_agreement(*lesion(), PLAIN)
    assert (found.agreed, found.exempt) == (False, 0)
    assert found.disagreeing == ("original_glcm_Contrast",)


@needs_pyradiomics
def test_a_small_error_is_allowed_in_one_feature_but_not_in_many(monkeypatch):
    spoil(monkeypatch, "glcm_features", 1.0001, ["Contrast"])
    found = check_agreement(*lesion(), PLAIN)
    assert found.agreed
    assert found.max_relative_difference == pytest.approx(1e-4)
    assert found.share_within_1e5 == pytest.approx(106 / 107)
    spoil(monkeypatch, "ngtdm_features", 1.0001)
    assert len(check_agreement(*lesion(), PLAIN).disagreeing) == 6


@needs_pyradiomics
def test_rounding_noise_is_exempt():
    found = check_agreement(*flat_lesion(), FILTERED)
    assert found.agreed
    assert 0 < found.exempt <= 2 * 93


@needs_pyradiomics
def test_rounding_noise_does_not_hide_a_fault(monkeypatch):
    spoil(monkeypatch, "first_order_features", 1.01, ["Mean"])
    assert "original_firstorder_Mean" in check_agreement(*flat_lesion(), FILTERED).disagreeing


def test_nothing_is_compared_unless_both_engines_can_run(monkeypatch):
    assert check_agreement(*lesion(), settings(setting={"force2D": True})) is None
    monkeypatch.setattr(reference, "is_installed", lambda: False)
    assert check_agreement(*lesion(), PLAIN) is None


def test_relative_difference_of_zeros_and_gaps():
    values = pd.Series({"off": 1.5, "zero": 1e-9, "lost": np.nan, "gap": np.nan, "new": 1, "up": 1})
    expected = pd.Series({"off": -2, "zero": -1e-12, "lost": 3, "gap": np.nan, "up": 0})
    assert relative_difference(values, expected).to_dict() == {
        "off": 1.75,
        "zero": 0,
        "gap": 0,
        "lost": np.inf,
        "new": np.inf,
        "up": np.inf,
    }
